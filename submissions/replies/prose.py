"""This module finds places in prose, Markdown and grep-like listings."""

import re
from collections.abc import Iterator
from dataclasses import replace

from submissions.replies.places import CorpusPaths, Place

_LONGEST_PATH = 1000
_MODULE = "::<module>"
_WORD = re.compile(r"""(?:file://)?[^\s:"'`*()\[\]<>,;|#=]+""")
_LINES = re.compile(
    r"""[`*"'\])]*(?::L?|\#L|[\s,:(\[]{1,4}(?:at\s|on\s)?(?:[Ll]ines?[\s:]{1,2}|L))
        (\d{1,9})\b(?:\s?(?:-|\u2013|\.\.|to)\s?L?(\d{1,9})\b)?""",
    re.VERBOSE,
)
_NUMBERED = re.compile(r"[\s>*-]*(?:[Ll]ines?\s|L)?(\d{1,9})(?:-L?(\d{1,9}))?\s?[:|\t\u2502\u2192]")
_GENERICS = r"<(?:[^<>\n]|<[^<>\n]*>)*>"
_NAME = rf"(?:\#?(?!\d)[\w$]+(?:{_GENERICS})?|\[Symbol\.\w+]|<locals>)"
_SYMBOL = re.compile(rf"(::|\#|:)({_NAME}(?:(?:::|[./\#]){_NAME})*)(?:\(\))?")
_AFTER_SYMBOL = re.compile(r"""[.:]?\s*$|[`*"')\],;]|\s+(?:[(\[|\u2013\u2014-]|\s)|\t""")
"""After one colon comes a name only if this follows it: grep puts a line of code there."""
_BULLET = re.compile(r"""(?:[\s>*`"'\[\u2022-]|\d+[.)]\s)*""")


def places_in_prose(text: str, paths: CorpusPaths) -> Iterator[Place]:
    """Read `a.py:12`, `a.py (line 12)`, `a.py::Client.get`, or a path above numbered lines."""
    heading, last = None, None
    for line in text.splitlines():
        if heading and (numbered := _NUMBERED.match(line)):
            # Lines that run on are one excerpt, and point where it begins.
            if int(numbered[1]) - 1 != last:
                yield replace(heading, start_line=int(numbered[1]), end_line=_number(numbered[2]))
            last = int(numbered[1])
            continue
        for place in _places_in_line(line, paths):
            if heading and last is None:
                yield heading
            heading, last = None, None
            if place.start_line is None:
                heading = place
            else:
                yield place
    if heading and last is None:
        yield heading


def place_in_value(text: str, paths: CorpusPaths) -> Place | None:
    """Read a JSON string that is a path with its lines or its symbol, and nothing more."""
    for end in re.finditer(r"(?<=\w)(?=[:#,]| [(\[Lla])", text[:_LONGEST_PATH]):
        if path := paths.find_anywhere(text[: end.start()]):
            place, read = _place_at(path, text, end.start())
            is_whole = read > end.start() and re.fullmatch(r"(:\d+)?[)\]]?", text[read:])
            # Words before a path would otherwise pass for the name of a file outside the corpus.
            is_file = paths.find(path) or (paths.is_like_corpus(path) and " " not in path)
            return place if is_whole and is_file else None
    return None


def places_by_pattern(text: str, pattern: str, paths: CorpusPaths) -> Iterator[Place]:
    for match in re.finditer(pattern, text, re.MULTILINE):
        found = match.groupdict().get
        find = paths.find_anywhere if found("line") or found("symbol") else paths.find
        if path := find(found("path") or ""):
            lines = _number(found("line")), _number(found("end_line"))
            symbol, is_id = found("symbol"), bool(found("symbol") and not found("line"))
            yield Place(path, *lines, symbol, found("owner"), kind=found("kind"), is_id=is_id)


def paths_named(text: str, paths: CorpusPaths) -> Iterator[str]:
    """Yield the corpus files that a reply of any form mentions."""
    quoted = (paths.find(string) for string in re.findall(r'"([^"\n]+)"', text))
    yield from filter(None, quoted)
    yield from (path for line in text.splitlines() for path, _ in _paths_in(line, paths))


def _places_in_line(line: str, paths: CorpusPaths) -> Iterator[Place]:
    # Any text may mention a file, so one outside the corpus is a hit only where it opens a line.
    bullet = _BULLET.match(line)
    word = _WORD.match(line, bullet.end() if bullet else 0)
    inside = list(_paths_in(line, paths))
    if word and not inside and (path := paths.find_anywhere(word[0])):
        place, read = _place_at(path, line, word.end())
        if paths.is_like_corpus(path) and read > word.end():
            yield place
    for path, end in inside:
        yield _place_at(path, line, end)[0]


def _place_at(path: str, line: str, end: int) -> tuple[Place, int]:
    """Read the symbol and the lines that follow a path. Also return where they end."""
    place = Place(path)
    if line.startswith(_MODULE, end):
        end += len(_MODULE)
    elif not _LINES.match(line, end) and (named := _SYMBOL.match(line, end)):
        after = named.end()
        if named[1] != ":" or _AFTER_SYMBOL.match(line, after) or _LINES.match(line, after):
            names = re.sub(rf"\.<locals>|{_GENERICS}", "", named[2])
            symbol = re.sub(r"::|/|(?<=[\w$])#", ".", names)
            place, end = Place(path, symbol=symbol, is_id=True), after
    if lines := _LINES.match(line, end):
        return replace(place, start_line=int(lines[1]), end_line=_number(lines[2])), lines.end()
    return place, end


def _paths_in(line: str, paths: CorpusPaths) -> Iterator[tuple[str, int]]:
    # Only a path that opens its line, as in grep's output, can be known to hold spaces.
    first = line.partition(":")[0]
    if path := paths.find(first.strip()):
        yield path, len(first)
        return
    for word in _WORD.finditer(line):
        if "." in word[0] and (path := paths.find(word[0].rstrip("."))):
            yield path, word.end()


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
