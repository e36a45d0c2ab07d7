"""Which methods a call could reach through inheritance. Where in doubt, it includes them."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition


class Families:
    def __init__(
        self,
        parsed: ParsedCorpus,
        symbols: Mapping[str, Definition],
        bases: Mapping[Definition, list[Definition]],
        with_outside_base: set[Definition],
        protocols: set[Definition],
    ) -> None:
        """Any class with the right methods is one of the `protocols`, without saying so."""
        self._by_name = parsed.by_name
        self._symbols = symbols
        self._bases = bases
        self._open = with_outside_base
        self._protocols = protocols
        self.lineage = cache(self._lineage)
        self._heirs: dict[Definition, set[Definition]] = defaultdict(set)
        for cls in (d for d in self._symbols.values() if d.kind in TYPES):
            for ancestor in self.lineage(cls):
                self._heirs[ancestor].add(cls)
        self.overrides = cache(self._overrides)

    def class_of(self, member: Definition) -> Definition | None:
        """The class or interface that it is directly in."""
        parent = member.parent
        return self._symbols[parent.symbol_id] if parent and parent.kind in TYPES else None

    def has_outside_base(self, cls: Definition) -> bool:
        return not self._open.isdisjoint(self.lineage(cls))

    def _lineage(self, cls: Definition) -> list[Definition]:
        """A class and its ancestors."""
        found = [cls]
        for current in found:
            found += [b for b in dict.fromkeys(self._bases.get(current, [])) if b not in found]
        return found

    def _overrides(self, cls: Definition, name: str) -> list[Definition]:
        """What `name` is in any class that shares an heir with `cls`; for a protocol, in any."""
        return [
            member
            for member in self._by_name.get(name, [])
            if (owner := self.class_of(member))
            and (
                not self._protocols.isdisjoint([cls, owner])
                or not self._heirs[cls].isdisjoint(self._heirs[owner])
            )
        ]
