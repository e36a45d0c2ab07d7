"""The command transport runs a command line for each call.

The commands are started by a relay that stays inside the sandbox, so that building the sandbox
is not charged to every query.
"""

import json
import sys
import time
from pathlib import Path

from submissions.formats.system import Arguments, ToolError
from submissions.transports.base import Launch, ToolReply
from submissions.transports.process import too_much_output


class CommandTransport:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        relay = Path(__file__).with_name("relay.py")
        self._process = launch.start([sys.executable, "-I", str(relay), str(launch.reply_bytes)])

    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        deadline = time.monotonic() + seconds
        self._process.send(json.dumps([name, *arguments]).encode(), deadline)
        while not (lines := self._process.receive(deadline)):
            pass
        done = json.loads(lines[0])
        if "unstarted" in done:
            raise ToolError("the tool could not be started", done["unstarted"])
        if "flooded" in done:
            raise too_much_output(self._launch.reply_bytes)
        return ToolReply(done["output"], failed=done["code"] not in self._launch.exit_codes)

    def schemas(self) -> None:
        return None

    def close(self) -> None:
        self._process.stop()
