"""This channel carries MCP over HTTP, to a hosted service or a server in the sandbox."""

import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import streamable_http_client

from submissions.formats.system import ToolError
from submissions.transports.base import Launch
from submissions.transports.mcp import Channel
from submissions.transports.process import too_much_output
from submissions.transports.rate_limit import RateLimited, obeying_rate_limits


class HttpChannel(Channel):
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._socket = launch.scratch / "bridge.sock"
        if launch.command:
            self._socket.unlink(missing_ok=True)
            url = httpx2.URL(launch.url)
            bridge = [sys.executable, "-I", str(Path(__file__).with_name("bridge.py"))]
            address = [str(self._socket), url.host, str(url.port or 80)]
            self.process = launch.start([*bridge, *address, *launch.command])

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        while self.process and not self._socket.exists():
            if not self.process.running():
                self.fault = self.process.ended()
                raise self.fault
            await anyio.sleep(0.02)
        client = _Client(
            self,
            headers=self._launch.headers,
            timeout=None,
            transport=httpx2.AsyncHTTPTransport(uds=str(self._socket)) if self.process else None,
            event_hooks={"response": [self._cap]},
        )
        streams = streamable_http_client(
            self._launch.url, http_client=client, max_sse_event_size=None
        )
        async with client, streams as opened:
            yield opened

    async def _cap(self, response: httpx2.Response) -> None:
        if response.status_code in (401, 403):
            self.fault = ToolError(f"the service refused access (HTTP {response.status_code})")
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream, self, self._launch.reply_bytes)


class _Client(httpx2.AsyncClient):
    """This client waits as long as a 429 asks, and sends the request again."""

    def __init__(self, channel: HttpChannel, **options: Any) -> None:
        super().__init__(**options)
        self._channel = channel

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            send = obeying_rate_limits(self._send_once, on_wait=self._count_wait)
            return await send(request, **options)
        except RateLimited as error:
            self._channel.fault = error
            raise

    async def _send_once(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        began = time.monotonic()
        response = await super().send(request, **options)
        if response.status_code == httpx2.codes.TOO_MANY_REQUESTS:
            await response.aclose()
            self._channel.waited += time.monotonic() - began
            raise RateLimited(response.headers.get("retry-after"))
        return response

    def _count_wait(self, _: Exception, seconds: float) -> None:
        self._channel.waited += seconds


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, channel: HttpChannel, cap: int) -> None:
        self._stream, self._channel, self._cap = stream, channel, cap

    async def __aiter__(self) -> AsyncIterator[bytes]:
        received = 0
        async for chunk in self._stream:
            received += len(chunk)
            if received > self._cap:
                self._channel.fault = too_much_output(self._cap)
                raise self._channel.fault
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
