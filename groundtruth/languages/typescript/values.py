"""This module tells whether an expression is a function, perhaps inside wrappers.

`memo(() => ...)` gives back a function, but `items.map(() => ...)` does not. The syntax is alike,
so the rules go by the wrapper's name, and by where the result is kept.
"""

import re

from groundtruth.languages.syntax import Node, field_text, items, text

FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
_TRANSPARENT = {
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "await_expression",  # tree-sitter reads `await f<T>()` as a call of `await f`.
}
_WRAPPER = re.compile(
    r"memo|forwardRef|observer|connect|inject|debounce|throttle|memoize(One)?|curry|promisify"
    r"|use(\w*Callback|Event|EffectEvent|MemoizedFn|DebounceFn|ThrottleFn)"
)
"""These give back a function, even as a method, as in `React.memo` and `_.debounce`."""
_BARE_WRAPPER = re.compile(r"once|cache|action|flow")
"""These do so only as a function. As a method, `once` adds a listener."""
_LIKELY_WRAPPER = re.compile(
    r"with[A-Z]\w*|wrap\w*|createSelector|(?!use|run|add|set)\w+(Action|Handler)"
)
"""These may take the function in any place, as in `withSchema(schema, () => ...)`."""
_LIBRARIES = ("_", "lodash", "R", "React")
_SETTINGS = ("string", "template_string", "number", "object")
_CURRIED = ("connect", "inject")
_COMPONENT = re.compile(r"[A-Z][a-z]\w*")
_NO_WRAPPER = re.compile(
    r"(use|on)[A-Z]\w*|set(Timeout|Interval|Immediate)|request\w*(Frame|Callback)|queueMicrotask"
    r"|lazy|dynamic|loadable|defineAsyncComponent|define\w*Config|computed|derived|watch\w*|\w*[eE]ffect"
    r"|autorun|reaction|when|subscribe|listen|create(Server|Memo|Root|Resource)|untrack\w*|batch"
    r"|run(In\w*)?|map|filter|reduce|find|times|defer|describe|it|test"
)
"""These run the function that they are given, or keep it, and give back something else."""


def unwrapped(node: Node) -> Node:
    """Return an expression without its brackets and its assertions of type."""
    while node.type in _TRANSPARENT and node.named_children:
        node = next(
            (child for child in node.named_children if not child.is_extra), node.children[0]
        )
    return node


def function_in(value: Node, may_guess: bool) -> Node | None:
    """Return the function or class that a value is or wraps, or the name of one that it wraps.

    With `may_guess`, a plain call of an unknown function wraps a function that is written as its
    first argument, or after a label or settings.
    """
    value = unwrapped(value)
    while value.type == "assignment_expression":
        value = unwrapped(value.child_by_field_name("right") or value.children[0])
    if value.type in (*FUNCTIONS, "class"):
        return value
    callee = value
    while callee.type == "call_expression":  # `connect(state)(Card)` is named by its first call.
        callee = unwrapped(callee.children[0])
    if callee == value:
        return None
    name = text(callee.child_by_field_name("property") or callee)
    is_bare = not callee.children or field_text(callee, "object") in _LIBRARIES
    given = [unwrapped(one) for one in items(value, "arguments")]
    if not given or (name in _CURRIED and value.children[0].type != "call_expression"):
        return None
    inner = next((one for one in given if one.type not in _SETTINGS), given[0])
    if _WRAPPER.fullmatch(name) or (is_bare and _BARE_WRAPPER.fullmatch(name)):
        is_named = inner.type in ("identifier", "member_expression")
        return inner if is_named else function_in(inner, may_guess=True)
    if text(callee) == "Object.assign":
        return function_in(given[0], may_guess)
    if may_guess and _LIKELY_WRAPPER.fullmatch(name):
        written = (function_in(one, may_guess) for one in given)
        return next(filter(None, written), inner if _COMPONENT.fullmatch(text(inner)) else None)
    is_guessed = may_guess and is_bare and not _NO_WRAPPER.fullmatch(name)
    return function_in(inner, may_guess) if is_guessed else None
