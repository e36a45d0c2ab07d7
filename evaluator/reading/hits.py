"""This module checks a hit, and puts its path in the form that the gold uses."""

import json
import math
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from evaluator.reading import fields
from groundtruth.host.reading.problems import Fault, quoted

Hit = tuple[str, int | None, int | None, str | None, str | None]
"""A hit is a path, first line, last line, symbol and symbol id. With lines, it has no symbol."""
HIT_COLUMNS = ("path", "first_line", "last_line", "symbol", "symbol_id")

_PAST_ANY_FILE = 10**9
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|file:/")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class EncodedHits(NamedTuple):
    """These are one answer's checked hits, as DuckDB is given them."""

    size: int
    columns: str
    """These are members of a JSON object: a list for each of HIT_COLUMNS that has a value."""

    @classmethod
    def of(cls, hits: list[Hit]) -> "EncodedHits":
        columns = zip(HIT_COLUMNS, zip(*hits, strict=True), strict=False)
        return cls(len(hits), _encode({name: own for name, own in columns if any(own)})[1:-1])


class HitReader:
    def __init__(self, strip_prefixes: Iterable[str] = ()) -> None:
        folders = (_normalised(prefix).rstrip("/") + "/" for prefix in strip_prefixes)
        self._prefixes = sorted(folders, key=len, reverse=True)
        self._paths: dict[str, str] = {}
        self._unchanged: set[str] = set()

    def leaves_alone(self, paths: list[str]) -> bool:
        """Say whether each path is valid, and already in the form that the gold uses."""
        if self._unchanged.issuperset(paths):
            return True
        with suppress(Fault):
            new = set(paths) - self._unchanged
            self._unchanged.update(path for path in new if self._path(path) == path)
        return self._unchanged.issuperset(paths)

    def read(self, hit: Any) -> Hit:
        # This runs for every hit, so the usual values pass with a test of their type alone.
        if type(hit) is not dict:
            raise Fault(f'a hit is {quoted(hit)}. Write an object, such as {{"path": "a.py"}}.')
        if not hit.keys() <= fields.HIT_KEYS:
            fields.check_keys(hit, fields.HIT_KEYS)
        path, first, last = hit.get("path"), hit.get("start_line"), hit.get("end_line")
        symbol, symbol_id = hit.get("symbol"), hit.get("symbol_id")
        if first is not None and not (type(first) is int and first > 0):
            first = fields.line_number("start_line", first)
        if last is not None and not (type(last) is int and last > 0):
            last = fields.line_number("end_line", last)
        score = hit.get("score")
        if score is not None and not (type(score) is float and math.isfinite(score)):
            fields.number("score", score)
        if symbol is not None:
            symbol = fields.name("symbol", symbol)
        path = (type(path) is str and self._paths.get(path)) or self._path(path)
        if symbol_id is not None and (symbol_id := fields.name("symbol_id", symbol_id)):
            path, symbol_id = self._identified(path, symbol_id)
        if not path:
            raise Fault("a hit has no path and no symbol_id. Give one, or leave the hit out.")
        first, last = first or last, last or first
        if not first or not last:
            return path, None, None, symbol, symbol_id or None
        if last < first:
            raise Fault(
                f"end_line {quoted(last)} is before start_line {quoted(first)}. "
                "Give the last line of the span, inclusive, not its length."
            )
        if last > _PAST_ANY_FILE:
            first, last = min(first, _PAST_ANY_FILE), _PAST_ANY_FILE
        return path, first, last, None, None

    def _identified(self, path: str | None, symbol_id: str) -> tuple[str | None, str]:
        file, separator, qualname = symbol_id.partition("::")
        own_path = self._paths.get(file) or self._path(file)
        if not (own_path and separator):
            raise Fault(f"symbol_id is {quoted(symbol_id)}. Write it as path::Qual.name.")
        if path and path != own_path:
            raise Fault(
                f"path is {quoted(path)}, but symbol_id is in {quoted(own_path)}. Give only one."
            )
        return own_path, f"{own_path}::{qualname}"

    def _path(self, given: Any) -> str | None:
        text = fields.name("path", given)
        if text is None:
            return None
        path = _normalised(text)
        prefix = next((p for p in self._prefixes if path.startswith(p)), "")
        path = path.removeprefix(prefix)
        if _ABSOLUTE.match(path):
            raise Fault(
                f"the path {quoted(text)} is absolute. Make it relative to the corpus root, "
                "or name that root with --strip-prefix."
            )
        self._paths[given] = path
        return path


def _normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
