"""This module reads where a Rust file calls a name or mentions one."""

import re
from collections.abc import Container
from dataclasses import replace

from groundtruth.errors import needs_extra
from groundtruth.languages.source import Role, Site, SourceFile, line_owners
from groundtruth.languages.syntax import (
    Grammar,
    Node,
    ancestors,
    site,
    text,
)

with needs_extra("build"):
    import tree_sitter_rust

GRAMMAR = Grammar(tree_sitter_rust.language())
_PARTS = """
    (call_expression function: (_) @callee)
    [(identifier) (type_identifier) (field_identifier)] @word
    (string_content) @string
"""
_TOKENS = ("token_tree", "token_repetition")
_QUOTED = ("string_literal", "raw_string_literal", *_TOKENS)
_PATHS = ("scoped_identifier", "scoped_use_list", "use_list", "use_as_clause", "use_wildcard")
_NAMED_IN_A_STRING = re.compile(r"(?:\w+::)*(\w+)(?:\(\))?")


def read_sites(file: SourceFile, wanted: Container[str]) -> list[Site]:
    """Return every call by name, and every other mention of a wanted name, in order.

    What a macro is given may never run, so a mention there is no call, whatever it looks like.
    """
    parts = GRAMMAR.captures(_PARTS, GRAMMAR.parse(file))
    owners = line_owners(file)
    roles: dict[Node, Role] = {
        word: _role(word)
        for word in parts["word"]
        if text(word) in wanted and not _is_declared(word)
    }
    roles |= {name: "call" for name in map(_name, parts["callee"]) if name}
    sites = [site(file, owners, name, role, _receiver(name)) for name, role in roles.items()]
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
