"""The boards of the bundled runs, as the site makes them."""

from evaluator.board import board_of
from evaluator.database import open_database
from evaluator.matching import grade_runs
from evaluator.runs import bundled_runs


def boards():
    with open_database() as database:
        everything = grade_runs(database, bundled_runs())
        return [board_of(g, g.dataset) for g in everything if g.dataset.manifest.ranked]
