"""This module samples by the order of hashes, on which all machines and Python versions agree."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class SeededRandom:
    """A source of draws, each of which depends only on `seed` and on what is drawn for."""

    seed: str

    def branch(self, purpose: str) -> "SeededRandom":
        """Return a source whose draws are independent of this one's."""
        return SeededRandom(f"{self.seed}/{purpose}")

    def shuffled(self, items: Iterable[T], key: Callable[[T], str] = str) -> list[T]:
        return sorted(items, key=lambda item: self._hash(key(item)))

    def pick(self, choices: Sequence[T], key: str) -> T:
        return choices[self._hash(key) % len(choices)]

    def _hash(self, key: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{self.seed}\n{key}".encode()).digest())


def in_turn(pools: Iterable[Iterable[T]]) -> Iterator[T]:
    """Yield the first of each pool, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*pools)) if item is not None)


def take(items: Iterable[T], ceiling: int, rationed: Callable[[T], bool], percent: int) -> list[T]:
    """Return the first `ceiling` items, of which the `rationed` ones are at most `percent`."""
    taken: list[T] = []
    ration = ceiling * percent // 100
    for item in items:
        if rationed(item):
            if ration == 0:
                continue
            ration -= 1
        taken.append(item)
        if len(taken) == ceiling:
            break
    return taken


def trim(items: Sequence[T], kinds: Sequence[Callable[[T], bool]], percent: int) -> list[T]:
    """Drop the last items of each kind, until no kind is more than `percent` of what is left."""
    kept = list(items)
    while excess := [k for k in kinds if 100 * sum(map(k, kept)) > percent * len(kept)]:
        del kept[max(place for place, item in enumerate(kept) if excess[0](item))]
    return kept
