"""Numbers as a reader wants them."""

import math

from evaluator.measures import parse_measure
from evaluator.statistics.intervals import Estimate


def figure(measure: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return "-"
    if math.isinf(value):
        return "past deadline"
    decimals = 3 if parse_measure(measure).definition.unit in ("share", "rate") else 1
    return f"{value:{sign},.{decimals}f}"


def interval(measure: str, estimate: Estimate, sign: str = "") -> str:
    if estimate.low is None:
        return "unknown"
    return f"{figure(measure, estimate.low, sign)} to {figure(measure, estimate.high, sign)}"


def p_value(p: float, equals: str = "") -> str:
    return "< 0.0001" if p < 0.0001 else f"{equals}{p:.4f}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
