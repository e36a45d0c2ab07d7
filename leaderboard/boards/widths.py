"""This module measures how finely a board tells its systems apart, beside what we aim for."""

from statistics import median
from typing import NamedTuple

from groundtruth.languages import DEFAULT_LANGUAGE, LANGUAGES
from leaderboard.boards.ranking import BoardRow, Ranking

GAP = 0.15
"""Any two systems whose scores are this far apart should be told apart."""
MAIN_TASKS = ("symbol", "definition", "callers", "callees", "impact", "search")
"""Each language declares its own target for these."""
OTHER_TARGET = 0.06
FEWEST_SYSTEMS = 3
"""With fewer systems, the board of any other task has no target."""
NEUTRAL_TASKS, NEUTRAL_TARGET = ("callers", "impact"), 0.2


class Width(NamedTuple):
    half_width: float | None
    """This is the median, over the ranked systems, of half the headline's 95% interval."""
    target: float | None
    far_pairs: int
    """This counts the pairs whose scores are at least GAP apart."""
    told_apart: int
    """This counts those of them whose difference the board's test calls real."""

    @property
    def is_met(self) -> bool:
        """The figure is judged as it is printed."""
        return self.half_width is not None and round(self.half_width, 3) <= (self.target or 1)


def width_of(ranking: Ranking) -> Width:
    estimates = [row.estimate for row in ranking.ranked]
    halves = [(e.high - e.low) / 2 for e in estimates if e.low is not None and e.high is not None]
    target = OTHER_TARGET if len(estimates) >= FEWEST_SYSTEMS else None
    if ranking.dataset.task.name in MAIN_TASKS:
        target = LANGUAGES.get(ranking.language, LANGUAGES[DEFAULT_LANGUAGE]).half_width
    far = [
        test
        for test in ranking.verdicts
        if round(abs(ranking.rows[test.a].score - ranking.rows[test.b].score), 9) >= GAP
    ]
    return Width(
        median(halves) if halves else None,
        target,
        len(far),
        sum(test.real for test in far),
    )


def most_neutral(ranking: Ranking) -> BoardRow | None:
    """Find the run with the most hits that gold cannot judge, where listing every site may pay."""
    if ranking.dataset.task.name not in NEUTRAL_TASKS:
        return None
    rows = [row for row in ranking.rows.values() if row.standing.overall.neutral_share is not None]
    return max(rows, key=lambda row: row.standing.overall.neutral_share or 0, default=None)
