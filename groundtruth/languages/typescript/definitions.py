"""This module says which nodes of a TypeScript or JavaScript file are definitions.

A function is a definition if it is declared, or is the value of a variable, a field, a key or an
export. Any other, such as a callback, is part of the definition around it. `is_first` marks a
reading by the first edition of the rules.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundtruth.languages.source import (
    Definition,
    SourceFile,
    Variable,
)
from groundtruth.languages.syntax import (
    Node,
    ancestors,
    define,
    end,
    field_text,
    start,
    text,
)
from groundtruth.languages.typescript.modules import DEFAULT
from groundtruth.languages.typescript.values import FUNCTIONS, function_in, unwrapped

KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "enum_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "method_definition": "method",
    "method_signature": "method",
    "abstract_method_signature": "method",
    "variable_declarator": "function",
    "public_field_definition": "method",
}
_BODIES = {*FUNCTIONS, "statement_block"}
_LOCAL_PLACES = {"arguments", "jsx_expression", "variable_declarator"}
_EXPORTS = ("exports", "module.exports")
_STATEMENTS = {"export_statement", "ambient_declaration"}


class _Named(NamedTuple):
    """This is what a node would define, if it stands where a definition may."""

    kind: str
    name: Node
    body: Node
    is_wrapped: bool = False
    within: str = ""


def _named(node: Node, is_first: bool) -> _Named | None:
    name = node.child_by_field_name("name")
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if node.type in KINDS and node.type not in ("variable_declarator", "public_field_definition"):
        return _Named(KINDS[node.type], name, node) if name else None
    if not value:
        return None
    is_top = all(n.type not in _BODIES for n in ancestors(node))
    own_name = text(name) if node.type == "variable_declarator" else ""
    body = unwrapped(value) if is_first else function_in(value, may_guess=False)
    if not body and (guessed := function_in(value, may_guess=True)):
        body = guessed if _holds_function(own_name, node, is_top) else None
    is_written_here = body is not None and body.type in (*FUNCTIONS, "class")
    if not body or not (is_written_here or (own_name and not is_first)):
        return None
    kind, within = KINDS.get(node.type, "method"), ""
    if node.type == "pair":
        name = node.children[0]
        name = name.named_children[0] if name.type == "string" and name.named_children else name
        name = name if name.type in ("property_identifier", "string_fragment") else None
    elif node.type == "export_statement":
        keyword = next(child for child in node.children if child.type == DEFAULT)
        kind, name = "function", body.child_by_field_name("name") or keyword
    elif node.type == "assignment_expression":
        left = node.children[0]
        name, holder = left.child_by_field_name("property"), field_text(left, "object")
        if text(left) == "module.exports":
            kind, name = "function", body.child_by_field_name("name") or name
        elif holder in _EXPORTS:
            kind = "function"
        elif (is_top or holder.endswith(".prototype")) and re.fullmatch(r"[\w$.]+", holder):
            within = holder.removesuffix(".prototype")
        else:
            return None  # It is a callback, such as `button.onclick`.
    if not name or name.type.endswith("pattern"):
        return None
    is_wrapped = unwrapped(value).type == "call_expression"
    return _Named("class" if body.type == "class" else kind, name, body, is_wrapped, within)


def _holds_function(name: str, node: Node, is_top: bool) -> bool:
    """Judge by a variable's uses whether an unknown wrapper gave it a function.

    One that is never called counts only outside functions, and unless it is used as plain data.
    """
    if not name:
        return is_top
    *_, root = ancestors(node)
    word, source = rf"(?<![\w$.]){re.escape(name)}(?![\w$])", text(root)
    if re.search(rf"{word}\(|<{word}", source):
        return True
    as_data = rf"{word}(\.\w+\b(?! =)|\[| [-+*/<>] )|\$\{{{word}| [-+*/] {word}"
    return is_top and not re.search(as_data, source)


def _starts_its_line(first: Node, file: SourceFile) -> bool:
    line, offset = start(first)
    return not file.lines[line - 1].encode()[:offset].strip()


def _is_alone_in_named_object(node: Node, parent: Definition, file: SourceFile) -> bool:
    """Tell whether a member is the only code of its line, as in `const a = { b() {} }`."""
    holder = node.parent
    owner = holder and holder.type == "object" and holder.parent
    if not (holder and owner) or (parent.parent and parent.def_line == start(node)[0]):
        return False
    beside = [n for n in holder.named_children if start(n)[0] <= start(node)[0] <= end(n)[0]]
    return (
        owner.type in ("variable_declarator", "assignment_expression", "export_statement")
        and _starts_its_line(_extent(owner)[0], file)
        and not any("(" in text(n) or "=>" in text(n) for n in beside if n != node)
    )


def read_definition(
    node: Node, parent: Definition, file: SourceFile, is_first: bool
) -> Definition | None:
    named = _named(node, is_first)
    if not (named and node.parent) or node.parent.type == "object_type":
        return None
    kind, name, body = named.kind, named.name, named.body
    first, last = _extent(node)
    line = start(first)[0]
    # Hits are matched by line, so what starts within a line belongs to that line's owner.
    if not _starts_its_line(first, file) and (
        is_first or not _is_alone_in_named_object(node, parent, file)
    ):
        return None
    definition = define(file, parent, kind, name, first, last)
    if name.type == DEFAULT or text(name.parent) == "module.exports":
        # It has no name of its own, so each tool spells it in its own way, and none is asked.
        file.hidden_calls.add(definition.name)
    if (doc := first.prev_named_sibling) and text(doc).startswith("/**"):
        top = start(doc)[0]
        if end(doc)[0] == line - 1 and file.lines[top - 1].lstrip().startswith("/**"):
            definition.doc_lines = line - top
    words = {child.type for child in node.children}
    definition.within = named.within or ".".join(
        reversed(list(_containers(node, parent, is_first)))
    )
    definition.has_body = not node.type.endswith("_signature")
    definition.is_virtual = kind == "method" and "static" not in words
    definition.is_accessor = not words.isdisjoint(["get", "set"])
    definition.is_part_of_parent = not is_first and _is_in_local_object(node, parent)
    parts = [first, *first.children, *node.children]
    if named.is_wrapped or any(part.type == "decorator" for part in parts):
        definition.decorators.append(None)
    _read_heritage(body, definition)
    if parent.kind == "module" and any(outer.type in FUNCTIONS for outer in ancestors(node)):
        parent.bind(definition.name, Variable())  # It is local to a callback, not the module's.
    return definition


def _is_within(node: Node, definition: Definition) -> bool:
    return start(node)[0] >= definition.start_line and end(node) <= definition.end_at


def _is_in_local_object(node: Node, parent: Definition) -> bool:
    """Tell whether a member's object is an argument, a JSX prop or a local inside a function."""
    around = [n.type for n in ancestors(node) if _is_within(n, parent)]
    if parent.kind not in ("function", "method") or around[:1] != ["object"]:
        return False
    # What lies outside the outermost body, such as a wrapper's call, belongs to the header.
    outermost = max((n for n, kind in enumerate(around) if kind in _BODIES), default=0)
    return not _LOCAL_PLACES.isdisjoint(around[:outermost])


