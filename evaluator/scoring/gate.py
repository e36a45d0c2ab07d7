"""This module says what got worse between a baseline and a later run, for a check in CI."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evaluator.matching.outcomes import Flags, Graded, GradedRun
from evaluator.measures import Measure, parse_measure
from evaluator.reading.fields import OK, STATUSES
from evaluator.scoring.figures import figure
from groundtruth.host.console import query_count

_MOST_LISTED = 50


@dataclass(frozen=True)
class Change:
    """A change is one measure of one dataset, for the baseline `a` and a later run `b`."""

    dataset: str
    measure: str
    a: str
    b: str
    value_a: float
    value_b: float | None

    @property
    def is_relative(self) -> bool:
        """A cost has no natural scale, so its change is taken as a share of the old value."""
        return parse_measure(self.measure).definition.unit != "share"

    @property
    def drop(self) -> float:
        """Say by how much it got worse. A figure that is no longer known has dropped past all."""
        if self.value_b is None:
            return math.inf
        if self.value_a == self.value_b:
            return 0
        sign = -1 if parse_measure(self.measure).definition.lower_is_better else 1
        gap = sign * (self.value_a - self.value_b)
        if self.is_relative and math.isfinite(gap):
            gap = gap / self.value_a if self.value_a else math.copysign(math.inf, gap)
        return round(gap, 12)

    @property
    def sentence(self) -> str:
        old, new = (figure(self.measure, value) for value in (self.value_a, self.value_b))
        if self.value_b is None:
            return f"{self.measure} is {old} for {self.a}, but {self.b} does not state it."
        amount = format(self.drop, ".1%" if self.is_relative else ".3f")
        by = f", worse by {amount}" if math.isfinite(self.drop) else ""
        return f"{self.measure} went from {old} ({self.a}) to {new} ({self.b}){by}."


@dataclass(frozen=True)
class Flip:
    """A flip is a query on which a later run scores otherwise than the baseline."""

    query_id: str
    value_a: float
    value_b: float
    status: str
    """This is the later run's."""


@dataclass(frozen=True)
class Flips:
    """These are the queries that changed on one dataset, by its first measure of quality."""

    dataset: str
    measure: str
    b: str
    lost: list[Flip]
    won: list[Flip]
    new_errors: dict[str, list[str]]
    """By status, these are the queries that the baseline answered and the later run did not."""

    def lines(self) -> Iterator[str]:
        for flips, way in ((self.lost, "worse"), (self.won, "better")):
            if flips:
                count = query_count(len(flips))
                yield f"{self.b} on {self.dataset}: {self.measure} is {way} on {count}:"
            for flip in flips[:_MOST_LISTED]:
                old, new = (figure(self.measure, v) for v in (flip.value_a, flip.value_b))
                status = "" if flip.status == "ok" else f" ({flip.status})"
                yield f"  {flip.query_id}  {old} to {new}{status}"
            if more := len(flips[_MOST_LISTED:]):
                yield f"  and {more:,} more, which `evaluator score --by query` lists"

    def warnings(self) -> Iterator[str]:
        for status, ids in self.new_errors.items():
            yield (
                f"{self.b} on {self.dataset}: new errors. The status went from ok to {status} on "
                f"{query_count(len(ids))}, such as {ids[0]}."
            )


def flips_of(graded: Graded, a: GradedRun, b: GradedRun, measure: Measure, counted: Flags) -> Flips:
    old, new = (measure.sample(entry.first).of_each_query() for entry in (a, b))
    sign = -1 if measure.definition.lower_is_better else 1
    gains = np.where(counted, np.nan_to_num(np.round(sign * (new - old), 12)), 0)
    ids, status = graded.queries.ids, b.first.status

    def listed(chosen: Flags) -> list[Flip]:
        largest_first = sorted(np.flatnonzero(chosen), key=lambda at: -abs(gains[at]))
        return [
            Flip(ids[at], float(old[at]), float(new[at]), STATUSES[status[at]])
            for at in largest_first
        ]

    errors: dict[str, list[str]] = {}
    for at in np.flatnonzero(counted & (a.first.status == OK) & (status != OK)):
        errors.setdefault(STATUSES[status[at]], []).append(ids[at])
    return Flips(
        graded.name, measure.name, b.run.label, listed(gains < 0), listed(gains > 0), errors
    )
