"""OLD NAMES."""

from typing import Any

from evaluator.matching.loading import LoadedRuns as Stage
from evaluator.matching.loading import load_runs

__all__ = ["Stage", "stage_runs"]


def stage_runs(database: Any, *given: Any) -> Any:
    return load_runs(*given)
