"""This channel carries MCP over the standard streams of a process that the runner owns.

The client's own stdio transport starts the process itself, with part of our environment, and
buffers a flood without limit.
"""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

from submissions.formats.system import ToolError
from submissions.transports.base import Launch
from submissions.transports.mcp import Channel

_PIPE_SECONDS = 5


class StdioChannel(Channel):
    def __init__(self, launch: Launch) -> None:
        self.process = self._server = launch.start(launch.command)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        async with to_client, incoming, outgoing, from_client, anyio.create_task_group() as tasks:
            tasks.start_soon(self._receive, to_client)
            tasks.start_soon(self._send, from_client)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()

    async def _receive(self, to_client: ObjectSendStream[SessionMessage]) -> None:
        try:
            while True:
                await anyio.wait_readable(self._server.stdout)
                for line in self._server.receive(time.monotonic() + _PIPE_SECONDS):
                    if message := _parse(line):
                        await to_client.send(message)
        except ToolError as error:
            self.fault = error
            raise

    async def _send(self, from_client: ObjectReceiveStream[SessionMessage]) -> None:
        try:
            async for sent in from_client:
                line = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                self._server.send(line.encode(), time.monotonic() + _PIPE_SECONDS)
        except ToolError as error:
            self.fault = error
            raise


def _parse(line: bytes) -> SessionMessage | None:
    """Many servers log to standard output, and agents' clients pass over such lines too."""
    if line.lstrip().startswith(b"{"):
        with suppress(ValueError):
            text = line.decode(errors="replace")
            return SessionMessage(types.jsonrpc_message_adapter.validate_json(text, by_name=False))
    return None
