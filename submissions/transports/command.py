"""The command transport runs a command line for each call.

The commands are started by a relay that stays inside the sandbox, so that building the sandbox
is not charged to every query.
"""

import json
import sys
from pathlib import Path

from submissions.formats.system import Arguments, ToolError
from submissions.transports.base import Launch, ToolReply
from submissions.transports.lines import LinesTransport
from submissions.transports.process import too_much_output


class CommandTransport(LinesTransport):
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        relay = Path(__file__).with_name("relay.py")
        self._process = launch.start([sys.executable, "-I", str(relay), str(launch.reply_bytes)])

    def call(self, name: str, arguments: Arguments, seconds: float) -> ToolReply:
        done = json.loads(self._exchange([name, *arguments], seconds))
        if "unstarted" in done:
            raise ToolError("the tool could not be started", done["unstarted"])
        if "flooded" in done:
            raise too_much_output(self._launch.reply_bytes)
        return ToolReply(done["output"], failed=done["code"] not in self._launch.exit_codes)
