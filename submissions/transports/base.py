"""What every transport offers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from submissions.formats.system import Arguments
from submissions.transports.process import Process


@dataclass(frozen=True)
class ToolReply:
    text: str
    """Everything that an agent would have been shown."""
    failed: bool = False
    waited: float = 0
    """Seconds spent obeying a rate limit, which are not the tool's latency."""


@dataclass(frozen=True)
class Launch:
    """How to start a tool: its [server] table with the placeholders filled in."""

    start: Callable[[list[str]], Process]
    command: list[str]
    url: str
    headers: dict[str, str]
    exit_codes: list[int]
    scratch: Path
    reply_bytes: int
    seconds: float


class Transport(Protocol):
    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        """Raises ToolError, or ToolTimeout after `seconds`; the tool must then be restarted."""
        ...

    def schemas(self) -> str | None:
        """The tool's description of itself that an agent would carry in its context."""
        ...

    def close(self) -> None: ...
