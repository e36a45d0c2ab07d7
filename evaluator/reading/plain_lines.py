"""This module reads a line in the form that the runner writes, with no Python for each hit.

It accepts only a line that is valid and needs no tidying. Any other is left to the full reader,
which alone says what is wrong with one.
"""

import re
from operator import gt
from typing import NamedTuple

from evaluator.reading.fields import MAX_HITS, MAX_NAME_LENGTH
from evaluator.reading.hits import EncodedHits, HitReader

# With no escape in it, a string is the same text in JSON as out of it.
_NAME = rf'[^"\\\x00-\x1f]{{1,{MAX_NAME_LENGTH}}}+'
_LINE_NUMBER = r"[1-9][0-9]{0,8}+"
_WHOLE = r"(?:0|[1-9][0-9]{0,14}+)"
_FRACTION = r"(?:\.[0-9]++)?+"

_LINE = re.compile(
    rf'\{{"query_id": ?"({_NAME})", ?"hits": ?\[(.*)\]'
    rf'(?:, ?"tokens": ?({_WHOLE}))?(?:, ?"latency_ms": ?({_WHOLE}{_FRACTION}))?\}}'
)
_HIT = re.compile(
    rf'\{{"path": ?+"({_NAME})", ?+"start_line": ?+({_LINE_NUMBER})'
    rf'(?:, ?+"end_line": ?+({_LINE_NUMBER}))?'
    rf'(?:, ?+"symbol": ?+"{_NAME}")?'
    rf'(?:, ?+"score": ?+-?{_WHOLE}{_FRACTION}(?:e[-+][0-9][0-9])?)?'
    r"\}(?:, ?+(?=\{)|\Z)"
)
_NO_HITS = EncodedHits(0, "")


class PlainLine(NamedTuple):
    query_id: str
    hits: EncodedHits
    tokens: int | None
    latency_ms: float | None


def plain_line(line: str, reader: HitReader) -> PlainLine | None:
    match = _LINE.fullmatch(line)
    if not match:
        return None
    query_id, listed, tokens, latency = match.groups()
    hits = _plain_hits(listed, reader) if listed else _NO_HITS
    if hits is None or query_id != query_id.strip():
        return None
    latency_ms = None if latency is None else float(latency) if "." in latency else int(latency)
    return PlainLine(query_id, hits, None if tokens is None else int(tokens), latency_ms)


def _plain_hits(listed: str, reader: HitReader) -> EncodedHits | None:
    """A hit with lines has no use for its symbol or its score, so those are only checked."""
    parts = _HIT.split(listed, MAX_HITS)
    between, paths, firsts, lasts = parts[::4], parts[1::4], parts[2::4], parts[3::4]
    if any(between) or not reader.leaves_alone(paths):
        return None
    if not any(lasts):
        lasts = firsts
    else:
        if not all(lasts):
            lasts = [last or first for first, last in zip(firsts, lasts, strict=True)]
        if any(map(gt, map(int, firsts), map(int, lasts))):
            return None
    path, first, last = '","'.join(paths), ",".join(firsts), ",".join(lasts)
    return EncodedHits(len(paths), f'"path":["{path}"],"first_line":[{first}],"last_line":[{last}]')
