"""This module finds places in JSON, under the key names that tools commonly use."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from submissions.replies.find_policy import split_symbol
from submissions.replies.places import CorpusPaths, Place
from submissions.replies.prose import place_in_value, places_in_prose

# Keys are compared in lower case, without separators.
_PATH = ("relativepath", "filepath", "path", "file", "filename", "uri")
_START = ("startline", "linestart", "line", "linenumber", "lineno", "start")
_END = ("endline", "lineend", "end")
_SPAN = ("bodylocation", "location", "range", "span", "position", "loc", "lines", "linerange")
_QUALIFIED = ("namepath", "qualifiedname", "qualname", "scopepath")
_NAME = ("name", "symbol", "symbolname")
_ID = ("id", "symbolid", "nodeid", "uid", "ref", "fqn", *_QUALIFIED, *_NAME)
_ECHOES = ("query", "target")
_OWNER = ("parentname", "classname", "classcontext", "containername", "parent", "owner", "scope")
_KIND = ("kind", "type", "nodetype", "symboltype")

_OPENING = re.compile(r"^[ \t]*(?=[\[{])", re.MULTILINE)
_RANGE = re.compile(r"L?(\d{1,9})(?:-L?(\d{1,9}))?")
_ALONE = re.compile(r"\S+")


def json_values(text: str) -> list[Any]:
    """Return the JSON values that fill whole lines, as tools put logs and footers around them."""
    decoder, values, at = json.JSONDecoder(), [], 0
    while opening := _OPENING.search(text, at):
        try:
            value, at = decoder.raw_decode(text, opening.end())
        except json.JSONDecodeError as error:
            # Skipping what was read keeps the pieces of a cut reply from passing as a whole one.
            at = max(error.pos, opening.end() + 1)
            continue
        if not text[at : at + 80].partition("\n")[0].strip():
            values.append(value)
    return values


def select(value: Any, dotted: str) -> list[Any]:
    """Return a list of the one value at a dotted key, or an empty list if there is none."""
    for key in dotted.split("."):
        if not isinstance(value, dict) or key not in value:
            return []
        value = value[key]
    return [value]


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def holds_only_empty_lists(value: Any) -> bool:
    """Empty lists are how JSON says "nothing found", as against something unreadable."""
    lists = list(_lists(value))
    return bool(lists) and not any(lists)


def places_in_json(values: list[Any], paths: CorpusPaths) -> Iterator[Place]:
    """Yield the places in a reply's values, in document order."""
    for value in values:
        # In {"symbol": "a.py::get", "callers": []}, the id only repeats the question.
        is_answer = not (isinstance(value, dict) and holds_only_empty_lists(value))
        yield from _places_in(value, paths, None, is_answer)


def _places_in(value: Any, paths: CorpusPaths, file: str | None, is_item: bool) -> Iterator[Place]:
    """`file` is the one that an enclosing object has named. An item is a member of a list."""
    if isinstance(value, list):
        for item in value:
            yield from _places_in(item, paths, file, True)
    elif isinstance(value, dict):
        yield from _places_in_object(value, paths, file, is_item)
    elif isinstance(value, str):
        if place := place_in_value(value, paths):
            yield place
        elif _ALONE.fullmatch(value):
            yield from places_in_prose(value, paths)


def _places_in_object(
    value: dict[str, Any], paths: CorpusPaths, file: str | None, is_item: bool
) -> list[Place]:
    fields = _fields(value)
    own = _located(fields, paths) or _outside(fields, paths)
    named = _named(fields, paths, is_item and not (own or file))
    if own and named and named.path == own.path:
        own = replace(own, symbol=named.symbol, is_id=named.is_id)
    start, end = _lines(fields)
    if own and own.start_line is not None:
        return [_described(own, fields)]
    file = own.path if own else file
    if file and start is not None:
        place = own or (named if named and named.path == file else Place(file))
        return [_described(replace(place, start_line=start, end_line=end), fields)]
    inner: list[Place] = []
    for key, item in value.items():
        if isinstance(item, dict | list):
            places = list(_places_in(item, paths, paths.find(key) or file, False))
            inner += places or filter(None, [place_in_value(key, paths)])
    if inner:
        return inner
    if own:
        place = _described(own, fields)
        # Without a line or a name, a path outside the corpus may be a log or a database.
        return [place] if place.symbol or paths.find(place.path) else []
    if named and (is_item or start is not None):
        lines = {} if start is None else {"start_line": start, "end_line": end}
        return [_described(replace(named, **lines), fields)]
    return []


