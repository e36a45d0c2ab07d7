"""OLD NAMES."""

from evaluator.statistics.significance import PairedTest as Verdict
from evaluator.statistics.significance import corrected, paired_tests

__all__ = ["Verdict", "corrected", "paired_tests"]
