"""What a Python file defines, and what else it binds to names, read with tree-sitter."""

import io
import re
import tokenize
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from groundtruth.dataset.tables import MODULE
from groundtruth.errors import needs_extra
from groundtruth.languages import LANGUAGES
from groundtruth.languages.source import Definition, Import, SourceFile, Variable

with needs_extra("build"):
    import tree_sitter_python
    from tree_sitter import Language, Node, Parser, Query, QueryCursor

LANGUAGE = Language(tree_sitter_python.language())
CONSTRUCTORS = LANGUAGES["python"].constructors
_BINDINGS = Query(
    LANGUAGE,
    """
    [(function_definition) (class_definition)] @definition
    [(import_statement) (import_from_statement)] @import
    (parameters (_) @parameter)
    (global_statement (identifier) @global)
    (assignment left: (_) @target)
    (augmented_assignment left: (_) @target)
    (for_statement left: (_) @target)
    (named_expression name: (_) @target)
    (type_alias_statement left: (_) @target)
    (delete_statement (_) @target)
    (as_pattern_target) @target
    (case_pattern (dotted_name . (identifier) @target .))
    ((call function: (identifier) @_callee) @setattr (#eq? @_callee "setattr"))
    (call function: (attribute object: (identifier) @exports) (#eq? @exports "__all__"))
    """,
)
_SINCE_3_12 = Query(
    LANGUAGE,
    """
    (_ type_parameters: (_) @new)
    (type_alias_statement) @new
    (string (interpolation)) @new
    ((string_start) @new (#match? @new "^[rR]?[tT]"))
    (except_clause "," @new)
    """,
)
_PROPERTY = re.compile(r"propert|attribute|\.(getter|setter|deleter)$", re.IGNORECASE)
_TEST_FILE = re.compile(r"test_.*|.*_tests?|tests|conftest")
_TEST_FOLDERS = {"tests", "testsuite"}


def read_file(path: str, data: bytes) -> SourceFile:
    text, problem = _decode(data)
    # Only \n ends a line, as in editors and grep; splitlines() would also break at form feeds.
    lines = text.removesuffix("\n").split("\n")
    module = Definition(path, MODULE, "module", None, 1, 1, len(lines), len(lines))
    file = SourceFile(lines, module, problem=problem)
    root = Parser(LANGUAGE).parse(text.encode(errors="replace")).root_node
    if root.has_error and not problem:
        file.problem = f"line {_first_error(root)}: tree-sitter cannot parse it"

    captures = QueryCursor(_BINDINGS).captures(root)
    found = [(node, role) for role, nodes in captures.items() for node in nodes]
    open_scopes = [(module, root.end_byte + 1)]
    for node, role in sorted(found, key=lambda pair: (pair[0].start_byte, pair[1])):
        while node.start_byte >= open_scopes[-1][1]:
            open_scopes.pop()
        scope = open_scopes[-1][0]
        match role:
            case "definition":
                open_scopes.append((_read_definition(node, scope, file), node.end_byte))
            case "import":
                _read_import(node, scope, file)
            case "target":
                _read_target(node, scope, file)
            case "parameter":
                name = node.child_by_field_name("name") or next(iter(node.named_children), node)
                scope.bind(_text(name).lstrip("*"), Variable(is_parameter=True))
            case "global":
                module.bind(_text(node), Variable())
            case "exports":
                module.bind("__all__", Variable())
            case "setattr":
                file.patched.update(filter(None, map(_string, _items(node, "arguments")[1:2])))
    if len(module.bindings.get("__all__", [])) != 1:
        file.exports = None
    return file


def is_test(path: PurePosixPath, paths: Container[str]) -> bool:
    folders = path.parent.parts
    if _TEST_FILE.fullmatch(path.stem) or _TEST_FOLDERS.intersection(folders):
        return True
    # A package's own `test` folder, such as django/test, is a library for writing tests.
    return "test" in folders and (
        "/".join([*folders[: folders.index("test")], "__init__.py"]) not in paths
    )


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_property(definition: Definition) -> bool:
    return any(_PROPERTY.search(name or "") for name in definition.decorators)


def has_recent_syntax(file: SourceFile, line: int) -> bool:
    """Whether a line holds syntax that only a Python after 3.11 may be able to parse."""
    root = Parser(LANGUAGE).parse("\n".join(file.lines).encode(errors="replace")).root_node
    nodes = QueryCursor(_SINCE_3_12).captures(root).get("new", [])
    return any(node.start_point[0] <= line - 1 <= node.end_point[0] for node in nodes)


