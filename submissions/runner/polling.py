"""Asking again and again after a change, until the answers settle or the deadline comes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from groundtruth.dataset import steps
from submissions.formats.system import Request
from submissions.runner.session import QueryResult

HOLD_SECONDS = 2
_SHORTEST_PAUSE = 0.05

Seen = dict[str, Any]
"""An answer as `observed` holds it."""


@dataclass
class Probe:
    """One query of a scene, and what it has been answered."""

    request: Request
    awaited: bool = False
    """Whether the scene is not over until its answer has changed."""
    before: Seen | None = None
    answers: list[Seen] = field(default_factory=list)
    """The first one, and each that differed from the one before it, with their times."""
    last: Seen = field(default_factory=dict)
    answer: QueryResult = field(default_factory=QueryResult)
    calls: list[dict[str, Any]] = field(default_factory=list)

    def note(self, answer: QueryResult, seen: Seen, **times: float) -> bool:
        """Returns whether the answer is news."""
        is_news = not self.answers or _gist(seen) != _gist(self.last)
        if is_news:
            self.answers.append(times | seen)
            self.calls.append(times | {"calls": answer.calls})
        self.answer, self.last = answer, seen
        return is_news

    @property
    def is_pending(self) -> bool:
        """Whether it has failed, has yet to change, or has shrunk where nothing should."""
        before = self.before or {}
        if "status" in self.last:
            return True
        if self.awaited:
            return _gist(self.last) == _gist(before)
        return len(self.last.get("hits", ())) < len(before.get("hits", ()))


def poll(
    probes: Sequence[Probe],
    ask: Callable[[Request], tuple[QueryResult, Seen]],
    written: float,
    stop_early: bool,
) -> float | None:
    """Returns when the answers were found to have settled, in ms from the write, if they did."""
    changed = refreshed = time.monotonic()
    deadline, settled = refreshed + steps.DEADLINE_SECONDS, None
    while True:
        began = time.monotonic()
        for probe in probes:
            if (asked := time.monotonic()) > deadline and probe.answers:
                return settled
            answer, seen = ask(probe.request)
            now = time.monotonic()
            if probe.note(answer, seen, asked_ms=ms(asked - written), ms=ms(now - written)):
                changed = now
        now = time.monotonic()
        if began >= changed + HOLD_SECONDS and not any(probe.is_pending for probe in probes):
            settled = settled or ms(now - written)
            if stop_early:
                return settled
        # Polling takes the processor from the tool; this overstates a time by a twentieth at most.
        time.sleep(max(_SHORTEST_PAUSE, (now - refreshed) / 20))


def ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


def _gist(seen: Seen) -> Seen:
    """Some tools give a set of hits in another order each time."""
    return seen | {"hits": sorted(map(repr, seen.get("hits", ())))}
