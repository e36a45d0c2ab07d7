"""OLD NAMES."""

from evaluator.scoring.results import Repeats, Score
from evaluator.statistics.intervals import Estimate

__all__ = ["Estimate", "Repeats", "Score"]
