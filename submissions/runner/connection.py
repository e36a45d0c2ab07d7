"""The runner's side of a system: it makes each call, times it and records the reply."""

import re
import time
from collections.abc import Mapping
from typing import Any

from submissions.formats.config import Call, SystemConfig
from submissions.formats.placeholders import fill, fill_command, request_values
from submissions.formats.system import Arguments, Hit, Request, ToolError
from submissions.replies.places import CorpusPaths
from submissions.replies.prose import paths_named
from submissions.replies.reader import means_empty, means_refusal, read_notes, read_reply, read_text
from submissions.runner.wording import text_values
from submissions.transports.base import ToolReply, Transport
from submissions.transports.process import flooded
from submissions.transports.rate_limit import pause_for_text


class Connection:
    def __init__(
        self,
        transport: Transport,
        config: SystemConfig,
        values: Mapping[str, object],
        paths: CorpusPaths,
    ) -> None:
        self.transport = transport
        self._config, self.settings, self.paths = config, values, paths
        self.operations = config.operations
        self.broken = False
        """Whether a call never came back whole, so that the tool must be started again."""
        self.begin(config.limits.query_seconds)

    def begin(self, limit: float) -> None:
        """Start the account of one query, whose calls may take `limit` seconds together."""
        self.calls: list[dict[str, Any]] = []
        self.seconds = 0.0
        self._limit = limit

    def call(self, name: str, arguments: Arguments) -> str:
        reply = self._exchange(name, arguments)
        excuses = (means_empty, means_refusal)
        if reply.failed and not any(
            e(reply.text, o) for e in excuses for o in self.operations.values()
        ):
            raise ToolError("the tool reported an error", reply.text)
        return reply.text

    def ask(self, request: Request, **more: Any) -> str:
        operation = self.operations[request.operation]
        scoped = operation.in_module if request.scope_path else operation.in_class
        scoped = scoped if request.scope and scoped else Call()
        command = scoped.command or operation.command
        worded = text_values(request.text, operation.max_characters, in_command=bool(command))
        asked = request_values(request) | {"text": worded["text"]}
        values = {**self.settings, **asked, **worded}
        if command:
            program, *words = fill_command(command, values)
            return self.call(program, words)
        inherited = {} if scoped.tool else operation.arguments
        arguments = fill(inherited | scoped.arguments, values) | more
        if tool := scoped.tool or operation.tool:
            return self.call(tool, arguments)
        return self.call(request.operation, asked | arguments)

    def hits_in(self, request: Request, reply: str) -> list[Hit]:
        operation = self.operations[request.operation]
        # A reply may repeat the question, and the places in a quoted traceback are not its hits.
        text = (
            text_values(request.text, operation.max_characters, in_command=False)["text"] or ""
        ).strip()
        if len(text.split()) > 1 and text in reply and any(paths_named(text, self.paths)):
            reply = reply.replace(text, "")
        return read_reply(reply, operation, self.paths)

    def text_in(self, request: Request, reply: str) -> str:
        return read_text(reply, self.operations[request.operation])

    def notes_in(self, request: Request, reply: str) -> list[str]:
        return read_notes(reply, self.operations[request.operation])

    def _exchange(self, name: str, arguments: Arguments) -> ToolReply:
        refusals = 0
        while True:
            began = time.perf_counter()
            self.broken = True
            reply = self.transport.call(name, arguments, self._limit - self.seconds)
            self.broken = False
            took = time.perf_counter() - began - reply.waited
            refusals += 1
            pause = pause_for_text(reply.text, refusals) if self._may_be_refusal(reply) else None
            if pause is None:
                break
            time.sleep(pause)
        if len(reply.text) > self._config.limits.reply_bytes:
            raise flooded(self._config.limits.reply_bytes)
        self.seconds += max(0, took)
        self.calls.append({"request": {"name": name, "arguments": arguments}, "reply": reply.text})
        return reply

    def _may_be_refusal(self, reply: ToolReply) -> bool:
        """An answer about a function called rate_limit is not one."""
        failed = reply.failed or re.match(r"\W*(error|rate )", reply.text, re.IGNORECASE)
        return self._config.hosted and bool(failed)
