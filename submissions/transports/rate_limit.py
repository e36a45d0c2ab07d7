"""A hosted tool that says "too many requests" is given the time that it asks for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from groundtruth.errors import InputError
from groundtruth.host.retry import TemporaryError, retry_after_seconds, with_retries

_REFUSAL = re.compile(
    r"\b(?:error|status|code|http)\W{1,3}429\b|rate.limit|too many requests", re.I
)
_ASKED_PAUSE = re.compile(r"(?:retry.after|try again in)\W{1,3}(\d+(?:\.\d+)?)", re.I)

obeying_rate_limits = partial(with_retries, tries=7, longest_wait=900)


class RateLimited(TemporaryError):
    """The service refused a request for now. This is no answer, so it is never scored."""

    def __init__(self, retry_after: str | None) -> None:
        super().__init__("the service is limiting requests", retry_after_seconds(retry_after))


def raise_if_refusal(reply: str) -> None:
    """A service behind a local client has its 429 passed on as a short text."""
    if len(reply) <= 500 and _REFUSAL.search(reply):
        asked = _ASKED_PAUSE.search(reply)
        raise RateLimited(asked[1] if asked else None)


@contextmanager
def stopping_at_quota(system: str) -> Iterator[None]:
    """A limit that waiting has not lifted stops the run, which can be resumed."""
    try:
        yield
    except RateLimited as error:
        raise InputError(
            f"{system}: {error}, and asks for {error.wait:.0f} s more. "
            "Run the same command later to resume."
        ) from error
