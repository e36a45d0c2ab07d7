"""The MCP transport uses the official client, which it holds open on a thread of its own."""

import json
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from concurrent import futures
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, types

from submissions.formats.system import Arguments, ToolError, ToolTimeout
from submissions.transports.base import Launch, ToolReply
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

    def stop(self) -> None:
        if self.process:
            self.process.stop()


class McpTransport:
    def __init__(self, channel: Channel, root: Path, mode: str, seconds: float) -> None:
        self._channel, self._root, self._mode = channel, root, mode
        with ExitStack() as stack:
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
        text, structured = _content_of(result)
        return ToolReply(text, result.is_error, self._channel.waited - waited, structured)

    def schemas(self) -> str:
        shown = {"name", "description", "input_schema"}
        tools = [tool.model_dump(include=shown, by_alias=True) for tool in self._tools]
        return json.dumps(tools, ensure_ascii=False, separators=(",", ":"))

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._channel.stop)
            self._stack.close()

    async def _hold(self, opened: futures.Future[Client]) -> None:
        # No cache and no validation: the first would hide a tool's time, the second add to it.
        client = Client(
            self._channel.open(),
            mode=self._mode,
            list_roots_callback=self._list_roots,
            cache=None,
            validate_tool_results=False,
        )
        async with client:
            opened.set_result(client)
            await anyio.sleep_forever()

    async def _list_roots(self, context: object) -> types.ListRootsResult:
        root = {"uri": self._root.as_uri(), "name": self._root.name}
        return types.ListRootsResult.model_validate({"roots": [root]})

    async def _list_tools(self) -> list[types.Tool]:
        """An empty cursor is a cursor, but some servers end with one, and then start over."""
        tools: dict[str, types.Tool] = {}
        cursor = None
        while True:
            try:
                page = await self._client.list_tools(cursor=cursor)
            except MCPError:
                if cursor != "":
                    raise
                break
            is_repeat = bool(page.tools) and all(tool.name in tools for tool in page.tools)
            tools |= {tool.name: tool for tool in page.tools}
            if page.next_cursor is None or is_repeat or (page.next_cursor, page.tools) == ("", []):
                break
            cursor = page.next_cursor
        return list(tools.values())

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


def connect_mcp(open_channel: Callable[[Launch], Channel], launch: Launch) -> McpTransport:
    """Open with `initialize`, and try the newer `server/discover` only if that fails.

    The client's own order is the reverse, but older servers exit on `server/discover` or ignore it.
    """
    deadline = time.monotonic() + launch.seconds
    with ExitStack() as stack:
        channel = open_channel(launch)
        stack.callback(channel.stop)
        try:
            transport = McpTransport(channel, launch.corpus, "legacy", launch.seconds)
        except ToolTimeout:
            raise
        except ToolError:
            if channel.fault and not channel.process:
                raise
            if channel.fault:
                channel.stop()
                channel = open_channel(launch)
                stack.callback(channel.stop)
            transport = McpTransport(channel, launch.corpus, "auto", deadline - time.monotonic())
        stack.pop_all()
    return transport


def _content_of(result: types.CallToolResult) -> tuple[str, str | None]:
    """Return the text, and the structured content if that is another answer and not a copy."""
    parts = [part for part in map(_text_of, result.content) if part]
    text, value = "\n".join(parts), result.structured_content
    if value is None:
        return text, None
    structured = json.dumps(value, ensure_ascii=False)
    if not parts:
        return structured, None
    said: list[Any] = [text, parts]
    with suppress(ValueError, RecursionError):
        said.append(json.loads(text))
    with suppress(ValueError, RecursionError):
        said.append([json.loads(part) for part in parts])
    # SDKs wrap a value that is not an object, as in {"result": ...}.
    forms = [value, *value.values()] if isinstance(value, dict) and len(value) == 1 else [value]
    return text, None if any(form in said for form in forms) else structured


def _text_of(block: types.ContentBlock) -> str:
    if isinstance(block, types.ResourceLink):
        return f"{block.uri} {block.name}"
    return getattr(getattr(block, "resource", block), "text", "")
