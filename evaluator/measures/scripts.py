"""The measures of script tasks, each a reading of the queries' verdicts."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from evaluator.matching.outcomes import Floats, Outcomes
from evaluator.statistics.intervals import Sample

if TYPE_CHECKING:
    from evaluator.matching.scripts.verdicts import Verdict

Reading = Callable[[Outcomes], Sample]


def correctness(outcomes: Outcomes) -> Sample:
    names = np.array([verdict.name for verdict in outcomes.verdicts])
    right = np.where(names == "failed before", np.nan, names == "right")
    return Sample(right, is_share=True, classes=outcomes.classes)


def rate(name: str) -> Reading:
    return lambda outcomes: Sample(_column(outcomes.verdicts, name), is_share=True)


def stale(outcomes: Outcomes) -> Sample:
    return Sample(1 - _column(outcomes.verdicts, "not_stale"), is_share=True)


def failed_before(outcomes: Outcomes) -> Sample:
    flags = [verdict.name == "failed before" for verdict in outcomes.verdicts]
    return Sample(np.array(flags, np.float64), is_share=True)


def right_within(ms: float) -> Reading:
    def read(outcomes: Outcomes) -> Sample:
        times = _column(outcomes.verdicts, "ms")
        in_time = np.isfinite(times) & (times <= ms)
        return Sample(np.where(np.isnan(times), np.nan, in_time), is_share=True)

    return read


def time_at(quantile: float) -> Reading:
    return lambda outcomes: Sample(_column(outcomes.verdicts, "ms"), quantile=quantile)


def _column(verdicts: Sequence["Verdict"], name: str) -> Floats:
    return np.array([getattr(verdict, name) for verdict in verdicts], np.float64)
