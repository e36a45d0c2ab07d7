"""The jsonl transport writes each request as a line of JSON, and reads a line in reply.

A line that is not the reply would pair each later request with the reply to an earlier one. A tool
that repeats each request's id says which line is the reply. Any other tool is sent a space after
the request, which JSON ignores. It reads the space when it comes back for the next request, and by
then it has written everything that belongs to this one.
"""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from submissions.formats.system import Arguments, ToolError
from submissions.transports.base import Launch, ToolReply
from submissions.transports.process import too_slow

QUIET_SECONDS = 0.25
"""A tool that reads while it works is taken to have finished after so long a silence."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.000_05, 0.01


class StrayLine(ToolError):
    """The tool wrote several lines for one request, and nothing says which is the reply."""

    def __init__(self, lines: str, has_finished: bool) -> None:
        super().__init__("the tool wrote more than one line; logs belong on standard error", lines)
        self.has_finished = has_finished
        """Whether it is known to have no more to write, so that it needs no restart."""


class LinesTransport:
    def __init__(self, launch: Launch) -> None:
        self._process = launch.start(launch.command)
        self._ids = count(1) if launch.ids else None
        self._has_started = False
        self._reads_ahead = False
        self._lines: list[bytes] = []
        self._last_line_at = 0.0

    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        assert isinstance(arguments, Mapping)
        request = {"operation": name, **arguments}
        deadline = time.monotonic() + seconds
        if self._ids:
            return self._reply_by_id(request | {"id": next(self._ids)}, deadline)
        return self._only_reply(request, deadline)

    def schemas(self) -> None:
        return None

    def close(self) -> None:
        self._process.stop()

    def _reply_by_id(self, request: dict[str, Any], deadline: float) -> ToolReply:
        self._process.send(json.dumps(request).encode(), deadline)
        while True:
            for line in self._process.receive(deadline):
                text = line.decode(errors="replace")
                with suppress(ValueError, RecursionError):
                    reply = json.loads(text)
                    if isinstance(reply, dict) and reply.get("id") == request["id"]:
                        return ToolReply(text)

    def _only_reply(self, request: dict[str, Any], deadline: float) -> ToolReply:
        if not self._has_started:
            self._wait_until_it_reads(deadline)
            self._has_started = True
        # What it wrote before it was asked, such as a greeting, cannot be the reply.
        self._collect(0, deadline)
        self._lines = []
        self._process.send(json.dumps(request).encode(), deadline)
        self._wait_until_it_reads(deadline)
        self._reads_ahead |= not self._lines
        while not self._lines or self._process.is_within_a_line():
            self._collect(_LONGEST_PAUSE, deadline)
        if self._reads_ahead:
            self._collect(QUIET_SECONDS, deadline + QUIET_SECONDS)
        text = b"\n".join(self._lines).decode(errors="replace")
        if len(self._lines) > 1:
            raise StrayLine(text, has_finished=not self._reads_ahead)
        return ToolReply(text, waited=time.monotonic() - self._last_line_at)

    def _wait_until_it_reads(self, deadline: float) -> None:
        """The space is held back until all else is read, or the tool would take both at once."""
        self._wait_for_empty_pipe(deadline)
        self._process.write(b" ", deadline)
        self._wait_for_empty_pipe(deadline)
        self._collect(0, deadline)

    def _wait_for_empty_pipe(self, deadline: float) -> None:
        began = time.monotonic()
        while self._process.unread_bytes():
            waited = time.monotonic() - max(began, self._last_line_at)
            pause = min(max(_SHORTEST_PAUSE, waited), _LONGEST_PAUSE)
            if not self._take(pause, deadline) and not self._process.running():
                raise self._process.ended()

    def _collect(self, silence: float, deadline: float) -> None:
        while self._take(silence, deadline):
            pass

    def _take(self, seconds: float, deadline: float) -> bool:
        """Keep the lines of the next output, if any comes in so many seconds."""
        if time.monotonic() > deadline:
            raise too_slow(self._process)
        if not self._process.has_output(seconds):
            return False
        if lines := [line for line in self._process.receive(deadline) if line.strip()]:
            self._lines += lines
            self._last_line_at = time.monotonic()
        return True
