"""This module chooses a transport by its name in system.toml."""

from collections.abc import Callable

from submissions.transports.base import Launch, Transport
from submissions.transports.command import CommandTransport
from submissions.transports.lines import LinesTransport


def connector(transport: str) -> Callable[[Launch], Transport]:
    """Call this before any clock starts: the MCP client takes seconds to import."""
    if plain := {"jsonl": LinesTransport, "command": CommandTransport}.get(transport):
        return plain
    from submissions.transports.mcp import McpTransport
    from submissions.transports.mcp_http import HttpChannel
    from submissions.transports.mcp_stdio import StdioChannel

    channel = {"mcp": StdioChannel, "mcp-http": HttpChannel}[transport]
    return lambda launch: McpTransport(channel(launch), launch.seconds)
