"""This module reads where a Rust file calls a name or mentions one."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from groundtruth.errors import needs_extra
from groundtruth.languages.source import Role, Site, SourceFile, line_owners
from groundtruth.languages.syntax import (
    Grammar,
    Node,
    ancestors,
    field_text,
    site,
    text,
)

with needs_extra("build"):
    import tree_sitter_rust


def _repair(source: str) -> str:
    """Hide `try!`, `safe fn` and the `~` of a macro's arguments, on which the grammar fails."""
    source = re.sub(r"\bsafe(?=\s+(fn|static)\b)", "    ", source)
    return re.sub(r"\btry!", "trY!", source).replace("~", "-")


GRAMMAR = Grammar(tree_sitter_rust.language(), _repair)
_PARTS = """
    (call_expression function: (_) @callee)
    [(identifier) (type_identifier) (field_identifier)] @word
    (string_content) @string
"""
# Among a macro's tokens, the grammar takes names such as `union` and `str` for keywords.
_TOKEN_WORDS = """
    (token_tree [(identifier) (primitive_type) "default" "gen" "union"] @word)
"""
_TOKENS = ("token_tree", "token_repetition")
_QUOTED = ("string_literal", "raw_string_literal", *_TOKENS)
_PATHS = ("scoped_identifier", "scoped_use_list", "use_list", "use_as_clause", "use_wildcard")
_NAMED_IN_A_STRING = re.compile(r"(?:\w+::)*(\w+)(?:\(\))?")


def read_sites(file: SourceFile, wanted: Container[str], into_macros: bool = True) -> list[Site]:
    """Return every call by name, and every other mention of a wanted name, in order."""
    root = GRAMMAR.parse(file)
    parts = GRAMMAR.captures(_PARTS, root)
    tokens = GRAMMAR.captures(_TOKEN_WORDS, root)["word"] if into_macros else []
    owners = line_owners(file)
    roles: dict[Node, Role] = {
        word: _role(word)
        for word in parts["word"] + tokens
        if text(word) in wanted and not _is_declared(word)
    }
    roles |= {name: "call" for name in map(_name, parts["callee"]) if name}
    in_macros = {word: _macros_around(word) for word in tokens if _looks_called(word)}
    roles |= {word: "call" for word, macros in in_macros.items() if macros}
    sites = [
        replace(site(file, owners, name, role, _receiver(name)), macros=in_macros.get(name, ()))
        for name, role in roles.items()
    ]
    for string in parts["string"]:
        # As in #[serde(default = "zero")], from which a derive macro writes a call.
        named = _NAMED_IN_A_STRING.fullmatch(text(string))
        if named and named[1] in wanted and _first_around(string, _QUOTED) == "attribute":
            sites.append(replace(site(file, owners, string, "macro"), name=named[1]))
    return sorted(sites, key=lambda site: (site.line, site.column))


def _name(callee: Node) -> Node | None:
    if callee.type == "generic_function":
        callee = callee.child_by_field_name("function") or callee
    name = callee.child_by_field_name("name") or callee.child_by_field_name("field") or callee
    is_named = callee.type in ("identifier", "scoped_identifier", "field_expression")
    return name if is_named and name.type.endswith("identifier") else None


def _looks_called(token: Node) -> bool:
    """Tell whether a macro's token is followed by arguments, as in `width()` and `parse::<u8>()`.

    `Point(x, y)` is left out, since among tokens it may as well be a pattern.
    """
    after = (node for node in _following(token) if not node.is_extra)
    node = next(after, None)
    if node and node.type == "::" and text(next(after, None)) == "<":
        depth = 1
        while depth > 0 and (node := next(after, None)):
            depth += {"<": 1, "<<": 2, ">": -1, ">>": -2}.get(node.type, 0)
        node = next(after, None)
    has_arguments = node is not None and node.type == "token_tree" and text(node)[0] == "("
    return has_arguments and not text(token)[0].isupper()


def _following(node: Node) -> Iterator[Node]:
    while after := node.next_sibling:
        yield (node := after)


def _macros_around(token: Node) -> tuple[str, ...]:
    """Return the macros in whose arguments a token stands, or none if it has no sure caller there.

    That is so in an attribute, in a macro's own definition, and in an `fn` that a macro is given.
    """
    names = []
    for outer in ancestors(token):
        if outer.type == "macro_invocation":
            return (*names, field_text(outer, "macro").rpartition("::")[2])
        if outer.type != "token_tree" or _is_of_an_fn(token):
            break
        if (sign := _before(outer)) and sign.type == "!":
            names.append(text(_before(sign)))
        token = outer
    return ()


def _is_of_an_fn(token: Node) -> bool:
    """Tell whether a token follows `fn NAME`, or is that name, before the item has ended."""
    node = token
    while (before := _before(node)) and before.type != ";" and not text(before).startswith("{"):
        if before.type == "fn" and node.type != "token_tree":
            return True
        if before.type == "," and not text(token).startswith("{"):
            break
        node = before
    return False


def _receiver(name: Node) -> str | None:
    joint = _before(name)
    return text(_before(joint)) if joint and joint.type in (".", "::") else None


def _before(node: Node) -> Node | None:
    before = node.prev_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    return before


def _role(word: Node) -> Role:
    if word.parent and word.parent.type in _TOKENS:
        return "macro"
    return "import" if _first_around(word, _PATHS) == "use_declaration" else "reference"


def _is_declared(word: Node) -> bool:
    item = word.parent or word
    is_item = item.type.endswith(("_item", "associated_type"))
    return is_item and item.child_by_field_name("name") == word


def _first_around(node: Node, skipped: Container[str]) -> str | None:
    """Return the type of the nearest node around this one that is of none of the skipped types."""
    return next((outer.type for outer in ancestors(node) if outer.type not in skipped), None)
