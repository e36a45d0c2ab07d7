"""What the builders of subclasses, importers, returns, read and routes have in common."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from groundtruth.builders.question import Label, Question, first_of, pointing_at, within_limits
from groundtruth.dataset.tables import LabelName
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition


def targets(parsed: ParsedCorpus, *kinds: str) -> list[Definition]:
    """The definitions that a request can point at: with one row in symbols, and no dunder."""
    rows = Counter((d.path, d.qualname) for d in parsed.definitions)
    return [
        d
        for d in parsed.definitions
        if d.kind in kinds
        and rows[d.path, d.qualname] == 1
        and d.has_body
        and d.name not in parsed.doubtful
        and d.name not in parsed.language.constructors
        and not (d.name.startswith("__") and d.name.endswith("__"))
    ]


def ask_about(
    parsed: ParsedCorpus, target: Definition, stratum: str, gold: list[Label]
) -> Question:
    """A question that points at a `def` line. Of a symbol's labels, the first holds."""
    return pointing_at(parsed, target, stratum, first_labels(gold))


def first_labels(gold: list[Label]) -> list[Label]:
    first = {label.symbol_id: label for label in reversed(gold)}
    return sorted(first.values())


def answers(definitions: Iterable[Definition], why: str) -> list[Label]:
    """One answer for each symbol."""
    symbols = sorted({(d.symbol_id, d.path) for d in definitions})
    return [Label(*symbol, "right", number, why) for number, symbol in enumerate(symbols, 1)]


def labels(definitions: Iterable[Definition], label: LabelName, why: str) -> list[Label]:
    return [Label(d.symbol_id, d.path, label, None, why) for d in definitions]


def by_stratum(questions: Iterable[Question], rng: SeededRandom) -> dict[str, list[Question]]:
    """Each stratum's questions, in seeded order."""
    pools: dict[str, list[Question]] = {}
    for question in sorted(rng.shuffled(questions, _request), key=attrgetter("stratum")):
        pools.setdefault(question.stratum, []).append(question)
    return pools


def draw(pools: Iterable[list[Question]], ceiling: int, rng: SeededRandom) -> list[Question]:
    """One question from each pool in turn, so that rare kinds are asked as often as they can be."""
    drawn = first_of(in_turn(pools), ceiling)
    shuffled = rng.branch("order").shuffled(drawn, _request)
    return within_limits(shuffled)


def _request(question: Question) -> str:
    return f"{question.aimed_at} {question.line} {question.name}"
