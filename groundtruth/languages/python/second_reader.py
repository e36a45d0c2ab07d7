"""A second reader of Python: the standard library's parser, which shares no code with the first."""

import ast
import unicodedata
import warnings

from groundtruth.languages.python.reader import has_recent_syntax
from groundtruth.languages.source import SourceFile

_Reading = tuple[int, str, int, int]
"""A definition's `def` line, qualified name, first line and last line."""


def disagreement(file: SourceFile, data: bytes, allow_recent_syntax: bool) -> str | None:
    """The first thing on which `ast` contradicts tree-sitter's reading of a file, if any."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
    except SyntaxError as error:
        line = error.lineno or 1
        if allow_recent_syntax and has_recent_syntax(file, line):
            return None
        return f"line {line}: Python cannot parse it"
    except (ValueError, RecursionError, MemoryError):
        return "Python cannot parse it"

    # Python folds identifiers to this form; we keep them as they are written.
    ours = {
        (d.def_line, unicodedata.normalize("NFKC", d.qualname), d.start_line, d.end_line)
        for d in file.definitions
    }
    if disputed := ours ^ _definitions(tree):
        line, qualname, *_ = min(disputed)
        return f"line {line}: tree-sitter and Python's ast disagree on {qualname}"
    return None


def _definitions(tree: ast.Module) -> set[_Reading]:
    found: set[_Reading] = set()
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            start = min(part.lineno for part in [node, *node.decorator_list])
            found.add((node.lineno, prefix + node.name, start, node.end_lineno or 0))
            prefix += f"{node.name}."
        children = ast.iter_child_nodes(node)
        pending += [(child, prefix) for child in children if not isinstance(child, ast.expr)]
    return found
