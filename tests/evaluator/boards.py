"""The boards of the bundled runs, as the site makes them."""

from evaluator.matching.database import open_database
from evaluator.matching.grading import grade_runs
from evaluator.reading.runs import bundled_runs
from evaluator.scoring.board import board_of


def boards():
    with open_database() as database:
        everything = grade_runs(database, bundled_runs())
        return [board_of(g, g.dataset) for g in everything if g.dataset.manifest.ranked]
