"""This module finds the methods that a call could reach through inheritance."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from groundtruth.languages.calls.resolutions import Resolutions
from groundtruth.languages.graphs import reachable
from groundtruth.languages.source import TYPES, Definition


class Inheritance:
    """This class knows which types extend which. Where in doubt, it takes them to be related."""

    def __init__(self, resolutions: Resolutions) -> None:
        self._parsed = resolutions.parsed
        self._symbols = resolutions.symbols
        self._bases: dict[Definition, list[Definition]] = defaultdict(list)
        self._with_outside_base: set[Definition] = set()
        self._protocols: set[Definition] = set()
        """The types that any class with the right methods belongs to, without saying so."""
        self._read_bases(resolutions)

        self.ancestors = cache(lambda cls: reachable([cls], self._bases.__getitem__))
        """It gives a class and all its ancestors."""
        self._descendants: dict[Definition, set[Definition]] = defaultdict(set)
        for cls in (d for d in self._symbols.values() if d.kind in TYPES):
            for ancestor in self.ancestors(cls):
                self._descendants[ancestor].add(cls)
        self.overrides = cache(self._overrides)

    def class_of(self, member: Definition) -> Definition | None:
        """Return the class or interface that a member is directly in."""
        parent = member.parent
        return self._symbols[parent.symbol_id] if parent and parent.kind in TYPES else None

    def has_outside_base(self, cls: Definition) -> bool:
        return not self._with_outside_base.isdisjoint(self.ancestors(cls))

    def descendants(self, cls: Definition) -> set[Definition]:
        """Return a class and all that extend it."""
        return self._descendants[cls]

    def _types(self) -> Iterator[tuple[Definition, Definition]]:
        """Yield each definition of a type, with the first definition of the same symbol."""
        return (
            (d, self._symbols[d.symbol_id]) for d in self._parsed.definitions if d.kind in TYPES
        )

    def _read_bases(self, resolutions: Resolutions) -> None:
        """Note each type's bases as the oracle resolves them. Interfaces count as protocols."""
        meant: dict[tuple[Definition, str], list[Definition]] = defaultdict(list)
        for r in resolutions.all:
            if r.site.name in (*r.site.owner.bases, *r.site.owner.interfaces):
                meant[r.site.owner, r.site.name] += r.targets
        for written, cls in self._types():
            if written.kind == "interface":
                self._protocols.add(cls)
            for name in [*written.bases, *written.interfaces]:
                if not (found := meant[written, name or ""]):
                    self._with_outside_base.add(cls)
                self._bases[cls] += found or self._parsed.by_name.get(name or "", [])

    def _overrides(self, cls: Definition, name: str) -> list[Definition]:
        """Return the members of this name in the classes that share a descendant with `cls`.

        A protocol counts as sharing one with every class.
        """
        return [
            member
            for member in self._parsed.by_name.get(name, [])
            if (owner := self.class_of(member))
            and (
                not self._protocols.isdisjoint([cls, owner])
                or not self._descendants[cls].isdisjoint(self._descendants[owner])
            )
        ]
