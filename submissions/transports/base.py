"""Every transport is started from a Launch, and follows the Transport protocol."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from submissions.formats.system import Arguments
from submissions.transports.process import Process

Change = Literal["created", "changed", "deleted"]


@dataclass(frozen=True)
class ToolReply:
    text: str
    """Everything that an agent would have been shown."""
    failed: bool = False
    waited: float = 0
    """Seconds given to a rate limit or to watching for stray lines, which are not latency."""
    structured: str | None = None
    """MCP's structured content as JSON, where it comes beside a text that does not repeat it."""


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
    corpus: Path = field(default_factory=Path.cwd)
    ids: bool = False
    initialization_options: dict[str, Any] = field(default_factory=dict)
    configuration: dict[str, Any] = field(default_factory=dict)
    ready: str | None = None
    open: list[str] = field(default_factory=list)


class Transport(Protocol):
    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        """Make one call. After a ToolError or ToolTimeout, the tool must be restarted."""
        ...

    def schemas(self) -> str | None:
        """Return the tool's description of itself, which an agent would carry in its context."""
        ...

    def close(self) -> None: ...
