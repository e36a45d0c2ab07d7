"""These are the usual paired tests and effect sizes, shown beside the clustered test.

All but the bootstrap take the queries to be independent, and give each one weight.
"""

import math

import numpy as np
from scipy import stats

from evaluator.matching.outcomes import Floats
from evaluator.statistics.jackknife import Design
from evaluator.statistics.significance import SMALLEST_P, all_one_way

RESAMPLES = 10_000

_DRAWS_AT_ONCE = 2_000_000


def differences(a: Floats, b: Floats) -> Floats:
    # Rounded, so that 1/2 - 1/3 ties with 1/3 - 1/6.
    return np.round(b - a, 12)


def t_test(a: Floats, b: Floats) -> float:
    gaps = differences(a, b)
    if np.ptp(gaps) == 0:
        return all_one_way(np.count_nonzero(gaps))
    return _p_value(stats.ttest_1samp(gaps, 0))


def wilcoxon(a: Floats, b: Floats) -> float:
    gaps = differences(a, b)
    return _p_value(stats.wilcoxon(gaps[gaps != 0])) if np.count_nonzero(gaps) > 1 else 1.0


def mcnemar(a: Floats, b: Floats) -> float | None:
    """Run McNemar's exact test, which fits only measures that are 0 or 1."""
    if not np.isin([a, b], (0, 1)).all():
        return None
    discordant = int((a != b).sum())
    return _p_value(stats.binomtest(int((b > a).sum()), discordant)) if discordant else 1.0


def cohens_d(a: Floats, b: Floats) -> float | None:
    """Divide the mean difference by its standard deviation. Give None if that is infinite."""
    gaps = differences(a, b)
    if np.ptp(gaps) == 0:
        return None if gaps.any() else 0.0
    return float(gaps.mean() / gaps.std(ddof=1))


def cliffs_delta(a: Floats, b: Floats) -> float:
    """Say how much more often a value of b is above a value of a than below it."""
    a, b = np.sort(np.round(a, 12)), np.round(b, 12)
    above, below = np.searchsorted(a, b, "left"), len(a) - np.searchsorted(a, b, "right")
    return float((above - below).sum() / (len(a) * len(b)))


def bootstrap(design: Design, gaps: Floats, seed: int) -> tuple[float, float, float]:
    """Give the mean gap's percentile interval and p-value, resampling clusters within corpora."""
    random = np.random.default_rng(seed)
    [sums], [counts] = design.by_cluster(gaps[None])
    corpora = np.split(np.arange(len(sums)), design.corpus_starts[1:])
    observed, means = 0.0, np.zeros(RESAMPLES)
    for clusters in corpora:
        own_sums, own_counts = sums[clusters], counts[clusters]
        observed += own_sums.sum() / own_counts.sum() / len(corpora)
        for block in np.array_split(means, math.ceil(RESAMPLES * len(clusters) / _DRAWS_AT_ONCE)):
            drawn = random.integers(len(clusters), size=(len(block), len(clusters)))
            block += own_sums[drawn].sum(axis=1) / own_counts[drawn].sum(axis=1) / len(corpora)
    as_far = int((np.abs(means - observed) >= abs(observed) - 1e-12).sum())
    low, high = np.percentile(means, [2.5, 97.5]).tolist()
    return low, high, (as_far + 1) / (RESAMPLES + 1)


def _p_value(result: object) -> float:
    return max(float(result.pvalue), SMALLEST_P)  # pyright: ignore[reportAttributeAccessIssue]
