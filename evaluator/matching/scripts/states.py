"""This module knows a script's code at each state, and which definitions a hit shows there."""

import re
from collections import defaultdict
from collections.abc import Iterable

from evaluator.reading.hits import Hit
from groundtruth.dataset.tables import Symbol

WINDOW_LINES = 50
"""A longer window would hold a definition's old place and its new one alike."""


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

    def shows(self, hit: Hit, place: Symbol, echoes: bool) -> bool:
        """By the rules of any other task, in the file as it was when `place` was recorded.

        `echoes` says that the question gave the definition's name. Then a hit needs lines, and
        one that gives another name is about something else, which has come to stand there.
        """
        path, first, last, symbol, symbol_id = hit
        if path != place.path:
            return False
        if first is None or last is None:
            dotted = "." + (symbol or "").replace("::", ".")
            by_name = bool(symbol) and not echoes and f".{place.qualname}".endswith(dotted)
            return by_name or symbol_id == place.symbol_id
        if echoes and symbol and re.split(r"::|[./#]", symbol)[-1] != place.name:
            return False
        if first == last:
            file = self.file(place.corpus, path, place.state)
            around = (s for s in file if s.start_line <= first <= s.end_line and s.kind != "module")
            return max(around, key=lambda s: s.start_line, default=None) == place
        is_own = place.start_line - 1 <= first <= place.def_line
        if is_own and place.end_line - 1 <= last <= place.slack_line + 1:
            return True
        length = last - first + 1
        shared = min(last, place.end_line) - max(first, place.start_line) + 1
        return length <= WINDOW_LINES and (first <= place.def_line <= last or 2 * shared > length)
