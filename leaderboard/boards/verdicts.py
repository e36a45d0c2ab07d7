"""This module holds the one rule by which every page says how two systems stand on a board.

A test that finds no difference has not shown that there is none. So a pair is tied only where the
evidence rules out a difference that matters, and is otherwise undecided.
"""

from typing import Literal, NamedTuple

from evaluator.statistics.intervals import Estimate
from evaluator.statistics.significance import PairedTest

Outcome = Literal["ahead", "behind", "tied", "undecided", "unranked"]

TIE_MARGIN = 0.05
"""Two scores that are known to be no further apart than this are tied. For tokens, it is a
share of the lesser figure."""

WORDS: dict[Outcome, str] = {
    "ahead": "really ahead",
    "behind": "really behind",
    "tied": "tied",
    "undecided": "too little evidence",
    "unranked": "not compared, since a run was timed on a busy machine",
}


class Verdict(NamedTuple):
    """A verdict says how one system stands against another."""

    outcome: Outcome
    difference: Estimate
    """The one's score minus the other's, on the queries that they share, unless those are few."""
    p: float
    """The p-value, corrected for all the pairs of the board."""
    in_tokens: bool = False
    """If true, the difference is the tokens that the one saves, and not a difference of scores."""

    @property
    def words(self) -> str:
        return WORDS[self.outcome]


UNRANKED = Verdict("unranked", Estimate(None), 1.0)


def verdict_of(
    test: PairedTest, system: str, score_gap: float, margin: float = TIE_MARGIN
) -> Verdict:
    """Read a test from the side of `system`. `score_gap` is how far apart the two scores are."""
    found = test.difference
    if test.higher:
        outcome = "ahead" if test.higher == system else "behind"
    else:
        # Two scores can leave out different queries, and so differ where the shared queries agree.
        gaps = (found.low, found.high, score_gap)
        is_close = all(gap is not None and round(abs(gap), 9) <= margin for gap in gaps)
        outcome = "tied" if is_close else "undecided"
    return Verdict(outcome, found if system == test.b else _negated(found), test.p_adjusted)


def _negated(estimate: Estimate) -> Estimate:
    ends = (estimate.value, estimate.high, estimate.low)
    return Estimate(*(None if end is None else 0.0 - end for end in ends))
