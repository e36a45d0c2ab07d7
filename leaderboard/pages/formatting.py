"""These functions format figures for the site's tables. Templates use them as filters."""

import math

from evaluator.measures.columns import BoardColumn
from evaluator.scoring import figures
from evaluator.statistics.intervals import Estimate
from submissions.formats.record import Machine

UNKNOWN = "\u2013"


def share(number: float | None, digits: int = 2) -> str:
    return UNKNOWN if number is None else f"{number:.{digits}f}"


def measured(number: float | None, column: BoardColumn) -> str:
    if number is None:
        return UNKNOWN
    if math.isinf(number):
        return figures.figure(column.measure, number)
    return amount(number) if column.unit == "ms" else share(number, 3)


def milliseconds(number: float | None) -> str:
    """Format a time in ms, which is infinite where a right answer never came."""
    return figures.figure("time_p50", number) if number == math.inf else amount(number)


def difference(estimate: Estimate, digits: int = 3) -> str:
    """Format a difference of scores with its sign, and its interval if it has one."""
    if estimate.value is None:
        return "no query is shared"
    spec = f"+,.{digits}f"
    ends = "" if estimate.low is None else f" ({estimate.low:{spec}} to {estimate.high:{spec}})"
    return f"{estimate.value:{spec}}{ends}".replace("-", "\u2212")


def saved(tokens: float) -> str:
    return f"{abs(tokens):,.0f} {'fewer' if tokens > 0 else 'more'}"


def times(number: float | None) -> str:
    return UNKNOWN if number is None else f"{amount(number)}\u00d7"


def points(gap: float) -> str:
    """Format a difference of scores in hundredths, with its sign."""
    hundredths = 100 * abs(gap)
    return ("+" if gap > 0 else "\u2212") + f"{hundredths:.{0 if hundredths >= 0.95 else 1}f}"


def amount(number: float | None) -> str:
    """Format tokens, a time or a size as a whole number, unless it is under 10."""
    if number is None:
        return UNKNOWN
    return f"{number:,.{0 if number >= 9.95 or isinstance(number, int) else 1}f}"


def megabytes(number: float | None) -> str:
    return amount(None if number is None else number / 1e6)


def percent(number: float | None) -> str:
    return UNKNOWN if number is None else f"{number:.1%}"


def interval(estimate: Estimate) -> str:
    if estimate.low is None:
        return "unknown"
    return f"{estimate.low:.3f}\u2013{estimate.high:.3f}"


def rank(ranks: tuple[int, int] | None) -> str:
    return "\u2013".join(map(str, dict.fromkeys(ranks))) if ranks else "none"


def if_busy(text: str, busy: bool | None) -> str:
    """Mark a time that was taken while other processes kept the machine busy."""
    return f"~{text}" if busy and text != UNKNOWN else text


def machine(stated: Machine | None) -> str:
    if stated is None:
        return "not stated"
    return f"{stated.processor}, {stated.cores} cores, {stated.memory_gb} GB, {stated.os}"


def p_value(p: float) -> str:
    return figures.p_value(p, equals="= ")