def _decode(data: bytes) -> tuple[str, str | None]:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        problem = "it is neither UTF-8 nor in an encoding that it declares"
        return data.decode(errors="replace"), problem
    if bare := re.search(r"\r(?!\n)", text):
        line = text.count("\n", 0, bare.start()) + 1
        return text, f"line {line}: it ends a line with a bare CR, which tools count differently"
    return text, None


def _first_error(node: Node) -> int:
    while broken := [child for child in node.children if child.has_error]:
        node = broken[0]
    return node.start_point[0] + 1


def _read_definition(node: Node, parent: Definition, file: SourceFile) -> Definition:
    whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    holder = whole.parent.parent if whole.parent else None
    if node.type == "class_definition":
        kind = "class"
    else:
        kind = "method" if parent.kind == "class" else "function"
    end_line = slack_line = min(_last_code_line(node), len(file.lines))
    while slack_line < len(file.lines) and file.lines[slack_line].strip()[:1] in ("", "#"):
        slack_line += 1
    definition = Definition(
        path=parent.path,
        name=_text(node.child_by_field_name("name")),
        kind=kind,
        parent=parent,
        start_line=whole.start_point[0] + 1,
        def_line=node.start_point[0] + 1,
        end_line=end_line,
        slack_line=slack_line,
        is_conditional=holder is not None and not holder.type.endswith("_definition"),
    )
    for decorator in (child for child in whole.named_children if child.type == "decorator"):
        applied = decorator.named_children[0]
        definition.decorators.append(_dotted(applied.child_by_field_name("function") or applied))
    for argument in _items(node, "superclasses"):
        if argument.type != "keyword_argument":
            definition.bases.append(_dotted(argument))
        elif _text(argument.child_by_field_name("name")) == "metaclass":
            definition.metaclass = _text(argument.child_by_field_name("value"))
    parent.bind(definition.name, definition)
    file.definitions.append(definition)
    return definition


def _last_code_line(node: Node) -> int:
    """tree-sitter counts a block's trailing comments as its own; Python does not."""
    while code := [child for child in node.children if not child.is_extra]:
        node = code[-1]
    return node.end_point[0] + 1


def _read_import(node: Node, scope: Definition, file: SourceFile) -> None:
    origin = "".join(_text(node.child_by_field_name("module_name")).replace("\\", "").split())
    if any(child.type == "wildcard_import" for child in node.children):
        file.star_imports.append(origin)
    for item in node.children_by_field_name("name"):
        name = _text(item.child_by_field_name("name") or item)
        alias = _text(item.child_by_field_name("alias"))
        if origin:
            scope.bind(alias or name, Import(origin, name))
        else:
            top = name.partition(".")[0]
            scope.bind(alias or top, Import(name if alias else top))


def _read_target(node: Node, scope: Definition, file: SourceFile) -> None:
    for target in _unpacked(node):
        if target.type == "identifier":
            scope.bind(_text(target), Variable())
            continue
        owner: Definition | None = scope
        while owner and owner.kind != "class":
            owner = owner.parent
        on_self = _text(target.child_by_field_name("object")) in ("self", "cls")
        names = owner.attributes if owner and on_self else file.patched
        names.add(_text(target.child_by_field_name("attribute")))
    if scope is file.module and _text(node) == "__all__" and node.parent:
        value = node.parent.child_by_field_name("right")
        if value and value.type in ("list", "tuple", "expression_list"):
            names = [_string(item) for item in _items(node.parent, "right")]
            file.exports = None if None in names else list(filter(None, names))


def _unpacked(target: Node) -> Iterator[Node]:
    if target.type in ("identifier", "attribute"):
        yield target
    elif target.type != "subscript":
        for child in target.named_children:
            yield from _unpacked(child)


def _items(node: Node, field_name: str) -> list[Node]:
    holder = node.child_by_field_name(field_name)
    return [child for child in holder.named_children if not child.is_extra] if holder else []


def _dotted(node: Node) -> str | None:
    if node.type == "subscript":
        node = node.named_children[0]
    text = _text(node)
    return text if all(part.isidentifier() for part in text.split(".")) else None


def _string(node: Node) -> str | None:
    parts = [child.type for child in node.children]
    is_plain = parts == ["string_start", "string_content", "string_end"]
    return _text(node.children[1]) if is_plain else None


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
