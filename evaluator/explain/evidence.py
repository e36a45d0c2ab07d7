"""This module holds the SQL that gathers evidence on failures, and how much is enough."""

from collections.abc import Iterator
from typing import Any

from evaluator.matching.database import read_steps
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Graded

EXPLAIN = read_steps(__file__, "explain.sql")

FEWEST_NEEDS = 3
"""A file that a run never returns counts as unindexed only if this many queries need it."""

_FEWEST_SYSTEMS = 3


def is_majority(agreeing: int, voters: int) -> bool:
    return voters >= _FEWEST_SYSTEMS and 2 * agreeing > voters


def rows_of_all(
    step: str, loaded: LoadedRuns, graded: Graded
) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Run a step once for all the runs' first answers, and give each row after its run's label."""
    labels = {loaded.attempts[e.run.label, 1].number: e.run.label for e in graded.entries}
    rows = loaded.database().run(EXPLAIN[step], attempts=list(labels)).fetchall()
    return ((labels[row[0]], row[1:]) for row in rows)
