"""Which lines of the corpus a reply really shows, whatever it says that it shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from submissions.formats.system import Hit

_LAYOUT = re.compile(r"[\s\ufeff\ufe0f\U0001f000-\U0001faff]+")
"""White space, and emoji, which some tools drop."""
_MARGIN = re.compile(r"^[ \t>.]*(?:\S+\.\w+[:-])?L?\d+ ?[:|\u2502\u2192-]?", re.MULTILINE)
_TRAILER = re.compile(r"[,;]?(\s+(#|//).*)?$")
_SEED = 6
"""A shorter line, such as `pass`, is found only beside a longer one."""
_STRAY = 40
"""After the longest stretch, a shorter one than this is a coincidence, such as a quoted name."""
_USED = "\0"


class Line(NamedTuple):
    """Without its white space."""

    number: int
    text: str
    written: str

    def opening_in(self, reply: str, end: int) -> int:
        """How much of it stands just before `end`, if that is its latter half or more."""
        sizes = range(len(self.text), max(_SEED, (len(self.text) + 1) // 2) - 1, -1)
        return next((size for size in sizes if reply.endswith(self.text[-size:], 0, end)), 0)

    @property
    def code(self) -> str:
        """Without a last separator or a comment, unless that is all there is."""
        return _LAYOUT.sub("", _TRAILER.sub("", self.written.strip(), count=1)) or self.text


@dataclass(frozen=True)
class Stretch:
    """Consecutive lines of a file, and where they stand in the reply."""

    path: str
    first: int
    last: int
    start: int
    text: str


def shown_lines(reply: str, files: Mapping[str, str], asked: Hit | None = None) -> list[Hit]:
    """Longest stretch first; each part of the reply is credited once.

    Where identical code stands in several places, the one nearest to `asked` is meant.
    """
    # Code can begin with a number too, so the reply is read both with a margin and without.
    readings = dict.fromkeys([reply, _MARGIN.sub("", reply)])
    lines = {path: _lines(source) for path, source in files.items()}
    found = [_credited(_LAYOUT.sub("", text), lines, asked) for text in readings]
    best = max(found, key=lambda stretches: sum(len(s.text) ** 2 for s in stretches))
    return list(dict.fromkeys(Hit(s.path, s.first, s.last) for s in best))


def _credited(text: str, lines: Mapping[str, list[Line]], asked: Hit | None) -> list[Stretch]:
    stretches = [s for path in lines for s in _stretches(text, path, lines[path])]
    stretches = stretches or [s for path in lines for s in _fragments(text, path, lines[path])]

    def precedence(stretch: Stretch) -> tuple[int, bool, int]:
        if asked is None:
            return -len(stretch.text), False, 0
        distance = abs(stretch.first - (asked.start_line or 0))
        return -len(stretch.text), stretch.path != asked.path, distance

    credited: list[Stretch] = []
    for stretch in sorted(stretches, key=precedence):
        # A signature that a reply quotes a second time must not pass for that of a twin.
        is_stray = any(len(stretch.text) < _STRAY or stretch.text in c.text for c in credited)
        if not is_stray and text.startswith(stretch.text, stretch.start):
            end = stretch.start + len(stretch.text)
            text = text[: stretch.start] + _USED * len(stretch.text) + text[end:]
            credited.append(stretch)
    return credited


def _lines(source: str) -> list[Line]:
    numbered = enumerate(source.split("\n"), 1)
    return [Line(n, text, line) for n, line in numbered if (text := _LAYOUT.sub("", line))]


def _stretches(text: str, path: str, lines: list[Line]) -> Iterator[Stretch]:
    seen: set[tuple[int, int]] = set()
    for seed, line in enumerate(lines):
        found = text.find(line.text) if len(line.text) >= _SEED else -1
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
                yield Stretch(path, *numbers, start, text[start:end])
            found = text.find(line.text, found + 1)


def _fragments(text: str, path: str, lines: list[Line]) -> Iterator[Stretch]:
    """A definition of a line or two may hold no whole line. Then it must be all of the reply."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if len(text) >= max(_SEED, len(line.text) / 2) and text in line.text:
            yield Stretch(path, line.number, line.number, 0, text)
        elif following and text.endswith(following.code):
            cut = len(text) - len(following.code)
            if 0 < cut == line.opening_in(text, cut):
                yield Stretch(path, line.number, following.number, 0, text)
