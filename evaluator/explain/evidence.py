"""This module holds the SQL that gathers evidence on failures, and how much is enough."""

from evaluator.matching.database import read_steps

EXPLAIN = read_steps(__file__, "explain.sql")

FEWEST_NEEDS = 3
"""A file that a run never returns counts as unindexed only if this many queries need it."""

_FEWEST_SYSTEMS = 3


def is_majority(agreeing: int, voters: int) -> bool:
    return voters >= _FEWEST_SYSTEMS and 2 * agreeing > voters
