"""This module names the fields of the predictions format, and reads each kind of value.

submissions.formats.predictions states the same format with pydantic, which is slow to import.
"""

import math
import re
from collections.abc import Collection, Iterable
from typing import Any

from groundtruth.errors import suggest
from groundtruth.host.reading.problems import Fault, quoted

Record = dict[str, Any]

MAX_HITS = 1000
MAX_NAME_LENGTH = 2000
"""The limit for a path, a symbol or a symbol id."""

STATUSES = ("ok", "missing", "unsupported", "error", "timeout")
OK, MISSING, UNSUPPORTED = range(3)
"""The places of these statuses in STATUSES."""

HIT_KEYS = frozenset({"path", "start_line", "end_line", "symbol", "symbol_id", "score"})
QUERY_KEYS = frozenset({"query_id", "status", "message", "tokens", "latency_ms"})
FREE_KEYS = frozenset({"observed", "meta"})
COLUMNS = QUERY_KEYS | HIT_KEYS | FREE_KEYS | {"rank"}

_GIVEN_STATUSES = [status for status in STATUSES if status != STATUSES[MISSING]]
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?(nan|inf|infinity)", re.I | re.A)
_LARGEST = 1e30


def check_keys(keys: Iterable[str], known: Collection[str], noun: str = "key") -> None:
    for key in keys:
        if key not in known:
            raise Fault(f"unknown {noun} {quoted(key)}. {suggest(key[:100], known)}")


def column_name(heading: str) -> str:
    """Return the field that a heading means, or nothing for the index column that pandas adds."""
    name = re.sub(r"[\s-]+", "_", heading.strip().lower())
    return "" if re.fullmatch(r"unnamed:_\d+|__index_level_\d+__", name) else name


def check_columns(names: list[str]) -> None:
    named = [name for name in names if name]
    if "hits" in named:
        raise Fault("a table cannot nest hits. Write one hit a row, with a rank column.")
    check_keys(named, COLUMNS, "column")
    for name in named:
        if named.count(name) > 1:
            raise Fault(f"the column {name} is there twice. Keep one.")
    if "query_id" not in named or not {"path", "symbol_id"} & set(named):
        raise Fault("a table needs the columns query_id, rank, and path or symbol_id. Add them.")


def number(key: str, value: Any) -> float | None:
    if value is None or value == "":
        return None
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Fault(f"{key} is {quoted(value)}, not a number. Write plain digits, or leave it out.")
    if not -math.inf < value < math.inf:
        spelt = "NaN" if math.isnan(value) else "infinite"
        raise Fault(f"{key} is {spelt}. Write a finite number, or leave it out.")
    return value


def amount(key: str, value: Any) -> float | None:
    found = number(key, value)
    if found is not None and not 0 <= found <= _LARGEST:
        cause = "but cannot be negative" if found < 0 else "which is too large to be true"
        raise Fault(f"{key} is {quoted(value)}, {cause}. Leave it out where it is unknown.")
    return found


def count(key: str, value: Any) -> int | None:
    return _whole(key, amount(key, value))


def line_number(key: str, value: Any) -> int | None:
    found = _whole(key, number(key, value))
    if found is not None and found < 1:
        remedy = "Add 1 in your adapter" if found == 0 else "Leave it out where it is unknown"
        raise Fault(f"{key} is {quoted(found)}, but lines start at 1. {remedy}.")
    return found


def name(key: str, value: Any) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise Fault(f"{key} is {quoted(value)}, not text. Write it as a string.")
    if len(value) > MAX_NAME_LENGTH:
        raise Fault(f"{key} is longer than {MAX_NAME_LENGTH:,} characters. Give only the name.")
    return value.strip() or None


def status(value: Any) -> str:
    given = (name("status", value) or "ok").lower()
    if given not in _GIVEN_STATUSES:
        raise Fault(f"unknown status {quoted(value)}. {suggest(given, _GIVEN_STATUSES)}")
    return given


def _whole(key: str, value: float | None) -> int | None:
    if value is not None and value != int(value):
        raise Fault(f"{key} is {value}, not a whole number. Write an integer.")
    return None if value is None else int(value)
