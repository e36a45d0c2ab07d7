"""How much evidence the classes of failure ask for."""

from evaluator.matching.database import read_steps

EXPLAIN = read_steps(__file__, "explain.sql")

FEWEST_NEEDS = 3
"""The queries that must need a file, before its absence from a run says that it is not indexed."""

_FEWEST_SYSTEMS = 3


def is_majority(agreeing: int, voters: int) -> bool:
    return voters >= _FEWEST_SYSTEMS and 2 * agreeing > voters
