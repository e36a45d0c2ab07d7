"""Every transport is started from a Launch, and follows the Transport protocol."""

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
    """A launch says how to start a tool: it is [server] with the placeholders filled in."""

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
        """Make one call. After a ToolError or ToolTimeout, the tool must be restarted."""
        ...

    def schemas(self) -> str | None:
        """Return the tool's description of itself, which an agent would carry in its context."""
        ...

    def close(self) -> None: ...
