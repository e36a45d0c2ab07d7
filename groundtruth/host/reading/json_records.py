"""This module reads JSON Lines, a JSON array, or indented objects that follow one another."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source

_BETWEEN_VALUES = re.compile(r"[\s\ufeff,]*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen = set()
        twice = next(key for key, _ in pairs if key in seen or seen.add(key))
        raise Fault(f"the key {quoted(twice)} is there twice. Keep one.")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def json_lines(
    source: Source, shortcut: Callable[[str], Any] = lambda line: None
) -> Iterator[tuple[int, Any]]:
    """Yield each line's value. A line for which `shortcut` gives one is not decoded."""
    for number, line in enumerate(source.lines(), 1):
        if line := line.strip():
            try:
                yield number, shortcut(line) or _DECODER.decode(line)
            except (ValueError, RecursionError, Fault) as error:
                source.report(number, _cause(error))


def json_document(
    source: Source, decoder: json.JSONDecoder = _DECODER
) -> Iterator[tuple[int, Any]]:
    """Yield the values of an array, or values that follow one another, each with its first line."""
    if sum(map(len, source.blocks())) > (limit := source.max_line_bytes):
        raise source.refuse(
            None, f"the limit for JSON is {limit >> 20} MiB. Write JSON Lines instead."
        )
    text = "\n".join(source.lines()).rstrip()
    line, counted = 1, 0

    def next_value(at: int) -> int:
        gap = _BETWEEN_VALUES.match(text, at)
        return gap.end() if gap else at

    at = next_value(0)
    in_array = text.startswith("[", at)
    at = next_value(at + in_array)
    try:
        while not (text.startswith("]", at) if in_array else at == len(text)):
            line, counted = line + text.count("\n", counted, at), at
            value, at = decoder.raw_decode(text, at)
            yield line, value
            at = next_value(at)
        if in_array and at + 1 < len(text):
            raise json.JSONDecodeError("Extra data", text, next_value(at + 1))
    except (ValueError, RecursionError, Fault) as error:
        raise source.refuse(getattr(error, "lineno", line), _cause(error)) from error


def _cause(error: Exception) -> str:
    if isinstance(error, Fault):
        return str(error)
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON is nested too deeply, or has an endless number. Write flat values."
    rest = error.doc[error.pos :]
    if rest.startswith(("```", "#", "//")):
        return "JSON has no comments or code fences. Remove this one."
    if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]{0,5}", rest):
        return "the JSON is cut short. Finish the run, or remove the unfinished line."
    return (
        f"not valid JSON at column {error.colno} ({error.msg.lower().removesuffix(' at')}). "
        "Write each record with a JSON library, such as json.dumps."
    )
