"""This channel carries the Language Server Protocol's messages over a process's standard streams.

It writes and reads in turn, so a server that is busy writing never blocks a long request.
"""

import json
import re
from typing import Any

from submissions.formats.system import ToolError
from submissions.transports.process import Process, too_much_output

Message = dict[str, Any]

# It is searched for, since some servers log to standard output between messages.
_HEADER = re.compile(rb"Content-Length: *(\d{1,12})\r?\n(?:[^\r\n]+\r?\n)*\r?\n", re.IGNORECASE)


class LspChannel:
    def __init__(self, process: Process, cap: int) -> None:
        self._process, self._cap = process, cap
        self._unsent, self._unread = bytearray(), bytearray()

    def post(self, message: Message) -> None:
        """Queue a message, which goes out during the next `receive` or `flush`."""
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._unsent += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def flush(self, deadline: float) -> None:
        while self._unsent:
            self._exchange(deadline)

    def receive(self, deadline: float) -> Message:
        while (body := self._next_body()) is None:
            self._exchange(deadline)
        text = body.decode(errors="replace")
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ToolError("the tool sent a message that is not JSON-RPC", text)
        return message

    def has_more(self, deadline: float) -> bool:
        """Whether the server has begun to send another message."""
        if self._process.has_output(0):
            self._exchange(deadline)
        return bool(_HEADER.search(self._unread))

    def _exchange(self, deadline: float) -> None:
        if len(self._unread) > 2 * self._cap:
            raise too_much_output(self._cap)
        self._unread += self._process.exchange(self._unsent, deadline)

    def _next_body(self) -> bytearray | None:
        if not (header := _HEADER.search(self._unread)):
            return None
        start, end = header.end(), header.end() + int(header[1])
        if len(self._unread) < end:
            return None
        body, self._unread = self._unread[start:end], self._unread[end:]
        return body
