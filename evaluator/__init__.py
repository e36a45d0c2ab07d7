"""The evaluator scores predictions against the gold, and compares and explains the results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evaluator.scoring.comparison import Comparisons, compare
    from evaluator.scoring.differences import Comparison
    from evaluator.scoring.exporting import to_trec
    from evaluator.scoring.results import Score
    from evaluator.scoring.scores import Scores, score
    from evaluator.statistics.intervals import Estimate

__all__ = [
    "Comparison",
    "Comparisons",
    "Estimate",
    "Score",
    "Scores",
    "compare",
    "score",
    "to_trec",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `evaluator --help` does not wait for DuckDB and NumPy.
    if name in __all__:
        for module in ("scoring.scores", "scoring.exporting", "scoring.comparison"):
            if found := getattr(import_module(f"evaluator.{module}"), name, None):
                return found
    raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
