"""These statistics are for paired 0-or-1 outcomes, where only the pairs that disagree count."""

import math
from bisect import bisect_left

import numpy as np
from scipy import stats

from evaluator.statistics.intervals import Estimate, Z
from evaluator.statistics.significance import ALPHA

POWER = 0.8

_STEPS = 1000


def difference(gained: int, lost: int, pairs: int) -> Estimate:
    """Use Bonett and Price's interval, since Student's is too narrow where few pairs disagree."""
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    half = Z * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return Estimate(
        (gained - lost) / pairs, max(up - down - half, -1.0), min(up - down + half, 1.0)
    )


def power(pairs: int, gain: float, discordant: float) -> float:
    """Give the chance that McNemar's test shows a true gain, if this share of pairs disagrees."""
    counts = np.arange(pairs + 1)
    # The most losses among so many disagreements that are still significant.
    most = stats.binom.ppf(ALPHA / 2, counts, 0.5) - 1
    shown = stats.binom.cdf(most, counts, (discordant - gain) / (2 * discordant))
    return float(np.sum(stats.binom.pmf(counts, pairs, discordant) * shown))


def smallest_detectable(pairs: int, discordant: int) -> float | None:
    """Find the least true difference that would be shown with POWER, or None if none would.

    Pairs are taken to disagree as often as these did, or as that difference needs, if more.
    """

    def is_found(step: int) -> bool:
        return power(pairs, step / _STEPS, max(discordant / pairs, step / _STEPS)) >= POWER

    step = 1 + bisect_left(range(1, _STEPS + 1), True, key=is_found)
    return step / _STEPS if step <= _STEPS else None
