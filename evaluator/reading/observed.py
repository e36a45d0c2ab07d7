"""This module reads `observed`, the runner's record of one query of a script task."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluator.reading import fields
from evaluator.reading.fields import MAX_HITS
from evaluator.reading.hits import Hit, HitReader
from groundtruth.host.reading.problems import Fault, quoted

_KEYS = frozenset({"before", "refreshed_ms", "settled_ms", "answers"})
_ANSWER_KEYS = frozenset(
    {"asked_ms", "ms", "status", "hits", "quoted", "notes", "changed", "as_asked"}
)
_CONTENT = {"edit": "changed", "recall": "notes"}
"""An answer to these operations must have this key. Any other answer must have `hits`."""


class Note(NamedTuple):
    key: str | None
    flagged: bool


@dataclass(frozen=True)
class ObservedAnswer:
    """One answer that a tool gave, before or after an edit."""

    ok: bool
    asked_ms: float | None
    ms: float | None
    hits: tuple[Hit, ...]
    """Unlike the hits of a prediction, each keeps its symbol beside its lines."""
    quoted: bool
    notes: tuple[Note, ...]
    changed: tuple[str | None, ...]
    as_asked: bool


@dataclass(frozen=True)
class Observed:
    before: ObservedAnswer | None
    refreshed_ms: float | None
    answers: tuple[ObservedAnswer, ...]


def read_observed(given: Any, operation: str, hits: HitReader) -> Observed:
    """Check a query's `observed`, which is an object, or JSON text in a table's cell."""
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            raise Fault("observed is not valid JSON. Keep it as the runner wrote it.") from None
    if not given:
        raise Fault(
            "observed is missing, and a script task is judged by it. "
            "Make the run with `submissions run`."
        )
    record = _object("observed", given, _KEYS)
    content = _CONTENT.get(operation, "hits")
    answers = tuple(_answer(one, content, hits) for one in _list("answers", record.get("answers")))
    before = None if record.get("before") is None else _answer(record["before"], content, hits)
    refreshed = fields.amount("refreshed_ms", record.get("refreshed_ms"))
    if not answers:
        raise Fault("observed holds no answers. Give at least one, or a status other than ok.")
    if content == "hits" or len(answers) > 1:
        times = [refreshed, *(time for one in answers for time in (one.asked_ms, one.ms))]
        known = [time for time in times if time is not None]
        if len(known) < len(times) or known != sorted(known):
            raise Fault(
                "observed needs refreshed_ms, then asked_ms and ms for each answer, in rising "
                "order. Count them all from the write."
            )
    if content == "hits" and before is None:
        raise Fault("observed lacks before, the answer ahead of the edit. Add it.")
    return Observed(before, refreshed, answers)


def _answer(given: Any, content: str, hits: HitReader) -> ObservedAnswer:
    record = _object("an answer", given, _ANSWER_KEYS)
    ok = fields.status(record.get("status")) == "ok"
    if ok and record.get(content) is None:
        raise Fault(f"an answer in observed has no {content}. Give a list, or a status.")
    listed = {key: _list(key, record.get(key)) for key in ("hits", "notes", "changed")}
    if len(listed["hits"]) > MAX_HITS:
        raise Fault(f"an answer in observed has more than {MAX_HITS:,} hits. Keep the best.")
    notes = (_object("a note", note, frozenset(Note._fields)) for note in listed["notes"])
    return ObservedAnswer(
        ok,
        fields.amount("asked_ms", record.get("asked_ms")),
        fields.amount("ms", record.get("ms")),
        tuple(_with_symbol(hit, hits) for hit in listed["hits"]),
        _flag("quoted", record),
        tuple(Note(fields.name("key", n.get("key")), _flag("flagged", n)) for n in notes),
        tuple(fields.name("changed", path) for path in listed["changed"]),
        _flag("as_asked", record),
    )


def _with_symbol(given: Any, hits: HitReader) -> Hit:
    path, first, last, _, symbol_id = hits.read(given)
    return path, first, last, fields.name("symbol", given.get("symbol")), symbol_id


def _object(what: str, given: Any, keys: frozenset[str]) -> fields.Record:
    if not isinstance(given, dict):
        raise Fault(f"{what} is {quoted(given)}. Write an object, as the runner does.")
    fields.check_keys(given, keys)
    return given


def _list(key: str, given: Any) -> list[Any]:
    if not isinstance(given, list | None):
        raise Fault(f"{key} is {quoted(given)} in observed. Write a list.")
    return given or []


def _flag(key: str, record: fields.Record) -> bool:
    if not isinstance(given := record.get(key), bool | None):
        raise Fault(f"{key} is {quoted(given)} in observed. Write true or false.")
    return bool(given)
