"""What the tasks that ask in the authors' words share: corpora, gold and the check for leaks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from groundtruth.builders.drawing import labels
from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.descriptions import Description, Descriptions, names_target
from groundtruth.corpora.corpus import pins
from groundtruth.corpora.quoting.quotes import reference
from groundtruth.errors import InputError
from groundtruth.host.sampling import in_turn
from groundtruth.languages.python.reader import CONSTRUCTORS
from groundtruth.languages.source import Definition

TWO_PACKAGES = ("httpx-package", "httpcore")
_MOST_ON_OWN_CODE = 100
_FEWEST = 5
"""A board weighs its corpora equally, so one with fewer queries would lend each too much weight."""


def most_queries(ceiling: int, order: Order) -> int:
    """Searches are the slowest queries, and a user waits for them."""
    return min(ceiling, _MOST_ON_OWN_CODE) if order.repo else ceiling


def sources(order: Order) -> list[str]:
    """The user's folder, or the pins of the split."""
    if order.repo:
        return [str(order.repo.folder)]
    return [
        pin.name for pin in pins().values() if (pin.language, pin.split) == ("python", order.split)
    ]


def singles_out(descriptions: Descriptions, description: Description) -> bool:
    """Whether it fits its target alone, without naming it."""
    return not names_target(description) and not descriptions.also_fits(description)


def fits_only(
    descriptions: Descriptions, description: Description, told_apart: list[Definition]
) -> bool:
    """Whether all else that it fits is ruled out by the rest of the query."""
    return set(descriptions.also_fits(description)).issubset(told_apart)


def in_dependency(path: str) -> bool:
    """Whether it is in the second of the two packages. The first has a corpus of its own too."""
    return path.startswith(f"{TWO_PACKAGES[1]}/")


def which_twin(descriptions: Descriptions, target: Definition) -> str:
    return f"The {'async' if descriptions.likeness.is_async(target) else 'sync'} version."


def shuffled(descriptions: Descriptions, order: Order) -> list[Description]:
    rng = order.rng(descriptions.shown.corpus.name)
    return rng.shuffled(descriptions.usable.values(), lambda d: d.target.symbol_id)


def within(descriptions: Descriptions, holders: Iterable[Definition]) -> list[Definition]:
    return [
        d
        for holder in holders
        for d in descriptions.parsed.files[holder.path].definitions
        if d.qualname.startswith(f"{holder.qualname}.")
    ]


def answer(
    descriptions: Descriptions, alternatives: Sequence[Definition], number: int, why: str
) -> list[Label]:
    """One answer. A class's constructors stand for it, and all else inside it is neutral."""
    inside = within(descriptions, alternatives)
    constructors = [d for d in inside if d.name in CONSTRUCTORS and d.parent in alternatives]
    return [
        *(Label(d.symbol_id, d.path, "right", number, why) for d in [*alternatives, *constructors]),
        *labels(inside, "neutral", "defined inside an answer"),
    ]


def with_copies(
    descriptions: Descriptions, target: Definition, number: int, why: str
) -> list[Label]:
    copies = descriptions.likeness.copies(target)
    return [
        *answer(descriptions, [target], number, why),
        *answer(descriptions, copies, number, "an identical copy"),
    ]


def may_fit(descriptions: Descriptions, target: Definition) -> list[Label]:
    """Those that no author's sentence rules out, and that a fair reader could offer."""
    likeness = descriptions.likeness
    return [
        *labels(likeness.twins(target), "neutral", "its sync or async twin"),
        *labels(likeness.namesakes(target), "neutral", "has its name, and may do the same"),
    ]


def ask(stratum: str, frame: str, quoted: Sequence[Description], gold: Iterable[Label]) -> Question:
    """`frame` has a `{}` for each sentence. Of a symbol's labels, a right or earlier one holds."""
    kept: dict[str, Label] = {}
    for label in sorted(gold, key=lambda label: label.label != "right"):
        kept.setdefault(label.symbol_id, label)
    return Question(
        stratum=stratum,
        aimed_at=next(iter(kept.values())).path,
        name=None,
        scope=None,
        labels=list(kept.values()),
        about_tests=False,
        text=frame.format(*(description.sentence for description in quoted)),
        quote=reference(frame, [d.place for d in quoted]) if quoted else None,
    )


def part(descriptions: Descriptions, questions: Iterable[Question], order: Order) -> Part:
    """In an order that hides the strata. Fails if the corpus holds the text of one."""
    # With no definition at all, the build itself says so, and why each file was unreadable.
    if order.repo and descriptions.parsed.definitions and not descriptions.usable:
        raise InputError(
            f"{order.repo.folder}: the {order.task} task asks with docstrings, and none outside "
            "tests opens with a description of five words or more. Give documented code."
        )
    rng = order.rng(descriptions.shown.corpus.name).branch("order")
    ordered = rng.shuffled(questions, lambda q: q.quote or q.text or "")
    descriptions.text.check_absent(question.text or "" for question in ordered)
    return Part(descriptions.shown, ordered)


def spread(
    candidates: Mapping[Descriptions, Sequence[Question]], total: int, order: Order
) -> Iterator[Part]:
    """Up to `total` questions: from each stratum in turn, and in it from each corpus in turn."""
    pools: dict[str, dict[Descriptions, list[Question]]] = defaultdict(lambda: defaultdict(list))
    for descriptions, questions in candidates.items():
        if order.repo or len(questions) >= _FEWEST:
            for question in questions:
                pools[question.stratum][descriptions].append(question)
    strata = (in_turn(pools[stratum].values()) for stratum in sorted(pools))
    drawn = set(map(id, islice(in_turn(strata), most_queries(total, order))))
    for descriptions, questions in candidates.items():
        own = [question for question in questions if id(question) in drawn]
        yield part(descriptions, own, order)
