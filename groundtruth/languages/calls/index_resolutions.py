"""This module resolves a corpus's sites with an index of where each symbol occurs.

An index says which symbol stands at a position, but not whether it is called or by whom. The
language's reader says that, and the two are joined on the position of the name.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from groundtruth.errors import InputError
from groundtruth.languages.calls.resolutions import Position, Resolution, Resolutions
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition, Site


class Occurrence(NamedTuple):
    position: Position
    symbol: str
    """Any text that tells one symbol from all others. A local symbol starts with `local `."""
    is_definition: bool


class IndexResolutions(Resolutions):
    def __init__(self, parsed: ParsedCorpus, occurrences: Iterable[Occurrence]) -> None:
        self._symbols_at: dict[Position, set[str]] = defaultdict(set)
        self._defined_at: dict[str, set[Position]] = defaultdict(set)
        for position, symbol, is_definition in occurrences:
            self._symbols_at[position].add(symbol)
            if is_definition:
                self._defined_at[symbol].add(position)
        super().__init__(parsed)

    def is_indexed(self, definition: Definition) -> bool:
        return self.symbols[definition.symbol_id] in self._indexed

    def _resolve(self, sites: list[Site]) -> list[Resolution]:
        parsed = self.parsed
        self._definition_at = {_position(d): self.symbols[d.symbol_id] for d in parsed.definitions}
        self._indexed = {d for symbol in self._defined_at for d in self._meaning(symbol)}
        if parsed.definitions and not self._indexed:
            raise InputError(
                f"{parsed.corpus.folder}: {parsed.language.oracle} knows none of its definitions. "
                "Give the project's top folder."
            )
        return [self._resolution(site) for site in sites]

    def _meaning(self, symbol: str) -> list[Definition]:
        """Return a symbol's definition, unless the index gives that symbol to anything else too."""
        found = {self._definition_at.get(place) for place in self._defined_at[symbol]}
        return list(filter(None, found)) if len(found) == 1 else []

    def _resolution(self, site: Site) -> Resolution:
        if site.owner.is_conditional and _position(site.owner) not in self._symbols_at:
            # In code that is compiled out, an indexer looks names up in the scope outside it.
            return Resolution(site)
        targets, variables, outside = [], [], []
        for symbol in sorted(self._symbols_at.get(Position(site.path, site.line, site.column), [])):
            places = sorted(self._defined_at.get(symbol, []))
            if places and self._definition_at.keys().isdisjoint(places):
                variables += places
            elif places and (meant := self._meaning(symbol)):
                targets += meant
            elif places or symbol.startswith("local "):
                return Resolution(site)
            else:
                outside.append(symbol)
        return Resolution(site, list(dict.fromkeys(targets)), variables, outside)


def _position(definition: Definition) -> Position:
    return Position(definition.path, *definition.name_at)
