"""The boards of the bundled runs, as the site makes them."""

from evaluator.matching.grading import grade_runs
from evaluator.reading.runs import bundled_runs
from evaluator.scoring.board import board_of


def boards():
    everything = grade_runs(bundled_runs())
    return [board_of(g, g.dataset) for g in everything if g.dataset.manifest.ranked]
