"""The evaluator scores predictions against the gold, and compares and explains the results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evaluator.scoring.comparison import Comparison, Comparisons, compare
    from evaluator.scoring.results import Score, Scores
    from evaluator.scoring.scores import score
    from evaluator.statistics.intervals import Estimate

__all__ = ["Comparison", "Comparisons", "Estimate", "Score", "Scores", "compare", "score"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `evaluator --help` does not wait for DuckDB and NumPy.
    if name in __all__:
        for module in ("scoring.results", "scoring.scores", "scoring.comparison"):
            if found := getattr(import_module(f"evaluator.{module}"), name, None):
                return found
    raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
