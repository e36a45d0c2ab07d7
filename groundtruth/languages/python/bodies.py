"""This module finds a function's body in its file, and puts other code in its place."""

import ast
import textwrap
from collections.abc import Sequence

from groundtruth.languages.python.docstrings import Function, syntax_tree

STUB = "raise NotImplementedError"


def function_in(source: bytes, qualname: str) -> Function:
    """Find a function or method that stands directly in its module or class, and only once."""
    holder: ast.Module | ast.ClassDef | Function = syntax_tree(source)
    for name in qualname.split("."):
        [holder] = [
            n for n in holder.body if isinstance(n, ast.ClassDef | Function) and n.name == name
        ]
    assert isinstance(holder, Function)
    return holder


def statements(function: Function) -> list[ast.stmt]:
    """Return a function's body, without its docstring."""
    return function.body[ast.get_docstring(function) is not None :]


def code_of(body: Sequence[ast.stmt]) -> str:
    return ast.unparse(ast.Module(list(body), []))


def with_body(source: bytes, qualname: str, code: str) -> bytes:
    """Replace all that is below a function's docstring with `code`, comments included."""
    function = function_in(source, qualname)
    docstring = function.body[0]
    lines = source.splitlines(keepends=True)
    body = textwrap.indent(code, " " * docstring.col_offset).encode(errors="replace") + b"\n"
    return b"".join([*lines[: docstring.end_lineno], body, *lines[function.end_lineno :]])


def names_used(body: Sequence[ast.stmt]) -> set[str]:
    """Return the attributes and names that code takes from elsewhere, except in annotations."""
    attributes, read, bound = set(), set(), set()
    pending: list[ast.AST] = list(body)
    while pending:
        match node := pending.pop():
            case ast.Attribute(attr=name):
                attributes.add(name)
            case ast.Name(id=name, ctx=ast.Load()):
                read.add(name)
            case ast.Name(id=name) | ast.arg(arg=name) | ast.ExceptHandler(name=str(name)):
                bound.add(name)
        notes = (getattr(node, "annotation", None), getattr(node, "returns", None))
        pending += [child for child in ast.iter_child_nodes(node) if child not in notes]
    return attributes | (read - bound)
