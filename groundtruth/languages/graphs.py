"""This module walks a graph, such as that of classes and their bases."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """Return the starts and all that they lead to, each once, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for current in found:
        new = [other for other in dict.fromkeys(neighbours(current)) if other not in seen]
        seen.update(new)
        found += new
    return found