def _named(fields: dict[str, Any], paths: CorpusPaths, under_any_key: bool) -> Place | None:
    """Find a value such as `a.py::get`: under a key for ids, or else the only one that there is."""
    keys = [key for key in fields if key not in _ECHOES] if under_any_key else _ID
    places = {
        key: place
        for key in keys
        if isinstance(text := fields.get(key), str) and (place := place_in_value(text, paths))
    }
    only = next(iter(places.values())) if len(set(places.values())) == 1 else None
    return next((places[key] for key in _ID if key in places), only)


def _outside(fields: dict[str, Any], paths: CorpusPaths) -> Place | None:
    for key in (*_PATH, "location"):
        item = fields.get(key)
        if isinstance(item, str):
            if place := place_in_value(item, paths):
                return place
            if (path := paths.find_anywhere(item)) and key != "location":
                return Place(path)
        elif isinstance(item, dict) and (place := _outside(_fields(item), paths)):
            return place
    return None


def _located(fields: dict[str, Any], paths: CorpusPaths) -> Place | None:
    for key in (*_PATH, "location"):
        item = fields.get(key)
        if isinstance(item, str):
            if path := paths.find(item):
                return Place(path)
            place = place_in_value(item, paths) or next(places_in_prose(item, paths), None)
            if place and paths.find(place.path):
                return place
        elif isinstance(item, dict) and (place := _located(_fields(item), paths)):
            return place
    return None


def _lines(fields: dict[str, Any]) -> tuple[int | None, int | None]:
    if (start := _line(fields, _START)) is not None:
        return start, _line(fields, _END)
    for key in _SPAN:
        match fields.get(key):
            case dict(inner):
                if (found := _lines(_fields(inner)))[0] is not None:
                    return found
            case [int(first), int(last)]:
                return first, last
            case str(text) if span := _RANGE.fullmatch(text):
                return int(span[1]), int(span[2]) if span[2] else None
    return None, None


def _line(fields: dict[str, Any], keys: tuple[str, ...]) -> int | None:
    for key in keys:
        item = fields.get(key)
        item = item.get("line") if isinstance(item, dict) else item
        if type(item) is int or (isinstance(item, str) and item.isdecimal()):
            return int(item)
    return None


def _described(place: Place, fields: dict[str, Any]) -> Place:
    symbol, owner = place.symbol or _text(fields, _NAME), _text(fields, _OWNER)
    if qualified := _text(fields, _QUALIFIED):
        # Without its file, and the index that tells overloads apart.
        inside = re.sub(r"\[\d+]", "", qualified.rpartition(place.path)[2]).lstrip(":/#")
        if inside:
            inside = place.symbol if place.symbol and place.path in qualified else inside
            symbol, owner = inside, split_symbol(inside)[0] or ""
    score = fields.get("score")
    finite = isinstance(score, int | float) and math.isfinite(score)
    kind = _text(fields, _KIND)
    return replace(place, symbol=symbol, owner=owner, kind=kind, score=score if finite else None)


def _text(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((item for key in keys if isinstance(item := fields.get(key), str) and item), None)


def _lists(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _lists(item)


def _fields(value: dict[str, Any]) -> dict[str, Any]:
    return {_plain(key): item for key, item in value.items()}


@lru_cache(maxsize=1024)
def _plain(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()
