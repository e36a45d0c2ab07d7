"""This module calls a function again after a failure that may pass, such as HTTP 429."""

import math
import random
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


class TemporaryError(Exception):
    """A failure that may pass. `wait` is the seconds that the server asked for, if it did."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


def with_retries(
    function: Callable[P, T],
    *,
    tries: int,
    longest_wait: float = math.inf,
    jitter: float = 0,
    on_wait: Callable[[TemporaryError, float], None] = lambda error, seconds: None,
) -> Callable[P, T]:
    """Wrap a plain or async function, so that it is called again when it raises TemporaryError.

    The wait is what the server asked for, or else 1, 2, 4... seconds, each longer by a random
    share of up to `jitter`. After the last try, or rather than wait longer than `longest_wait`,
    the error is raised, with the wait that was due.
    """
    import tenacity

    def error_of(state: tenacity.RetryCallState) -> TemporaryError:
        return cast(TemporaryError, state.outcome and state.outcome.exception())

    def wait(state: tenacity.RetryCallState) -> float:
        error = error_of(state)
        if error.wait is None:
            error.wait = 2.0 ** (state.attempt_number - 1) * random.uniform(1, 1 + jitter)
        return error.wait

    return tenacity.retry(
        retry=tenacity.retry_if_exception_type(TemporaryError),
        wait=wait,
        stop=lambda state: state.attempt_number >= tries or state.upcoming_sleep > longest_wait,
        before_sleep=lambda state: on_wait(error_of(state), state.upcoming_sleep),
        reraise=True,
    )(function)


def retry_after_seconds(header: str | None) -> float | None:
    """Return the wait that a Retry-After header asks for, in seconds or as a date."""
    if re.fullmatch(r"\d+(\.\d+)?", text := (header or "").strip()):
        return float(text)
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds())
    return None
