"""This module checks tree-sitter's reading of Python against the standard library's parser."""

import unicodedata

from groundtruth.languages.python.docstrings import definitions, syntax_tree
from groundtruth.languages.source import SourceFile


def disagreement(file: SourceFile, data: bytes) -> str | None:
    """Return the first thing on which `ast` contradicts tree-sitter's reading of a file, if any."""
    try:
        tree = syntax_tree(data)
    except SyntaxError as error:
        return f"line {error.lineno or 1}: Python cannot parse it"
    except (ValueError, LookupError, RecursionError, MemoryError):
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
