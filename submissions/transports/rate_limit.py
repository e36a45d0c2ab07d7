"""How long to wait when a hosted tool says "too many requests"."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from submissions.formats.system import ToolError

_MOST_REFUSALS = 6
_LONGEST_PAUSE = 900

_REFUSAL = re.compile(
    r"\b(?:error|status|code|http)\W{1,3}429\b|rate.limit|too many requests", re.I
)
_ASKED_PAUSE = re.compile(r"(?:retry.after|try again in)\W{1,3}(\d+(?:\.\d+)?)", re.I)


class QuotaSpent(ToolError):
    """Not the tool's answer to a query: the run stops, and can be resumed later."""


def pause_for(retry_after: str | None, refusals: int) -> float:
    """What Retry-After asks, in seconds or as a date; without one, twice as long each time."""
    pause = _seconds(retry_after or "")
    if pause is None:
        pause = 2.0 ** (refusals - 1)
    if refusals > _MOST_REFUSALS or pause > _LONGEST_PAUSE:
        raise QuotaSpent(f"the service is limiting requests, and asks for {pause:.0f} s more")
    return pause


def pause_for_text(reply: str, refusals: int) -> float | None:
    """The same for a service behind a local client, which passes a 429 on as a short text."""
    if len(reply) > 500 or not _REFUSAL.search(reply):
        return None
    asked = _ASKED_PAUSE.search(reply)
    return pause_for(asked[1] if asked else None, refusals)


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return None
