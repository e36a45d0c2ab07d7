"""The MCP transport uses the official client, which it holds open on a thread of its own."""

import json
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from concurrent import futures
from contextlib import AbstractAsyncContextManager, ExitStack
from typing import Any, TypeVar

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, types

from submissions.formats.system import Arguments, ToolError
from submissions.transports.base import ToolReply
from submissions.transports.process import Process, too_slow

T = TypeVar("T")

# The client logs a traceback for faults that the runner reports in its own words.
for name in ("mcp", "client"):
    logging.getLogger(name).addHandler(logging.NullHandler())


class Channel(ABC):
    """A channel carries MCP's messages, over stdio or HTTP."""

    process: Process | None = None
    """The server, if the runner started it."""
    waited = 0.0
    """Seconds given to rate limits so far."""
    fault: Exception | None = None
    """Why the channel broke, which the client only knows as a closed connection."""

    @abstractmethod
    def open(self) -> AbstractAsyncContextManager[Any]: ...


class McpTransport:
    def __init__(self, channel: Channel, seconds: float) -> None:
        self._channel = channel
        with ExitStack() as stack:
            if channel.process:
                stack.callback(channel.process.stop)
            self._portal = stack.enter_context(start_blocking_portal())
            stack.callback(self._portal.call, self._portal.stop, True)
            opened: futures.Future[Client] = futures.Future()
            self._held = self._portal.start_task_soon(self._hold, opened)
            self._client = self._wait(opened, seconds)
            self.instructions = self._client.instructions or ""
            self._tools = self._run(self._list_tools, seconds)
            self._stack = stack.pop_all()

    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        assert isinstance(arguments, Mapping)
        waited = self._channel.waited
        result = self._run(lambda: self._client.call_tool(name, dict(arguments)), seconds)
        return ToolReply(_text_of(result), result.is_error, self._channel.waited - waited)

    def schemas(self) -> str:
        shown = {"name", "description", "input_schema"}
        tools = [tool.model_dump(include=shown, by_alias=True) for tool in self._tools]
        return json.dumps(tools, ensure_ascii=False, separators=(",", ":"))

    def close(self) -> None:
        self._stack.close()

    async def _hold(self, opened: futures.Future[Client]) -> None:
        # No cache and no validation: the first would hide a tool's time, the second add to it.
        async with Client(self._channel.open(), cache=None, validate_tool_results=False) as client:
            opened.set_result(client)
            await anyio.sleep_forever()

    async def _list_tools(self) -> list[types.Tool]:
        page = await self._client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await self._client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return tools

    def _run(self, work: Callable[[], Awaitable[T]], seconds: float) -> T:
        return self._wait(self._portal.start_task_soon(work), seconds)

    def _wait(self, future: futures.Future[T], seconds: float) -> T:
        deadline = time.monotonic() + seconds - self._channel.waited
        either: list[futures.Future[Any]] = [future, self._held]
        while not (future.done() or self._held.done()):
            if (left := deadline + self._channel.waited - time.monotonic()) <= 0:
                raise too_slow(self._channel.process)
            futures.wait(either, left, futures.FIRST_COMPLETED)
        error = (future if future.done() else self._held).exception()
        if error is None:
            return future.result()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        what = "answered with a protocol error" if isinstance(error, MCPError) else "was cut off"
        raise self._channel.fault or ToolError(f"the tool {what}", str(error) or repr(error))


def _text_of(result: types.CallToolResult) -> str:
    """Servers often send one answer twice, as text and as structured content: count it once."""
    parts = [getattr(getattr(block, "resource", block), "text", "") for block in result.content]
    if any(parts) or result.structured_content is None:
        return "\n".join(filter(None, parts))
    return json.dumps(result.structured_content, ensure_ascii=False)
