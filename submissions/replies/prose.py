"""This module finds places in prose, Markdown and grep-like listings."""

import re
from collections.abc import Iterator

from submissions.replies.places import CorpusPaths, Place

_WORD = re.compile(r"""(?:file://)?[^\s:"'`*()\[\]<>,;|#=]+""")
_LINES = re.compile(
    r"""[`*"'\])]*(?::L?|\#L|[\s,:(\[]{1,4}(?:at\s|on\s)?(?:[Ll]ines?[\s:]{1,2}|L))
        (\d{1,9})\b(?:\s?(?:-|\u2013|\.\.|to)\s?L?(\d{1,9})\b)?""",
    re.VERBOSE,
)
_NUMBERED = re.compile(r"[\s>*-]*(?:[Ll]ines?\s|L)?(\d{1,9})(?:-L?(\d{1,9}))?\s?[:|\t\u2502\u2192]")


def places_in_prose(text: str, paths: CorpusPaths) -> Iterator[Place]:
    """Read `a.py:12`, `a.py#L12-L20`, `a.py (line 12)`, or a path above numbered lines."""
    heading, last = None, None
    for line in text.splitlines():
        if heading and (numbered := _NUMBERED.match(line)):
            # Lines that run on are one excerpt, and point where it begins.
            if int(numbered[1]) - 1 != last:
                yield Place(heading, int(numbered[1]), _number(numbered[2]))
            last = int(numbered[1])
            continue
        for path, end in _paths_in(line, paths):
            if heading and last is None:
                yield Place(heading)
            heading, last = None, None
            if lines := _LINES.match(line, end):
                yield Place(path, int(lines[1]), _number(lines[2]))
            else:
                heading = path
    if heading and last is None:
        yield Place(heading)


def places_by_pattern(text: str, pattern: str, paths: CorpusPaths) -> Iterator[Place]:
    for match in re.finditer(pattern, text, re.MULTILINE):
        found = match.groupdict().get
        if path := paths.find(found("path") or ""):
            lines = _number(found("line")), _number(found("end_line"))
            yield Place(path, *lines, found("symbol"), found("owner"), kind=found("kind"))


def paths_named(text: str, paths: CorpusPaths) -> Iterator[str]:
    """Yield the corpus files that a reply of any form mentions."""
    quoted = (paths.find(string) for string in re.findall(r'"([^"\n]+)"', text))
    yield from filter(None, quoted)
    yield from (path for line in text.splitlines() for path, _ in _paths_in(line, paths))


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
