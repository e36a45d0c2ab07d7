"""This module parses Python and finds its docstrings, with the standard library alone."""

import ast
import warnings
from collections.abc import Iterator
from importlib.util import decode_source

from groundtruth.dataset.corpus import EDITION
from groundtruth.languages.python.new_syntax import lowered

Function = ast.FunctionDef | ast.AsyncFunctionDef


def syntax_tree(data: bytes | str) -> ast.Module:
    """Parse any syntax up to Python 3.14, whichever Python runs, and raise as `ast.parse` does."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(data)
        except SyntaxError:
            return ast.parse(lowered(data if isinstance(data, str) else decode_source(data)))


def parse(data: bytes | str, edition: int = EDITION) -> ast.Module | None:
    """Parse a text, or return None. The first edition knows only the running Python's syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(data) if edition == 1 else syntax_tree(data)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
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
        for _, node in (definitions(tree) if tree else [])
        if (text := ast.get_docstring(node))
    }
