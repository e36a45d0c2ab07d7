"""After an edit, queries are repeated until their answers settle or the deadline comes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from groundtruth.loading import DEADLINE_SECONDS
from submissions.formats.system import Request
from submissions.runner.session import QueryResult

HOLD_SECONDS = 2
_SHORTEST_HOLD = 0.25
_SHORTEST_PAUSE = 0.05

Observation = dict[str, Any]
"""An observation is an answer in the form that a prediction's `observed` holds."""


@dataclass
class ScriptQuery:
    """This is one query of a scene, with the answers that it has had so far."""

    request: Request
    action: str = "watch"
    """The step that polls it. `await` waits for a change, and `expect` for one that has hits."""
    before: Observation | None = None
    answers: list[Observation] = field(default_factory=list)
    """The first answer, and each that differed from the one before it, with their times."""
    last: Observation = field(default_factory=dict)
    answer: QueryResult = field(default_factory=QueryResult)
    calls: list[dict[str, Any]] = field(default_factory=list)

    def record(self, answer: QueryResult, seen: Observation, **times: float) -> bool:
        """Keep an answer, and return whether it differs from the one before."""
        is_new = not self.answers or _unordered(seen) != _unordered(self.last)
        if is_new:
            self.answers.append(times | seen)
            self.calls.append(times | {"calls": answer.calls})
        self.answer, self.last = answer, seen
        return is_new

    @property
    def is_pending(self) -> bool:
        """Whether it has failed, has yet to change, or has shrunk where nothing should."""
        before = self.before or {}
        if "status" in self.last:
            return True
        if self.action == "expect" and not self.last.get("hits"):
            return True
        if self.action != "watch":
            return _unordered(self.last) == _unordered(before)
        return len(self.last.get("hits", ())) < len(before.get("hits", ()))


def poll(
    queries: Sequence[ScriptQuery],
    ask: Callable[[Request], tuple[QueryResult, Observation]],
    written: float,
    stop_early: bool,
    paced: bool = False,
) -> float | None:
    """Repeat the queries. Return when the answers settled, in ms from the edit, if they did.

    If `paced`, the answers must hold for twice as long as the tool was seen to take over changing
    one, up to the usual hold. So a tool whose first answers are final is hardly kept waiting.
    """
    changed = refreshed = time.monotonic()
    hold = min(_SHORTEST_HOLD, HOLD_SECONDS) if paced else HOLD_SECONDS
    deadline, settled = refreshed + DEADLINE_SECONDS, None
    while True:
        began = time.monotonic()
        for query in queries:
            if (asked := time.monotonic()) > deadline and query.answers:
                return settled
            answer, seen = ask(query.request)
            now = time.monotonic()
            if query.record(answer, seen, asked_ms=ms(asked - written), ms=ms(now - written)):
                changed = now
                if len(query.answers) > 1:
                    hold = min(max(hold, 2 * (now - refreshed)), HOLD_SECONDS)
        now = time.monotonic()
        if began >= changed + hold and not any(query.is_pending for query in queries):
            settled = settled or ms(now - written)
            if stop_early:
                return settled
        # Polling takes the processor from the tool; this overstates a time by a twentieth at most.
        time.sleep(max(_SHORTEST_PAUSE, (now - refreshed) / 20))


def ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


def _unordered(seen: Observation) -> Observation:
    """Some tools give a set of hits in another order each time."""
    return seen | {"hits": sorted(map(repr, seen.get("hits", ())))}
