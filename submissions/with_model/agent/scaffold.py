"""This module joins mini-swe-agent's loop and prompts to our model client and sandbox."""

import os
import time
from functools import cache
from types import SimpleNamespace
from typing import Any

from groundtruth.errors import needs_extra
from groundtruth.host.cache import cache_dir
from groundtruth.host.confined import Confinement, Limits
from submissions.with_model.agent.tools import Tools
from submissions.with_model.models.client import Model, ModelReply, Refused, Usage
from submissions.with_model.models.reply import Message, ToolCall

# On import it would greet the user, and load settings of theirs that differ between machines.
os.environ["MSWEA_SILENT_STARTUP"] = "1"
os.environ["MSWEA_GLOBAL_CONFIG_DIR"] = str(cache_dir() / "mini-swe-agent")

with needs_extra("models"):
    import minisweagent
    import yaml
    from jinja2 import Template
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.exceptions import Submitted
    from minisweagent.models.utils import actions_toolcall

NAME = f"mini-swe-agent {minisweagent.__version__}"
COMMAND_LIMITS = Limits(seconds=60)
REPLY_TOKENS = 8192

_SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
# Read from standard input, a command may be of any length and hold any byte.
_BASH = ["bash", "-c", 'eval "$(cat)"']
_THIS_MACHINE = """
There is no network, so nothing can be installed. Only {{folder}} lasts between commands.
{{briefing}}"""


class Attempt:
    """An attempt is one agent on one issue. To the scaffold it is both model and environment."""

    config = None

    def __init__(self, model: Model, where: Confinement, tools: Tools | None, steps: int) -> None:
        self._model, self._where, self._tools = model, where, tools
        self._schemas = [actions_toolcall.BASH_TOOL, *(tools.schemas if tools else [])]
        self.spent = Usage()
        self.seconds = 0.0
        """A cached reply counts with the time that it first took."""
        self.agent = DefaultAgent(self, self, **_prompts(), step_limit=steps, cost_limit=0)

    def solve(self, issue: str, briefing: str) -> tuple[str, str]:
        """Return how the attempt ended, in the scaffold's word, and the patch submitted."""
        try:
            end = self.agent.run(issue, folder=self._where.folder, briefing=briefing)
        except Refused:
            return "Refused", ""
        return end["exit_status"], end["submission"]

    def ask_afterwards(self, question: str) -> str:
        """Ask the model once more, with the whole attempt in view. A refusal gives no text."""
        messages = [message for message in self.agent.messages if message["role"] != "exit"]
        # Providers refuse a conversation in which a call, like the last step's, has no result.
        messages += [
            {"role": "tool", "tool_call_id": call["id"], "content": "The attempt has ended."}
            for call in messages[-1].get("tool_calls", [])
        ]
        try:
            return self._ask([*messages, {"role": "user", "content": question}]).text.strip()
        except Refused:
            return ""

    def query(self, messages: list[Message], **_: Any) -> Message:
        reply = self._ask(messages)
        ours = {
            call: {"call": vars(call), "tool_call_id": call.id}
            for call in reply.tool_calls
            if self._tools and self._tools.offers(call.name)
        }
        others = [call for call in reply.tool_calls if call not in ours]
        # The scaffold reads the bash calls, and words the complaint about anything else.
        commands = iter(_commands(others, reply.truncated) if others or not ours else [])
        actions = [ours.get(call) or next(commands) for call in reply.tool_calls]
        return reply.message() | {"extra": {"actions": actions}}

    def execute(self, action: dict[str, Any], cwd: str = "") -> dict[str, Any]:
        began = time.monotonic()
        try:
            if self._tools and (call := action.get("call")):
                return {"output": self._tools.call(call["name"], call["arguments"])}
            ran = self._where.run(_BASH, str(action["command"]).encode(errors="replace"))
        finally:
            self.seconds += time.monotonic() - began
        first, _, patch = ran.output.lstrip().partition("\n")
        if first.strip() == _SUBMIT and ran.returncode == 0:
            end = {"exit_status": "Submitted", "submission": patch}
            raise Submitted({"role": "exit", "content": patch, "extra": end})
        stopped = ran.stopped_by and f"The command passed its limit on {ran.stopped_by}."
        return {"output": ran.output, "returncode": ran.returncode, "exception_info": stopped}

    def format_observation_messages(
        self, message: Message, outputs: list[Message], template_vars: Message | None = None
    ) -> list[Message]:
        of_command = Template(_settings()["model"]["observation_template"])
        return [
            {
                "role": "tool",
                "tool_call_id": action["tool_call_id"],
                "content": said["output"] if "call" in action else of_command.render(output=said),
            }
            for action, said in zip(message["extra"]["actions"], outputs, strict=True)
        ]

    def format_message(self, **message: Any) -> Message:
        return message

    def get_template_vars(self, **_: Any) -> dict[str, Any]:
        return {}

    def serialize(self) -> dict[str, Any]:
        return {}

    def _ask(self, messages: list[Message]) -> ModelReply:
        sent = [{k: v for k, v in message.items() if k != "extra"} for message in messages]
        reply = self._model.ask(sent, max_tokens=REPLY_TOKENS, tools=self._schemas)
        self.spent.add(reply.input_tokens, reply.output_tokens)
        self.seconds += reply.seconds
        return reply


def estimate_first_call(model: Model, issue: str) -> None:
    """Count the control arm's first call for a dry run. Later calls depend on the replies."""
    prompts = _prompts()
    task = Template(prompts["instance_template"]).render(task=issue, folder="/workspace")
    messages = [
        {"role": "system", "content": Template(prompts["system_template"]).render()},
        {"role": "user", "content": task},
    ]
    model.ask(messages, max_tokens=REPLY_TOKENS, tools=[actions_toolcall.BASH_TOOL])


def _commands(calls: list[ToolCall], truncated: bool) -> list[dict[str, Any]]:
    return actions_toolcall.parse_toolcall_actions(
        [SimpleNamespace(id=call.id, function=call) for call in calls],
        format_error_template=_settings()["model"]["format_error_template"],
        template_kwargs={"finish_reason": "length" if truncated else "stop"},
    )


def _prompts() -> dict[str, Any]:
    theirs = _settings()["agent"]
    task = theirs["instance_template"].replace("/testbed", "{{folder}}") + _THIS_MACHINE
    return {"system_template": theirs["system_template"], "instance_template": task}


@cache
def _settings() -> dict[str, Any]:
    file = minisweagent.package_dir / "config" / "benchmarks" / "swebench.yaml"
    return yaml.safe_load(file.read_text(encoding="utf-8"))
