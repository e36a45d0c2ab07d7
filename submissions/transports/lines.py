"""The jsonl transport writes each request as a line of JSON, and reads a line in reply."""

import json
import time
from collections.abc import Mapping
from typing import Any

from submissions.formats.system import Arguments, ToolError
from submissions.transports.base import Launch, ToolReply


class LinesTransport:
    def __init__(self, launch: Launch) -> None:
        self._process = launch.start(launch.command)

    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        assert isinstance(arguments, Mapping)
        return ToolReply(self._exchange({"operation": name, **arguments}, seconds))

    def schemas(self) -> None:
        return None

    def close(self) -> None:
        self._process.stop()

    def _exchange(self, request: Any, seconds: float) -> str:
        deadline = time.monotonic() + seconds
        self._process.send(json.dumps(request).encode(), deadline)
        while not (lines := [line for line in self._process.receive(deadline) if line.strip()]):
            pass
        text = b"\n".join(lines).decode(errors="replace")
        if len(lines) > 1:
            # Going on would pair each later request with the reply to an earlier one.
            cause = "the tool wrote more than one line; logs belong on standard error"
            raise ToolError(cause, text)
        return text
