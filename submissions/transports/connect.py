"""This module chooses a transport by its name in system.toml."""

from collections.abc import Callable

from submissions.transports.base import Launch, Transport
from submissions.transports.command import CommandTransport
from submissions.transports.lines import LinesTransport
from submissions.transports.lsp import LspTransport


def connector(transport: str) -> Callable[[Launch], Transport]:
    """Call this before any clock starts: the MCP client takes seconds to import."""
    plain = {"jsonl": LinesTransport, "command": CommandTransport, "lsp": LspTransport}
    if transport in plain:
        return plain[transport]
    from submissions.transports.mcp import connect_mcp
    from submissions.transports.mcp_http import HttpChannel
    from submissions.transports.mcp_stdio import StdioChannel

    channel = {"mcp": StdioChannel, "mcp-http": HttpChannel}[transport]
    return lambda launch: connect_mcp(channel, launch)
