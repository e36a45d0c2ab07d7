"""This module reads what a Python file defines, and what else it binds to names."""

import io
import re
import tokenize
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from groundtruth.languages.protocol import Reader
from groundtruth.languages.python.names import PythonResolver
from groundtruth.languages.python.second_reader import disagreement
from groundtruth.languages.python.sites import GRAMMAR, read_sites
from groundtruth.languages.source import Definition, Import, SourceFile, Variable, new_file
from groundtruth.languages.syntax import (
    Node,
    define,
    end,
    field_text,
    first_error,
    items,
    scope_of,
    start,
    text,
)

_BINDINGS = """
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
"""
_NO_CODE = re.compile(r"\s*($|#)")
_PROPERTY = re.compile(r"propert|attribute|\.(getter|setter|deleter)$", re.IGNORECASE)
_TEST_FILE = re.compile(r"test_.*|.*_tests?|tests|conftest")
_TEST_FOLDERS = {"tests", "testsuite"}


def read_file(path: str, data: bytes) -> SourceFile:
    source, problem = _decode(data)
    file = new_file(path, source)
    module, root = file.module, GRAMMAR.parse_text(source)
    file.problem = problem or first_error(root)

    scope = module
    for node, role in GRAMMAR.in_order(_BINDINGS, root):
        scope = scope_of(node, scope)
        match role:
            case "definition":
                scope = _read_definition(node, scope, file)
            case "import":
                _read_import(node, scope, file)
            case "target":
                _read_target(node, scope, file)
            case "parameter":
                name = node.child_by_field_name("name") or next(iter(node.named_children), node)
                scope.bind(text(name).lstrip("*"), Variable(is_parameter=True))
            case "global":
                module.bind(text(node), Variable())
            case "exports":
                module.bind("__all__", Variable())
            case "setattr":
                file.patched.update(filter(None, map(_string, items(node, "arguments")[1:2])))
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


def _decode(data: bytes) -> tuple[str, str | None]:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        source = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        problem = "it is neither UTF-8 nor in an encoding that it declares"
        return data.decode(errors="replace"), problem
    if bare := re.search(r"\r(?!\n)", source):
        line = source.count("\n", 0, bare.start()) + 1
        return source, f"line {line}: it ends a line with a bare CR, which tools count differently"
    return source, None


def _read_definition(node: Node, parent: Definition, file: SourceFile) -> Definition:
    whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    holder = whole.parent.parent if whole.parent else None
    if node.type == "class_definition":
        kind = "class"
    else:
        kind = "method" if parent.kind == "class" else "function"
    name = node.child_by_field_name("name") or node
    definition = define(file, parent, kind, name, whole, _last_token(node), _NO_CODE)
    definition.def_line, definition.end_at = start(node)[0], end(node)
    definition.is_conditional = holder is not None and not holder.type.endswith("_definition")
    for decorator in (child for child in whole.named_children if child.type == "decorator"):
        applied = decorator.named_children[0]
        definition.decorators.append(_dotted(applied.child_by_field_name("function") or applied))
    definition.is_accessor = any(_PROPERTY.search(name or "") for name in definition.decorators)
    for parameter in items(node, "type_parameters"):
        definition.type_parameters += re.findall(r"\w+", text(parameter))[:1]
    for argument in items(node, "superclasses"):
        if argument.type != "keyword_argument":
            definition.bases.append(_dotted(argument))
        elif field_text(argument, "name") == "metaclass":
            definition.metaclass = field_text(argument, "value")
    return definition


def _last_token(node: Node) -> Node:
    """Return a node's last token of code. tree-sitter counts trailing comments in a block."""
    while code := [child for child in node.children if not child.is_extra]:
        node = code[-1]
    return node


def _read_import(node: Node, scope: Definition, file: SourceFile) -> None:
    origin = "".join(field_text(node, "module_name").replace("\\", "").split())
    if any(child.type == "wildcard_import" for child in node.children):
        file.star_imports.append(origin)
    for item in node.children_by_field_name("name"):
        name = text(item.child_by_field_name("name") or item)
        alias = field_text(item, "alias")
        if origin:
            scope.bind(alias or name, Import(origin, name))
        else:
            top = name.partition(".")[0]
            scope.bind(alias or top, Import(name if alias else top))


def _read_target(node: Node, scope: Definition, file: SourceFile) -> None:
    for target in _unpacked(node):
        if target.type == "identifier":
            scope.bind(text(target), Variable())
            value = node.parent and node.parent.child_by_field_name("right")
            name = value and value.type not in ("true", "false", "none") and _dotted(value)
            if name and scope.kind in ("module", "class"):
                holder = scope if scope.kind == "class" else file
                holder.renames.add((name.rpartition(".")[2], text(target)))
            continue
        owner: Definition | None = scope
        while owner and owner.kind != "class":
            owner = owner.parent
        on_self = field_text(target, "object") in ("self", "cls")
        names = owner.attributes if owner and on_self else file.patched
        names.add(field_text(target, "attribute"))
    if scope is file.module and text(node) == "__all__" and node.parent:
        value = node.parent.child_by_field_name("right")
        if value and value.type in ("list", "tuple", "expression_list"):
            names = [_string(item) for item in items(node.parent, "right")]
            file.exports = None if None in names else list(filter(None, names))


def _unpacked(target: Node) -> Iterator[Node]:
    if target.type in ("identifier", "attribute"):
        yield target
    elif target.type not in ("subscript", "type_parameter"):
        for child in target.named_children:
            yield from _unpacked(child)


def _dotted(node: Node) -> str | None:
    if node.type == "subscript":
        node = node.named_children[0]
    return text(node) if all(part.isidentifier() for part in text(node).split(".")) else None


def _string(node: Node) -> str | None:
    parts = [child.type for child in node.children]
    is_plain = parts == ["string_start", "string_content", "string_end"]
    return text(node.children[1]) if is_plain else None


READER = Reader(
    packages=("tree-sitter", "tree-sitter-python"),
    read_file=read_file,
    read_sites=read_sites,
    is_test=is_test,
    resolver=PythonResolver,
    is_special_name=is_dunder,
    double_check=disagreement,
)
