"""This module measures whether a judge agrees with the gold and with itself enough to be fit."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from evaluator.with_model.judge.verdicts import RIGHT, WRONG, JudgedQuery

FEWEST_QUERIES, MOST_QUERIES = 20, 50
MOST_UNREADABLE = 0.1
FLOORS = {
    "kappa_gold": 0.6,
    "kappa_support": 0.6,
    "right_preferred": 0.8,
    "position_consistency": 0.8,
    "kappa_orders": 0.6,
}


@dataclass(frozen=True)
class Agreement:
    queries: int
    verdicts: int
    unreadable: int
    figures: dict[str, float | None]
    """The keys are those of FLOORS. A figure that these verdicts do not define is None."""


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Compute Cohen's kappa, which is undefined where chance alone would give full agreement."""
    size = len(pairs)
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(count * second[label] for label, count in first.items())
    if by_chance == size**2:
        return None
    return (size * sum(a == b for a, b in pairs) - by_chance) / (size**2 - by_chance)


def both_orders(line: JudgedQuery, a: str, b: str) -> list[list[list[int]]] | None:
    """Give the scores of a and b with a shown first, then with b, or None unless both were read."""
    scores = {tuple(rating.shown): rating.scores for rating in line.ratings}
    forward, backward = scores.get((a, b)), scores.get((b, a))
    return [forward, backward[::-1]] if forward and backward else None


def agreement(lines: Sequence[JudgedQuery]) -> Agreement:
    """Measure the agreement in the calibration lines, or in the lines of the runs."""
    verdicts = [verdict for line in lines for verdict in _verdicts(line)]
    labelled = [
        (hit.gold, hit.relevant)
        for line in lines
        for reply in line.replies.values()
        for hit in reply.hits
        if hit.gold is not None and hit.relevant is not None
    ]
    leads = list(_leads(lines))
    known = [line for line in lines if line.calibration]
    supported = [
        (name == RIGHT, 2 * sum(reply.supported) > len(reply.supported))
        for line in known
        for name, reply in line.replies.items()
        if reply.supported
    ]
    preferred = [
        sum(sum(right) - sum(wrong) for right, wrong in orders) > 0
        for line in known
        if (orders := both_orders(line, RIGHT, WRONG))
    ]
    figures = {
        "kappa_gold": kappa(labelled),
        "kappa_support": kappa(supported),
        "right_preferred": _share(preferred),
        "position_consistency": _share([first == second for first, second in leads]),
        # Which of a pair is called a is arbitrary, so each pair counts both ways round.
        "kappa_orders": kappa(leads + [(-first, -second) for first, second in leads]),
    }
    return Agreement(len(lines), len(verdicts), verdicts.count(None), figures)


def faults(calibration: Agreement, runs: Agreement | None = None) -> list[str]:
    """List the reasons why the judge is unfit. A fit judge has none."""
    found = []
    if calibration.queries < FEWEST_QUERIES:
        found.append(f"calibration has {calibration.queries} queries, and needs {FEWEST_QUERIES}")
    for name, floor in FLOORS.items():
        value = calibration.figures[name]
        if value is None or value < floor:
            shown = "undefined" if value is None else f"{value:.3f}"
            found.append(f"{name} is {shown}, and must be at least {floor}")
    for where, counted in {"in calibration": calibration, "on the runs": runs}.items():
        if counted and counted.unreadable > MOST_UNREADABLE * counted.verdicts:
            found.append(
                f"{counted.unreadable} of {counted.verdicts} verdicts {where} are unreadable, "
                f"and at most {MOST_UNREADABLE:.0%} may be"
            )
    return found


def _verdicts(line: JudgedQuery) -> Iterator[object]:
    for reply in line.replies.values():
        if reply.supported != []:
            yield reply.supported
            yield from (hit.relevant for hit in reply.hits)
    yield from (rating.scores for rating in line.ratings)


def _leads(lines: Sequence[JudgedQuery]) -> Iterator[tuple[int, int]]:
    """For each pair in each order, give 1 if a scored higher, -1 if b did, and 0 for a tie."""
    for line in lines:
        for rating in line.ratings:
            pair = rating.shown
            if len(pair) == 2 and pair[0] < pair[1] and (orders := both_orders(line, *pair)):
                first, second = ((sum(a) > sum(b)) - (sum(a) < sum(b)) for a, b in orders)
                yield first, second


def _share(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
