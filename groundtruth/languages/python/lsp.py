"""This module speaks just enough of the Language Server Protocol to ask many questions at once."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from threading import Timer
from typing import IO, Any

# Few enough to fit in a pipe, so that writing never waits on a server that waits on us.
_IN_FLIGHT = 32


class ServerError(Exception):
    """The server stopped, or refused a request."""


class Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._ids = count()

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def ask(self, method: str, questions: Sequence[object]) -> Iterator[tuple[int, Any]]:
        """Yield each question's place in the list and its result, as the results arrive."""
        unsent = enumerate(questions)
        waiting: dict[int, int] = {}
        while True:
            for place, params in islice(unsent, _IN_FLIGHT - len(waiting)):
                waiting[request_id := next(self._ids)] = place
                self._send({"id": request_id, "method": method, "params": params})
            if not waiting:
                return
            if "method" in (message := self._receive()):
                continue
            place = waiting.pop(message["id"])
            if "error" in message:
                raise ServerError(f"{message['error']['message']}, for {questions[place]}")
            yield place, message.get("result")

    def wait_for_log(self, pattern: str) -> None:
        while True:
            message = self._receive()
            is_log = message.get("method") == "window/logMessage"
            if is_log and re.search(pattern, message["params"]["message"]):
                return

    def _send(self, message: dict[str, object]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        try:
            self._requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._requests.flush()
        except BrokenPipeError as error:
            raise ServerError("it stopped") from error

    def _receive(self) -> dict[str, Any]:
        length = 0
        while header := self._replies.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        if not length or len(body := self._replies.read(length)) < length:
            raise ServerError("it stopped")
        message = json.loads(body)
        if "method" in message and "id" in message:
            self._send({"id": message["id"], "result": None})
        return message


@contextmanager
def serving(
    command: Sequence[str | Path], root: Path, env: dict[str, str], seconds: float
) -> Iterator[Server]:
    """Start a server on a folder. It is killed on leaving, or after so many seconds."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, cwd=root, env=env, stdin=pipe, stdout=pipe)
    assert process.stdin and process.stdout
    started, timer = time.monotonic(), Timer(seconds, process.kill)
    timer.start()
    try:
        server = Server(process.stdin, process.stdout)
        hello = {
            "processId": None,
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": {},
        }
        list(server.ask("initialize", [hello]))
        server.notify("initialized", {})
        server.notify("workspace/didChangeConfiguration", {"settings": {}})
        yield server
    except ServerError:
        if time.monotonic() - started >= seconds:
            raise ServerError(f"it was stopped at its time limit of {seconds:g} s") from None
        raise
    finally:
        timer.cancel()
        process.kill()
        process.wait()
        process.stdout.close()
        with suppress(BrokenPipeError):
            process.stdin.close()