def _extent(node: Node) -> tuple[Node, Node]:
    """Return a definition's first and last node, with `export`, `const` and its decorators."""
    first = last = node
    if node.type == "variable_declarator" and node.parent:
        declarators = [child for child in node.parent.children if child.type == node.type]
        first = node.parent if node == declarators[0] else node
        last = node.parent if node == declarators[-1] else node
    while first.parent and first.parent.type in _STATEMENTS:
        first = first.parent
    earlier = first
    while (earlier := earlier.prev_named_sibling) and earlier.type in ("decorator", "comment"):
        first = earlier if earlier.type == "decorator" else first
    return first, last


def _containers(node: Node, parent: Definition, is_first: bool) -> Iterator[str]:
    """Yield the namespaces and named objects between a node and its parent, innermost first."""
    holders = ["object", "class"]
    if not (is_first or parent.parent):  # Else the member could share the id of a function.
        holders += ["array", "call_expression", "new_expression"]
    outer, inner = node.parent, node
    while outer and outer.parent and (not parent.parent or start(outer)[0] > parent.def_line):
        name = text(outer.child_by_field_name("name") or outer.child_by_field_name("key"))
        holds_it = unwrapped(inner).type in holders and name.isidentifier()
        if outer.type == "internal_module" or holds_it:
            yield name
        outer, inner = outer.parent, outer


def _read_heritage(node: Node, definition: Definition) -> None:
    heritage = next((child for child in node.children if child.type == "class_heritage"), node)
    for clause in heritage.children:
        if clause.type in ("extends_clause", "extends_type_clause", "implements_clause"):
            names = definition.bases if clause.type == "extends_clause" else definition.interfaces
            for base in clause.named_children:
                if base.type not in ("type_arguments", "comment"):
                    written = re.fullmatch(r"(?:[\w$]+\.)*([\w$]+)(<.*)?", text(base), re.DOTALL)
                    names.append(written and written[1])
