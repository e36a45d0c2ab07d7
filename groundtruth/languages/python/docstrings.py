"""The docstrings of a Python file, read with the standard library alone."""

import ast
import warnings


def parse(data: bytes | str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def docstrings(data: bytes) -> dict[int, str]:
    """Those of functions and classes, by `def` line."""
    tree = parse(data)
    return {
        node.lineno: text
        for node in (ast.walk(tree) if tree else [])
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and (text := ast.get_docstring(node))
    }
