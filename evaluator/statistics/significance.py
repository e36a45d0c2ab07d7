"""The clustered test says whether two systems differ. Comparisons and ranks both use it."""

import sys
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from evaluator.matching.outcomes import Floats
from evaluator.measures.sample import Sample
from evaluator.statistics.intervals import Estimate, balanced, t_quantile, whole_freedom, wilson
from evaluator.statistics.jackknife import Design, Spread, jackknife

Correction = Literal["holm", "bonferroni"]

ALPHA = 0.05
SMALLEST_P = sys.float_info.min

_PAIRS_AT_ONCE = 256


@dataclass(frozen=True)
class PairedTest:
    """This test says whether `b` really differs from `a`."""

    a: str
    b: str
    difference: Estimate
    """The difference is b minus a."""
    p: float
    p_adjusted: float
    """This p-value is corrected for the other comparisons that were made with it."""

    @property
    def real(self) -> bool:
        return self.p_adjusted < ALPHA

    @property
    def higher(self) -> str | None:
        """Name the system whose score is really the higher, if either's is."""
        if not self.real or self.difference.value is None:
            return None
        return self.b if self.difference.value > 0 else self.a


def paired_tests(design: Design, samples: dict[str, Sample]) -> list[PairedTest]:
    """Test every pair of systems, the earlier as `a`. The p-values are not yet corrected."""
    pairs = list(combinations(samples, 2))
    tests = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        spread = jackknife(
            design,
            np.array(
                [np.subtract(*paired_values(design, samples[b], samples[a])) for a, b in some]
            ),
        )
        if samples[some[0][0]].classes is not None:
            # Balancing spreads a difference over every cluster, which is no more evidence of it.
            plain = np.array([samples[b].values - samples[a].values for a, b in some])
            spread = replace(spread, nonzero_clusters=jackknife(design, plain).nonzero_clusters)
        for row, (a, b) in enumerate(some):
            difference, p = _test(spread, row, samples[a].is_share)
            tests.append(PairedTest(a, b, difference, p, p))
    return tests


def paired_values(design: Design, a: Sample, b: Sample) -> tuple[Floats, Floats]:
    """Classes are balanced over the queries on which both systems have a value."""
    if a.classes is None:
        return a.values, b.values
    lacking = np.isnan(a.values + b.values)
    first, second = (replace(s, values=np.where(lacking, np.nan, s.values)) for s in (a, b))
    return balanced(design, first), balanced(design, second)


def corrected(tests: list[PairedTest], correction: Correction = "holm") -> list[PairedTest]:
    adjusted = adjusted_p(np.array([test.p for test in tests]), correction)
    return [replace(v, p_adjusted=float(p)) for v, p in zip(tests, adjusted, strict=True)]


def adjusted_p(p: Floats, correction: Correction) -> Floats:
    if correction == "bonferroni":
        return np.minimum(p * len(p), 1)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def rank_ranges(scores: dict[str, float], tests: list[PairedTest]) -> dict[str, tuple[int, int]]:
    """A system ranks below all that are really better, and above all that are really worse.

    An erratic score can escape every test. So a range also starts no earlier than that of any
    score as high, and ends no later than that of any score as low.
    """
    best, worst = dict.fromkeys(scores, 1), dict.fromkeys(scores, len(scores))
    for test in tests:
        if winner := test.higher:
            loser = test.a if winner == test.b else test.b
            # Scores that leave out different queries may lie the other way round from their test.
            if scores[winner] > scores[loser]:
                worst[winner] -= 1
                best[loser] += 1
    return {
        system: (
            max(best[other] for other in scores if scores[other] >= score),
            min(worst[other] for other in scores if scores[other] <= score),
        )
        for system, score in scores.items()
    }


def all_one_way(differences: int | np.integer) -> float:
    """Give the chance that so many differences between equal systems all have one sign."""
    return min(max(2.0 ** (1 - int(differences)), SMALLEST_P), 1.0)


def _test(spread: Spread, row: int, is_share: bool) -> tuple[Estimate, float]:
    from scipy.special import stdtr

    if np.isnan(spread.mean[row]):
        return Estimate(None), 1.0
    mean, error = float(spread.mean[row]), float(spread.error[row])
    # With few clusters that differ, Student's t can claim more than any such data can show.
    least_p = all_one_way(int(spread.nonzero_clusters[row]))
    if error:
        freedom = whole_freedom(spread.freedom[row])
        half = t_quantile(freedom) * error
        p = max(2 * float(stdtr(freedom, -abs(mean) / error)), least_p)
        bound = 1.0 if is_share else np.inf
        return Estimate(mean, max(mean - half, -bound), min(mean + half, bound)), p
    p = least_p if abs(mean) > 1e-12 else 1.0
    if not is_share:
        return (Estimate(mean) if spread.size[row] == 1 else Estimate(mean, mean, mean)), p
    # Every cluster differs alike. Wilson's bounds the share of queries that might differ otherwise.
    unseen = wilson(0, float(spread.size[row]))[1]
    return Estimate(mean, mean - unseen * (1 + mean), mean + unseen * (1 - mean)), p
