"""This module estimates a score and its 95% interval."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluator.matching.outcomes import Floats
from evaluator.measures.sample import Sample
from evaluator.statistics.jackknife import Design, Spread, jackknife

Z = 1.959963984540054
"""This is the 97.5% point of the normal distribution."""
_FEWEST_FOR_STUDENT = 30
_T_UP_TO_10 = (
    *(12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836),
    *(2.446911851, 2.364624252, 2.306004135, 2.262157163, 2.228138852),
)


@dataclass(frozen=True)
class Estimate:
    """An estimate is a value and its 95% interval. Each is None where it cannot be known.

    A time that is past the deadline is infinite.
    """

    value: float | None
    low: float | None = None
    high: float | None = None

    def to_json(self) -> dict[str, Any]:
        """JSON has no infinity, so such a part is null, and is named in `past_deadline`."""
        late = [name for name, part in vars(self).items() if part == math.inf]
        return vars(self) | dict.fromkeys(late) | ({"past_deadline": late} if late else {})


def estimate(design: Design, samples: list[Sample]) -> list[Estimate]:
    """Estimate each sample's score. One jackknife for all is much faster than one for each."""
    if not len(design.members):
        return [Estimate(None) for _ in samples]
    points, rows = zip(*(_linearised(design, sample) for sample in samples), strict=True)
    spread = jackknife(design, np.array(rows))
    return [
        _estimate(design, sample, point, spread, row)
        for row, (sample, point) in enumerate(zip(samples, points, strict=True))
    ]


def balanced(design: Design, sample: Sample) -> Floats:
    """Give values whose plain mean is the mean over the sample's classes, and varies as it does.

    A class none of whose queries has a value scores 0, since nothing shows it to be right.
    """
    if sample.classes is None:
        return sample.values
    values = np.full_like(sample.values, np.nan)
    for members in np.split(design.members, design.cluster_starts[design.corpus_starts[1:]]):
        counted = members[~np.isnan(sample.values[members])]
        classes, score = len(set(sample.classes[members])), 0.0
        for name in sorted(set(sample.classes[counted])):
            own = counted[sample.classes[counted] == name]
            mean = sample.values[own].mean()
            values[own] = (sample.values[own] - mean) * len(counted) / len(own) / classes
            score += mean / classes
        values[counted] += score
    return values


def whole_freedom(freedom: float) -> int:
    return max(1, math.floor(freedom + 1e-9))


def t_quantile(freedom: int) -> float:
    """Give the 97.5% point of Student's t. Importing SciPy would take as long as the scoring."""
    if freedom <= len(_T_UP_TO_10):
        return _T_UP_TO_10[freedom - 1]
    # The Cornish-Fisher expansion about the normal quantile.
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def wilson(share: float, size: float, z: float = Z) -> tuple[float, float]:
    centre = share * size + z**2 / 2
    half = z * math.sqrt(max(size * share * (1 - share), 0) + z**2 / 4)
    low, high = (centre - half) / (size + z**2), (centre + half) / (size + z**2)
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def independent_difference(a: Estimate, b: Estimate) -> Estimate:
    """Give a minus b with Newcombe's interval, which joins theirs and so holds near 0 and 1."""
    (x, x_low, x_high), (y, y_low, y_high) = vars(a).values(), vars(b).values()
    below, above = math.hypot(x - x_low, y_high - y), math.hypot(x_high - x, y - y_low)
    return Estimate(x - y, x - y - below, x - y + above)


def independent_p(difference: Estimate) -> float:
    """Give the p-value that goes with the interval of an `independent_difference`."""
    value, low, high = vars(difference).values()
    towards_zero = value - low if value > 0 else high - value
    return math.erfc(Z * abs(value) / towards_zero / math.sqrt(2)) if towards_zero else 1.0


def _linearised(design: Design, sample: Sample) -> tuple[float | None, Floats]:
    """Give the score if it is not a mean, and values whose mean varies as the score does."""
    values = balanced(design, sample)
    if sample.per is not None:
        both = np.where(np.isnan(values + sample.per), np.nan, [values, sample.per])
        above, below = jackknife(design, both).mean
        if not below > 0:
            return None, np.full_like(values, np.nan)
        return above / below, (values - above / below * sample.per) / below
    if sample.quantile is not None and len(known := _known(design, values)):
        point = _quantile(known, sample.quantile)
        return point, np.where(np.isnan(values), np.nan, values <= point)
    return None, values


def _estimate(
    design: Design, sample: Sample, point: float | None, spread: Spread, row: int
) -> Estimate:
    if math.isnan(spread.mean[row]):
        return Estimate(None)
    value = float(spread.mean[row] if point is None else point)
    if sample.classes is not None:
        # Balanced values cancel only to within rounding, and a share must stay between 0 and 1.
        value = round(value, 12) + 0.0
    error, size = float(spread.error[row]), float(spread.size[row])
    if not error and sample.is_share:
        return Estimate(value, *wilson(value, size))
    if size == 1:
        return Estimate(value)
    t = t_quantile(whole_freedom(spread.freedom[row])) if error else 0
    half = t * error
    if sample.is_share:
        # Close to collapse the error shrinks with luck, and an even interval misses too often.
        effective_size = value * (1 - value) / error**2
        if effective_size * min(value, 1 - value) < _FEWEST_FOR_STUDENT:
            return Estimate(value, *wilson(value, effective_size, t))
    if sample.quantile is not None:
        # Woodruff's: the interval of the share of queries below the quantile, read back as times.
        known = _known(design, sample.values)
        low, high = max(sample.quantile - half, 0), min(sample.quantile + half, 1)
        return Estimate(value, _quantile(known, low), _quantile(known, high))
    return Estimate(
        value, max(value - half, 0.0), min(value + half, 1.0 if sample.is_share else math.inf)
    )


def _known(design: Design, values: Floats) -> Floats:
    values = values[design.members]
    return np.sort(values[~np.isnan(values)])


def _quantile(ordered: Floats, share: float) -> float:
    at = share * (len(ordered) - 1)
    if math.isinf(ordered[math.ceil(at)]):
        return math.inf
    finite = ordered[: math.ceil(at) + 1]
    return float(np.interp(at, np.arange(len(finite)), finite))
