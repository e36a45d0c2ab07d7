"""This module knows a script's code at each state, and which definitions a hit shows there."""

import json
from collections import defaultdict
from collections.abc import Iterable

from evaluator.matching.database import MATCHING, PIECE_LINES, read_steps
from evaluator.matching.loading import LoadedRuns
from evaluator.reading.hits import HIT_COLUMNS, Hit
from groundtruth.loading import Symbol

STATES = read_steps(__file__, "states.sql")

Pair = tuple[Hit, Symbol]
"""A pair is a hit, and a definition at one state that the hit may show."""


class States:
    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self._files: dict[tuple[str, str], dict[int, list[Symbol]]] = defaultdict(dict)
        for symbol in symbols:
            self._files[symbol.corpus, symbol.path].setdefault(symbol.state, []).append(symbol)

    def file(self, corpus: str, path: str, state: int) -> list[Symbol]:
        """List a file's definitions. It has rows only for the states at which it changed."""
        versions = self._files[corpus, path]
        return versions.get(max((s for s in versions if s <= state), default=0), [])

    def place(self, corpus: str, path: str, symbol_id: str, state: int) -> Symbol:
        return next(s for s in self.file(corpus, path, state) if s.symbol_id == symbol_id)


def pairs_shown(loaded: LoadedRuns, pairs: list[Pair]) -> set[Pair]:
    """Keep the pairs whose hit shows the definition, by the rules of every other task."""
    database = loaded.database()
    file = database.scratch_file()
    with file.open("w", encoding="utf-8", errors="replace") as lines:
        for number, (hit, place) in enumerate(pairs):
            row = {"attempt": 0, "query": number, "corpus": f"{place.corpus}@{place.state}"}
            row |= {name: [value] for name, value in zip(HIT_COLUMNS, hit, strict=True)}
            print(json.dumps(row | {"target": place.symbol_id}, ensure_ascii=False), file=lines)
    symbols = [database.admit(path) for path in loaded.dataset.table_files("symbols")]
    database.run(STATES["symbols"], files=symbols)
    database.run(STATES["gold"], file=str(file))
    database.run(STATES["queries"])
    database.run(MATCHING["macros"])
    database.run(MATCHING["hits"], file=str(file), symbol_echoes_question=False)
    database.run(MATCHING["parts"], piece=PIECE_LINES)
    database.run(MATCHING["shown"])
    matched = database.run(STATES["matched"]).fetchall()
    return {pairs[number] for number, named in matched if named or _is_short(pairs[number][0])}


def _is_short(hit: Hit) -> bool:
    """A longer window would hold a definition's old place and its new one alike."""
    _, first, last, _, _ = hit
    return (last or 0) - (first or 0) < PIECE_LINES
