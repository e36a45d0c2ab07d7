"""This module formats numbers, intervals and ranks for a reader."""

import math

from evaluator.measures import parse_measure
from evaluator.statistics.intervals import Estimate


def number(value: float | None, spec: str = ".3f") -> str:
    return "-" if value is None else format(value, spec)


def with_interval(estimate: Estimate, spec: str = ".3f", bounds_spec: str | None = None) -> str:
    """Format an estimate as in `0.512 (0.480 to 0.544)`, without the bounds if it has none."""
    low, high = (number(bound, bounds_spec or spec) for bound in (estimate.low, estimate.high))
    return number(estimate.value, spec) + ("" if estimate.low is None else f" ({low} to {high})")


def figure(measure: str, value: float | None, sign: str = "") -> str:
    """Format a value with the decimals that suit the measure's unit."""
    if value is not None and math.isinf(value):
        return "past deadline"
    decimals = 3 if parse_measure(measure).definition.unit in ("share", "rate") else 1
    return number(value, f"{sign},.{decimals}f")


def interval(measure: str, estimate: Estimate, sign: str = "") -> str:
    if estimate.low is None:
        return "unknown"
    return f"{figure(measure, estimate.low, sign)} to {figure(measure, estimate.high, sign)}"


def p_value(p: float, equals: str = "") -> str:
    return "< 0.0001" if p < 0.0001 else f"{equals}{p:.4f}"


def rank_range(rank: tuple[int, int] | None) -> str:
    return "-".join(map(str, dict.fromkeys(rank))) if rank else "-"
