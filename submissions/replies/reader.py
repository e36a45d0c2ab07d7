"""This module reads hits from a reply. An unreadable reply is an error, never empty."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from submissions.formats.config import Operation
from submissions.formats.system import Hit, ToolError
from submissions.replies.find_policy import split_symbol
from submissions.replies.json_replies import (
    holds_only_empty_lists,
    json_values,
    places_in_json,
    select,
    strings_in,
)
from submissions.replies.places import CorpusPaths, IdHit, Place
from submissions.replies.prose import places_by_pattern, places_in_prose

UNREADABLE = 'the reply names no place in the corpus, and is not a known "nothing found"'


def read_reply(reply: str, rules: Operation, paths: CorpusPaths) -> list[Hit]:
    _raise_if_error(reply, rules)
    try:
        values = [] if rules.pattern else json_values(reply)
        results = _results(values, rules)
        places = _places(reply, results, rules, paths)
        nothing = bool(results) and all(map(holds_only_empty_lists, results))
    except (RecursionError, ValueError, OverflowError) as error:
        raise ToolError(UNREADABLE, reply) from error

    if places:
        skipped = {kind.lower() for kind in rules.skip_kinds}
        kept = [p for p in _with_owners(places) if (p.kind or "").lower() not in skipped]
        return [_hit(place, rules) for place in kept]
    if means_empty(reply, rules):
        return []
    _raise_if_error(reply, rules, values)
    if nothing or rules.prose or not reply.strip():
        return []
    raise ToolError(UNREADABLE, reply)


def read_either(
    text: str, structured: str, rules: Operation, paths: CorpusPaths
) -> tuple[list[Hit], bool]:
    """Read the form of an MCP reply that names more definitions, and say if it is `structured`.

    The text is preferred in a tie, and wherever system.toml's `pattern` finds a hit in it.
    """
    _raise_if_error(text, rules)
    try:
        others = read_reply(structured, rules.model_copy(update={"pattern": None}), paths)
    except ToolError:
        return read_reply(text, rules, paths), False
    try:
        hits = read_reply(text, rules, paths)
    except ToolError:
        return others, True

    def told(found: list[Hit]) -> tuple[int, int]:
        return sum(bool(hit.start_line or hit.symbol) for hit in found), len(found)

    by_pattern = rules.pattern and hits
    return (others, True) if told(others) > told(hits) and not by_pattern else (hits, False)


def read_text(reply: str, rules: Operation) -> str:
    """Return the reply as a person would read it. For JSON, that is its strings."""
    _raise_if_error(reply, rules)
    values = json_values(reply) if reply.lstrip().startswith(("{", "[")) else []
    return "\n".join(strings_in(_results(values, rules))) if values else reply


def read_notes(reply: str, rules: Operation) -> list[str]:
    """Split a reply into notes. It is one note if system.toml has no rule to divide it."""
    check_reply(reply, rules)
    if means_empty(reply, rules):
        return []
    if rules.pattern:
        return [match[0] for match in re.finditer(rules.pattern, reply, re.MULTILINE)]
    if not rules.results:
        return [reply]
    if not (lists := _results(json_values(reply), rules)):
        raise ToolError("the reply holds no list of notes", reply)
    notes = [note for found in lists for note in (found if isinstance(found, list) else [found])]
    return [json.dumps(note, ensure_ascii=False) for note in notes]


def check_reply(reply: str, rules: Operation) -> None:
    """Raise if a reply that is not meant to hold hits reports an error."""
    if not means_no_failure(reply, rules):
        _raise_if_error(reply, rules, json_values(reply) if reply.lstrip().startswith("{") else [])


def means_no_failure(reply: str, rules: Operation) -> bool:
    """Whether it only says that nothing was found, or that an edit is declined."""
    return means_empty(reply, rules) or bool(rules.refusal and re.search(rules.refusal, reply))


def means_empty(reply: str, rules: Operation) -> bool:
    return bool(rules.empty and re.search(rules.empty, reply))


def _raise_if_error(reply: str, rules: Operation, values: Sequence[Any] = ()) -> None:
    in_json = any(isinstance(value, dict) and value.get("error") for value in values)
    if in_json or (rules.error and re.search(rules.error, reply)):
        raise ToolError("the tool reported an error", reply)


def _results(values: list[Any], rules: Operation) -> list[Any]:
    """The parts of a JSON reply that system.toml's `results` names; by default, all of it."""
    named = [part for value in values for key in rules.results for part in select(value, key)]
    return named if rules.results else values


def _places(reply: str, results: list[Any], rules: Operation, paths: CorpusPaths) -> list[Place]:
    if rules.pattern:
        return list(places_by_pattern(reply, rules.pattern, paths))
    places = list(places_in_json(results, paths))
    if places or rules.results or (results and reply.lstrip().startswith(("{", "["))):
        return places
    if re.match(r'\s*(\{\s*"|\[\s*\{)', reply):
        raise ValueError("broken JSON")
    places = list(places_in_prose(reply, paths))
    # "Nothing found in a.py" names a file, but is no hit.
    return [p for p in places if p.start_line is not None] if means_empty(reply, rules) else places


def _with_owners(places: list[Place]) -> list[Place]:
    """Some tools leave classes out of ids. If one id has a class, those without are in none."""
    owners = [split_symbol(p.symbol or "")[0] if p.is_id else None for p in places]
    if not any(owners):
        return places
    return [
        replace(place, owner=owner or "") if place.is_id and place.owner is None else place
        for place, owner in zip(places, owners, strict=True)
    ]


def _hit(place: Place, rules: Operation) -> Hit:
    start, end = (
        None if line is None else line + 1 - rules.line_base
        for line in (place.start_line, place.end_line)
    )
    in_full = place.is_id or place.owner is not None or split_symbol(place.symbol or "")[0]
    kind = IdHit if place.symbol and in_full and start is None else Hit
    return kind(place.path, start, end, place.symbol, place.owner, place.score)
