"""From a reply to hits. What cannot be read is an error, never an empty answer."""

import json
import re
from typing import Any

from submissions.formats.config import Operation
from submissions.formats.system import Hit, ToolError
from submissions.replies.places import CorpusPaths, Place
from submissions.replies.prose import places_by_pattern, places_in_prose
from submissions.replies.structured import (
    holds_only_empty_lists,
    json_values,
    places_in_json,
    select,
    strings_in,
)

_REPORTED = "the tool reported an error"
UNREADABLE = 'the reply names no place in the corpus, and is not a known "nothing found"'


def read_reply(reply: str, rules: Operation, paths: CorpusPaths) -> list[Hit]:
    if rules.error and re.search(rules.error, reply):
        raise ToolError(_REPORTED, reply)
    try:
        values = [] if rules.pattern else json_values(reply)
        results = [r for value in values for key in rules.results for r in select(value, key)]
        results = results if rules.results else values
        places = _places(reply, results, rules, paths)
        nothing = bool(results) and all(map(holds_only_empty_lists, results))
    except (RecursionError, ValueError, OverflowError) as error:
        raise ToolError(UNREADABLE, reply) from error

    if places:
        skipped = {kind.lower() for kind in rules.skip_kinds}
        return [_hit(p, rules) for p in places if (p.kind or "").lower() not in skipped]
    if means_empty(reply, rules):
        return []
    if any(isinstance(value, dict) and value.get("error") for value in values):
        raise ToolError(_REPORTED, reply)
    if nothing or rules.prose or not reply.strip():
        return []
    raise ToolError(UNREADABLE, reply)


def read_text(reply: str, rules: Operation) -> str:
    """The reply as a person would read it: of JSON, its strings."""
    if rules.error and re.search(rules.error, reply):
        raise ToolError(_REPORTED, reply)
    values = json_values(reply) if reply.lstrip().startswith(("{", "[")) else []
    results = [r for value in values for key in rules.results for r in select(value, key)]
    return "\n".join(strings_in(results if rules.results else values)) if values else reply


def read_notes(reply: str, rules: Operation) -> list[str]:
    """Each note with whatever the reply says beside it; the whole reply, if no rule divides it."""
    check_reply(reply, rules)
    if means_empty(reply, rules):
        return []
    if rules.pattern:
        return [match[0] for match in re.finditer(rules.pattern, reply, re.MULTILINE)]
    if not rules.results:
        return [reply]
    lists = [r for value in json_values(reply) for key in rules.results for r in select(value, key)]
    if not lists:
        raise ToolError("the reply holds no list of notes", reply)
    notes = [note for found in lists for note in (found if isinstance(found, list) else [found])]
    return [json.dumps(note, ensure_ascii=False) for note in notes]


def check_reply(reply: str, rules: Operation) -> None:
    """For a reply that holds no hits, and so cannot fail by being unreadable."""
    if means_empty(reply, rules) or means_refusal(reply, rules):
        return
    values = json_values(reply) if reply.lstrip().startswith("{") else []
    is_reported = any(isinstance(value, dict) and value.get("error") for value in values)
    if is_reported or (rules.error and re.search(rules.error, reply)):
        raise ToolError(_REPORTED, reply)


def means_refusal(reply: str, rules: Operation) -> bool:
    return bool(rules.refusal and re.search(rules.refusal, reply))


def means_empty(reply: str, rules: Operation) -> bool:
    return bool(rules.empty and re.search(rules.empty, reply))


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


def _hit(place: Place, rules: Operation) -> Hit:
    start, end = (
        None if line is None else line + 1 - rules.line_base
        for line in (place.start_line, place.end_line)
    )
    return Hit(place.path, start, end, place.symbol, place.owner, place.score)
