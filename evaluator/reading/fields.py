"""This module names the fields of the predictions format, and reads each kind of value.

submissions.formats.predictions states the same format with pydantic, which is slow to import.
"""

import math
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from groundtruth.errors import suggest
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable
from groundtruth.host.reading.problems import Fault, quoted

Record = dict[str, Any]

MAX_HITS = 1000
MAX_NAME_LENGTH = 2000
"""The limit for a path, a symbol or a symbol id."""
MAX_REMARK_LENGTH = 100_000
"""The limit for a cell of a column that is not read."""

LARGEST_FLOAT32 = 3.4028234e38
"""trec_eval holds scores in single precision."""

STATUSES = ("ok", "missing", "unsupported", "error", "timeout")
OK, MISSING, UNSUPPORTED = range(3)
"""The places of these statuses in STATUSES."""

HIT_KEYS = frozenset({"path", "start_line", "end_line", "symbol", "symbol_id", "score"})
QUERY_KEYS = frozenset({"query_id", "status", "message", "tokens", "latency_ms"})
FREE_KEYS = frozenset({"observed", "meta"})
LINE_KEYS = QUERY_KEYS | FREE_KEYS | {"hits"}
COLUMNS = QUERY_KEYS | HIT_KEYS | FREE_KEYS | {"rank", "doc_id"}
QUERY_ID = re.compile(r"[^:]{1,100}@\d+:")
"""Every query id begins so."""

_GIVEN_STATUSES = [status for status in STATUSES if status != STATUSES[MISSING]]
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?(nan|inf|infinity)", re.I | re.A)
_LARGEST = 1e30


def check_keys(keys: Iterable[str], known: Collection[str], noun: str = "key") -> None:
    for key in keys:
        if key not in known:
            raise Fault(f"unknown {noun} {quoted(key)}. {suggest(str(key)[:100], known)}")


def column_name(heading: str) -> str:
    """Return the field that a heading means, or nothing for the index column that pandas adds."""
    name = re.sub(r"[\s-]+", "_", heading.strip().lower())
    if name == "q_id":  # This is ranx's heading.
        return "query_id"
    return "" if re.fullmatch(r"unnamed:_\d+|__index_level_\d+__", name) else name


def known_columns(names: list[str], table: str) -> list[str]:
    """Check a table's columns. Warn of those that are not ours, and blank their names."""
    named = [name for name in names if name]
    if "hits" in named:
        raise Fault("a table cannot nest hits. Write one hit a row, with a rank column.")
    others = [name for name in named if name not in COLUMNS]
    for name in others:
        if meant := _near_miss(name[:100], set(named)):
            raise Fault(
                f"unknown column {quoted(name)}. Did you mean {meant}? Rename it, or remove it."
            )
    for name in sorted(COLUMNS):
        if named.count(name) > 1:
            raise Fault(f"the column {name} is there twice. Keep one.")
    if "query_id" not in named or not {"path", "symbol_id", "doc_id"} & set(named):
        raise Fault(
            "a table needs the columns query_id, rank or score, and path or symbol_id. Add them."
        )
    if others:
        listed = ", ".join(map(quoted, others[:10])) + (" and more" if others[10:] else "")
        warn(printable(f"{table}: ignoring the unknown column{'s' * bool(others[1:])} {listed}."))
    return [name if name in COLUMNS else "" for name in names]


def _near_miss(name: str, present: set[str]) -> str | None:
    """Name the column that a heading may be meant for, where ignoring it would change a score."""
    absent = sorted(COLUMNS - present, reverse=True)
    alike = get_close_matches(name, absent, 1, 0.7) or get_close_matches(name, COLUMNS, 1, 0.85)
    for known in absent:
        stems = tuple(set(known.split("_")) - {"id", "ms", "doc"})
        if any(word.startswith(stems) for word in name.split("_")):
            alike.append(known)
    return next(iter(alike), None)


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
