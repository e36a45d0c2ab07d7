from groundtruth.builders.with_model.suite_runner import SuiteRunner as Bench
from groundtruth.builders.with_model.suite_runner import open_suite as open_bench

__all__ = ["Bench", "open_bench"]
