"""This module works out which lines a reply really shows, whatever it claims to show."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from submissions.formats.system import Hit

_LAYOUT = re.compile(r"[\s\ufeff\ufe0f\U0001f000-\U0001faff]+")
"""White space, and emoji, which some tools drop."""
_MARGIN = re.compile(r"^[ \t>.]*(?:\S+\.\w+[:-])?L?\d+ ?[:|\u2502\u2192-]?", re.MULTILINE)
_TRAILER = re.compile(r"[,;]?(\s+(#|//).*)?$")
_SHORTEST_ALONE = 6
"""A shorter line, such as `pass`, is found only beside a longer one."""
_COINCIDENCE = 40
"""After the longest excerpt, a shorter one than this is a coincidence, such as a quoted name."""
_USED = "\0"


class Line(NamedTuple):
    """A line of the corpus. Its `text` has no white space, and `written` is the original."""

    number: int
    text: str
    written: str

    def opening_in(self, reply: str, end: int) -> int:
        """Return how much of the line stands just before `end`, if that is half or more."""
        sizes = range(len(self.text), max(_SHORTEST_ALONE, (len(self.text) + 1) // 2) - 1, -1)
        return next((size for size in sizes if reply.endswith(self.text[-size:], 0, end)), 0)

    @property
    def code(self) -> str:
        """The line without a last separator or a comment, unless that is all there is."""
        return _LAYOUT.sub("", _TRAILER.sub("", self.written.strip(), count=1)) or self.text


@dataclass(frozen=True)
class Excerpt:
    """An excerpt is consecutive lines of a file, with where they stand in the reply."""

    path: str
    first: int
    last: int
    start: int
    text: str


def shown_lines(reply: str, files: Mapping[str, str], asked: Hit | None = None) -> list[Hit]:
    """Return the lines that a reply shows, longest excerpt first. No text counts twice.

    Where identical code stands in several places, the one nearest to `asked` is meant.
    """
    # Code can begin with a number too, so the reply is read both with a margin and without.
    readings = dict.fromkeys([reply, _MARGIN.sub("", reply)])
    lines = {path: _lines(source) for path, source in files.items()}
    found = [_best_excerpts(_LAYOUT.sub("", text), lines, asked) for text in readings]
    best = max(found, key=lambda excerpts: sum(len(s.text) ** 2 for s in excerpts))
    return list(dict.fromkeys(Hit(s.path, s.first, s.last) for s in best))


def _best_excerpts(text: str, lines: Mapping[str, list[Line]], asked: Hit | None) -> list[Excerpt]:
    excerpts = [s for path in lines for s in _excerpts(text, path, lines[path])]
    excerpts = excerpts or [s for path in lines for s in _fragments(text, path, lines[path])]

    def precedence(excerpt: Excerpt) -> tuple[int, bool, int]:
        if asked is None:
            return -len(excerpt.text), False, 0
        distance = abs(excerpt.first - (asked.start_line or 0))
        return -len(excerpt.text), excerpt.path != asked.path, distance

    credited: list[Excerpt] = []
    for excerpt in sorted(excerpts, key=precedence):
        # A signature that a reply quotes a second time must not pass for that of a twin.
        is_coincidence = any(
            len(excerpt.text) < _COINCIDENCE or excerpt.text in c.text for c in credited
        )
        if not is_coincidence and text.startswith(excerpt.text, excerpt.start):
            end = excerpt.start + len(excerpt.text)
            text = text[: excerpt.start] + _USED * len(excerpt.text) + text[end:]
            credited.append(excerpt)
    return credited


def _lines(source: str) -> list[Line]:
    numbered = enumerate(source.split("\n"), 1)
    return [Line(n, text, line) for n, line in numbered if (text := _LAYOUT.sub("", line))]


def _excerpts(text: str, path: str, lines: list[Line]) -> Iterator[Excerpt]:
    seen: set[tuple[int, int]] = set()
    for seed, line in enumerate(lines):
        found = text.find(line.text) if len(line.text) >= _SHORTEST_ALONE else -1
        while found >= 0:
            if (seed, found) not in seen:
                first, start = seed, found
                while first and text.endswith(lines[first - 1].text, 0, start):
                    first -= 1
                    start -= len(lines[first].text)
                after, end = seed, found
                while after < len(lines) and text.startswith(lines[after].text, end):
                    seen.add((after, end))
                    end += len(lines[after].text)
                    after += 1
                # A syntax tree's node starts after `export`, and ends before `;` or a comment.
                if first and (size := lines[first - 1].opening_in(text, start)):
                    first, start = first - 1, start - size
                if after < len(lines) and text.startswith(code := lines[after].code, end):
                    after, end = after + 1, end + len(code)
                numbers = lines[first].number, lines[after - 1].number
                yield Excerpt(path, *numbers, start, text[start:end])
            found = text.find(line.text, found + 1)


def _fragments(text: str, path: str, lines: list[Line]) -> Iterator[Excerpt]:
    """A definition of a line or two may hold no whole line. Then it must be all of the reply."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if len(text) >= max(_SHORTEST_ALONE, len(line.text) / 2) and text in line.text:
            yield Excerpt(path, line.number, line.number, 0, text)
        elif following and text.endswith(following.code):
            cut = len(text) - len(following.code)
            if 0 < cut == line.opening_in(text, cut):
                yield Excerpt(path, line.number, following.number, 0, text)
