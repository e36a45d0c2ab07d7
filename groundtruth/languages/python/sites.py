"""This module reads where a Python file calls a name or mentions one."""

from collections.abc import Container
from itertools import takewhile

from groundtruth.errors import needs_extra
from groundtruth.languages.python.new_syntax import for_tree_sitter
from groundtruth.languages.source import Role, Site, SourceFile, line_owners
from groundtruth.languages.syntax import (
    Grammar,
    Node,
    ancestors,
    end,
    place,
    start,
    text,
)

with needs_extra("build"):
    import tree_sitter_python

GRAMMAR = Grammar(tree_sitter_python.language(), for_tree_sitter)
_PARTS = """
    (call) @call
    (decorator) @decorator
    [(identifier) (string_content)] @word
    (attribute) @attribute
    [(function_definition) (class_definition)] @definition
    [(function_definition name: (_) @bound) (class_definition name: (_) @bound)]
    (keyword_argument name: (_) @bound)
    (parameters (identifier) @bound)
    (typed_parameter (identifier) @bound)
    [(default_parameter name: (_) @bound) (typed_default_parameter name: (_) @bound)]
"""
_IMPORTS = {"import_statement", "import_from_statement"}
_TAKES_A_NAME = {"getattr", "hasattr", "setattr", "__all__.append", "__all__.extend"}


def read_sites(file: SourceFile, wanted: Container[str]) -> list[Site]:
    """Return every call and decorator, and every other mention of a wanted name, in order."""
    parts = GRAMMAR.captures(_PARTS, GRAMMAR.parse(file))
    owners = line_owners(file)
    bodies = {start(node)[0]: start(_field(node, "body")) for node in parts["definition"]}
    receivers = {
        _field(node, "attribute").id: text(_field(node, "object")).lstrip("*")
        for node in parts["attribute"]
    }

    uses: dict[Node, tuple[Role, Node]] = {}
    bound = set(parts["bound"])
    for word in parts["word"]:
        if text(word) in wanted and word not in bound and (role := _role(word)):
            uses[word] = (role, word)
    for call in parts["call"]:
        whole = call.parent if call.parent and call.parent.type == "await" else call
        uses[_name(_field(call, "function")) or _field(call, "arguments")] = ("call", whole)
    for decorator in parts["decorator"]:
        applied = decorator.named_children[0]
        if name := _name(_field(applied, "function") if applied.type == "call" else applied):
            uses[name] = ("decorator", applied)

    sites = []
    for node, (role, whole) in uses.items():
        line, column = place(file, node)
        owner = owners[line]
        sites.append(
            Site(
                owner=owner,
                role=role,
                name=text(node) if node.type in ("identifier", "string_content") else "",
                receiver=receivers.get(node.id),
                line=line,
                column=column,
                in_header=owner.kind != "module" and start(node) < bodies[owner.def_line],
                span=(start(whole), end(whole)),
            )
        )
    return sorted(sites, key=lambda site: (site.line, site.column))


def _name(callee: Node) -> Node | None:
    # tree-sitter reads `[*f()]` as a call of `*f`.
    while callee.type in ("parenthesized_expression", "list_splat"):
        callee = next(child for child in callee.named_children if not child.is_extra)
    if callee.type == "attribute":
        return _field(callee, "attribute")
    return callee if callee.type == "identifier" else None


def _role(word: Node) -> Role | None:
    """Return a word's role. A string has one only in an annotation, `__all__` or `getattr`."""
    is_string = word.type == "string_content"
    for node in takewhile(lambda outer: outer.type != "block", ancestors(word)):
        if node.type in _IMPORTS:
            return "import"
        if not is_string:
            if node.type not in ("dotted_name", "aliased_import", "relative_import"):
                break
        elif node.type == "type":
            return "reference"
        elif node.type == "call":
            return "reference" if text(_field(node, "function")) in _TAKES_A_NAME else None
        elif node.type.endswith("assignment"):
            return "import" if text(_field(node, "left")) == "__all__" else None
    return None if is_string else "reference"


def _field(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node
