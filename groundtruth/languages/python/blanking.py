"""This module removes a file's docstrings, and keeps every definition on its lines."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from itertools import accumulate

from groundtruth.dataset.corpus import EDITION
from groundtruth.languages.python.docstrings import parse


def blank(data: bytes, edition: int = EDITION) -> bytes:
    """Remove every string that is a statement. A file that Python cannot parse is left alone."""
    if (tree := parse(data, edition)) is None:
        return data
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    try:
        text = data.decode(encoding).encode()  # ast counts columns in bytes of UTF-8.
    except UnicodeError:
        return data
    lines = text.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, lines))]
    pieces, done = [], 0
    for node, ends_block in sorted(_strings(tree), key=lambda s: (s[0].lineno, s[0].col_offset)):
        last = node.end_lineno or node.lineno
        line_start = starts[node.lineno - 1]
        start, end = line_start + node.col_offset, starts[last - 1] + (node.end_col_offset or 0)
        before, after = text[line_start:start], text[end : starts[last]]
        breaks = b"".join(re.findall(rb"\r\n?|\n", text[start:end]))
        is_continued = node.lineno > 1 and lines[node.lineno - 2].rstrip().endswith(b"\\")
        if before.strip() or is_continued or after.strip()[:1] not in (b"", b"#"):
            pieces += [text[done:start], b"(" + breaks + b"...)" if breaks else b"..."]
        elif ends_block or not after:
            pieces += [text[done:line_start], breaks, before, b"..."]
        else:
            pieces += [text[done:line_start], breaks]
        done = end
    blanked = b"".join([*pieces, text[done:]]).decode(errors="replace").encode(encoding, "replace")
    # On a line with an f-string that is newer than this Python, ast's columns are not the file's.
    return blanked if edition == 1 or parse(blanked) else data


def _strings(tree: ast.Module) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield each string statement, and whether it is the last of an indented block."""
    pending: list[ast.AST] = [tree]
    while pending:
        holder = pending.pop()
        pending += [c for c in ast.iter_child_nodes(holder) if not isinstance(c, ast.expr)]
        for block in (getattr(holder, field, []) for field in ("body", "orelse", "finalbody")):
            for statement in block:
                match statement:
                    case ast.Expr(value=ast.Constant(value=str())):
                        yield statement, statement is block[-1] and holder is not tree
