"""These functions turn definitions into gold labels. `why` is the reason stored with each."""

from collections.abc import Iterable

from groundtruth.builders.question import Label
from groundtruth.languages.source import Definition


def answer(alternatives: Iterable[Definition], why: str, number: int = 1) -> list[Label]:
    """Label the definitions as one answer, which a hit on any of them finds."""
    return [Label(d.symbol_id, d.path, "right", number, why) for d in alternatives]


def answers(definitions: Iterable[Definition], why: str) -> list[Label]:
    """Label each symbol as an answer of its own."""
    symbols = sorted({(d.symbol_id, d.path) for d in definitions})
    return [Label(*symbol, "right", number, why) for number, symbol in enumerate(symbols, 1)]


def neutral(definitions: Iterable[Definition], why: str) -> list[Label]:
    return [Label(d.symbol_id, d.path, "neutral", None, why) for d in definitions]


def decoys(definitions: Iterable[Definition], why: str) -> list[Label]:
    return [Label(d.symbol_id, d.path, "decoy", None, why) for d in definitions]


def first_labels(gold: Iterable[Label]) -> list[Label]:
    """Keep only the first label of each symbol."""
    first: dict[str, Label] = {}
    for label in gold:
        first.setdefault(label.symbol_id, label)
    return list(first.values())
