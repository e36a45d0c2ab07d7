"""This module parses Python and finds its docstrings, with the standard library alone."""

import ast
import warnings
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parse(data: bytes | str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def definitions(tree: ast.Module) -> Iterator[tuple[str, ast.ClassDef | Function]]:
    """Yield the qualified name and the node of every function and class, at any depth."""
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, ast.ClassDef | Function):
            yield prefix + node.name, node
            prefix += f"{node.name}."
        children = ast.iter_child_nodes(node)
        pending += [(child, prefix) for child in children if not isinstance(child, ast.expr)]


def docstrings(data: bytes) -> dict[int, str]:
    """Return the docstrings of a file's functions and classes, by `def` line."""
    tree = parse(data)
    return {
        node.lineno: text
        for node in (ast.walk(tree) if tree else [])
        if isinstance(node, ast.ClassDef | Function) and (text := ast.get_docstring(node))
    }
