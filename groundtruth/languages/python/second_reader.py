"""This module checks tree-sitter's reading of Python against the standard library's parser."""

import ast
import unicodedata
import warnings

from groundtruth.languages.python.docstrings import definitions
from groundtruth.languages.python.sites import GRAMMAR
from groundtruth.languages.source import SourceFile

_SINCE_3_12 = """
    (_ type_parameters: (_) @new)
    (type_alias_statement) @new
    (string (interpolation)) @new
    ((string_start) @new (#match? @new "^[rR]?[tT]"))
    (except_clause "," @new)
"""


def disagreement(file: SourceFile, data: bytes, is_pinned: bool) -> str | None:
    """Return the first thing on which `ast` contradicts tree-sitter's reading of a file, if any."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
    except SyntaxError as error:
        line = error.lineno or 1
        # A pinned corpus must pass both readers. A user's may be newer than our Python.
        if not is_pinned and _has_recent_syntax(file, line):
            return None
        return f"line {line}: Python cannot parse it"
    except (ValueError, RecursionError, MemoryError):
        return "Python cannot parse it"

    # Python folds identifiers to this form; we keep them as they are written.
    ours = {
        (d.def_line, unicodedata.normalize("NFKC", d.qualname), d.start_line, d.end_line)
        for d in file.definitions
    }
    theirs = {
        (n.lineno, qualname, min(part.lineno for part in [n, *n.decorator_list]), n.end_lineno or 0)
        for qualname, n in definitions(tree)
    }
    if disputed := ours ^ theirs:
        line, qualname, *_ = min(disputed)
        return f"line {line}: tree-sitter and Python's ast disagree on {qualname}"
    return None


def _has_recent_syntax(file: SourceFile, line: int) -> bool:
    """Tell whether a line holds syntax that only a Python after 3.11 may be able to parse."""
    nodes = GRAMMAR.captures(_SINCE_3_12, GRAMMAR.parse(file))["new"]
    return any(node.start_point[0] <= line - 1 <= node.end_point[0] for node in nodes)
