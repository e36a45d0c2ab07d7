"""Where a Python file calls a name or mentions one, read with tree-sitter."""

from collections.abc import Container

from groundtruth.errors import needs_extra
from groundtruth.languages.python.reader import LANGUAGE
from groundtruth.languages.source import Point, Role, Site, SourceFile, line_owners

with needs_extra("build"):
    from tree_sitter import Node, Parser, Query, QueryCursor

_PARTS = Query(
    LANGUAGE,
    """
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
    """,
)
_IMPORTS = {"import_statement", "import_from_statement"}
_TAKES_A_NAME = {"getattr", "hasattr", "setattr", "__all__.append", "__all__.extend"}


def read_sites(file: SourceFile, wanted: Container[str]) -> list[Site]:
    """Every call and decorator, and every other mention of a wanted name, in order."""
    source = "\n".join(file.lines).encode(errors="replace")
    parts = QueryCursor(_PARTS).captures(Parser(LANGUAGE).parse(source).root_node)
    owners = line_owners(file)
    bodies = {_start(node)[0]: _start(_field(node, "body")) for node in parts.get("definition", [])}
    receivers = {
        _field(node, "attribute").id: _text(_field(node, "object")).lstrip("*")
        for node in parts.get("attribute", [])
    }

    uses: dict[Node, tuple[Role, Node]] = {}
    bound = set(parts.get("bound", []))
    for word in parts.get("word", []):
        if _text(word) in wanted and word not in bound and (role := _role(word)):
            uses[word] = (role, word)
    for call in parts.get("call", []):
        whole = call.parent if call.parent and call.parent.type == "await" else call
        uses[_name(_field(call, "function")) or _field(call, "arguments")] = ("call", whole)
    for decorator in parts.get("decorator", []):
        applied = decorator.named_children[0]
        if name := _name(_field(applied, "function") if applied.type == "call" else applied):
            uses[name] = ("decorator", applied)

    sites = []
    for node, (role, whole) in uses.items():
        line, offset = _start(node)
        owner = owners[line]
        before = source[node.start_byte - offset : node.start_byte].decode()
        sites.append(
            Site(
                owner=owner,
                role=role,
                name=_text(node) if node.type in ("identifier", "string_content") else "",
                receiver=receivers.get(node.id),
                line=line,
                column=len(before.encode("utf-16-le")) // 2,
                in_header=owner.kind != "module" and (line, offset) < bodies[owner.def_line],
                span=(_start(whole), (whole.end_point[0] + 1, whole.end_point[1])),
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
    """A string counts only where it stands for a name: in an annotation, `__all__` or `getattr`."""
    is_string = word.type == "string_content"
    node = word
    while (node := node.parent) and node.type != "block":
        if node.type in _IMPORTS:
            return "import"
        if not is_string:
            if node.type not in ("dotted_name", "aliased_import", "relative_import"):
                break
        elif node.type == "type":
            return "reference"
        elif node.type == "call":
            return "reference" if _text(_field(node, "function")) in _TAKES_A_NAME else None
        elif node.type.endswith("assignment"):
            return "import" if _text(_field(node, "left")) == "__all__" else None
    return None if is_string else "reference"


def _field(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node


def _start(node: Node) -> Point:
    return node.start_point[0] + 1, node.start_point[1]


def _text(node: Node) -> str:
    return (node.text or b"").decode()
