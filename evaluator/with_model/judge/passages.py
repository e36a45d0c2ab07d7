"""A passage is what the judge reads: the code that a hit points to, or prose without names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from evaluator.matching.database import PIECE_LINES
from groundtruth.corpora.access import open_corpus, source_lines
from groundtruth.loading import Dataset, Symbol

DEPTH = 10
_LONGEST_LINES = 2 * PIECE_LINES
_LONGEST_CODE = 6000
_LONGEST_PROSE = 2000


@dataclass(frozen=True)
class Passage:
    place: str
    text: str
    """The text is empty for a hit with no lines, which takes a rank and is not relevant."""
    gold: bool | None = None
    """This says whether the gold calls it right. It is None for a neutral hit, and for prose."""


class Code:
    """This reads a dataset's corpora, and opens each when it is first needed."""

    def __init__(self, dataset: Dataset) -> None:
        records = {record.name: record for record in dataset.manifest.corpora}
        self._files = cache(lambda corpus: open_corpus(records[corpus]).files)
        self.symbols: dict[str, dict[str, list[Symbol]]] = defaultdict(lambda: defaultdict(list))
        """The symbols are by corpus and then by path."""
        for row in dataset.symbols.to_pylist():
            self.symbols[row["corpus"]][row["path"]].append(Symbol(**row))

    def symbol(self, corpus: str, path: str, symbol_id: str) -> Symbol:
        """Find a definition. Of several with one id, such as overloads, take the longest."""
        rows = (s for s in self.symbols[corpus][path] if s.symbol_id == symbol_id)
        return max(rows, key=lambda s: (s.end_line - s.start_line, s.start_line))

    def definition(self, symbol: Symbol, gold: bool | None) -> Passage:
        return self.span(symbol.corpus, symbol.path, symbol.start_line, symbol.end_line, gold)

    def span(self, corpus: str, path: str, first: int, last: int, gold: bool | None) -> Passage:
        """Quote these lines, under the name of the definition in which they start."""
        around = [s for s in self.symbols[corpus][path] if s.start_line <= first <= s.end_line]
        owner = max(around, key=lambda s: (s.kind != "module", s.start_line))
        last = min(last, first + _LONGEST_LINES - 1, max(s.end_line for s in around))
        place = f"{path}:{first}-{last}"
        heading = place if owner.kind == "module" else f"{place}, in {owner.qualname}"
        lines = source_lines(self._files(corpus)[path])[first - 1 : last]
        return Passage(place, "\n".join([heading, *lines])[:_LONGEST_CODE], gold)


def leading(passages: Iterable[Passage]) -> list[Passage]:
    """Take the first DEPTH passages, without repeats, so that a repeat earns nothing."""
    kept: dict[object, Passage] = {}
    for number, passage in enumerate(passages):
        kept.setdefault(passage.text or number, passage)
        if len(kept) == DEPTH:
            break
    return list(kept.values())


def prose_passages(reply: str) -> list[Passage]:
    return leading(Passage(f"part {n}", text) for n, text in enumerate(_packed(reply), 1))


def _packed(reply: str) -> Iterator[str]:
    """Cut a reply into passages at a paragraph, or failing that at a line or a word."""
    rest = reply.replace("\r\n", "\n").strip()
    while len(rest) > _LONGEST_PROSE:
        cuts = (rest.rfind(gap, _LONGEST_PROSE // 2, _LONGEST_PROSE) for gap in ("\n\n", "\n", " "))
        cut = next((cut for cut in cuts if cut > 0), _LONGEST_PROSE)
        yield rest[:cut].rstrip()
        rest = rest[cut:].lstrip()
    if rest:
        yield rest


def unsigned(reply: str, names: Iterable[str], subject: str) -> str:
    """Remove the systems' names, except one that is also a word of the subject, like `probe`."""
    for name in sorted(names, key=len, reverse=True):
        if words := re.findall(r"[^\W_]+", name):
            pattern = re.compile(rf"(?<![^\W_]){'[-_. ]?'.join(words)}(?![^\W_])", re.IGNORECASE)
            if not pattern.search(subject):
                reply = pattern.sub("[tool]", reply)
    return reply
