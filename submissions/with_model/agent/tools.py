"""This module offers a system's tools to a model, beside bash."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from submissions.formats.config import SystemConfig
from submissions.formats.system import Request
from submissions.runner.plan import hits_asked
from submissions.runner.session import QueryResult, explain
from submissions.with_model.agent.running_system import RunningSystem

_LONGEST_REPLY = 100_000
# These would run the model's commands outside the sandbox that is meant for them.
_RUNS_COMMANDS = re.compile(r"shell|terminal|bash|repl$|(exec|execute|run).?(command|code)", re.I)

_PARAMETERS = {
    "name": {"type": "string", "description": "Its name, without its class or module."},
    "path": {"type": "string", "description": "Its file, from the top of the repository."},
    "line": {"type": "integer", "description": "The line of its `def` or `class`."},
    "text": {"type": "string", "description": "What the code does, in words."},
}
_TARGET = ("name", "path", "line")
# For a system that does not speak MCP, and so has no description of itself.
_OPERATIONS = {
    "find": ("Find where a function, method or class is defined.", ("name",)),
    "search": ("Search the repository for the code that a sentence describes.", ("text",)),
    "callers": ("List what calls a function.", _TARGET),
    "callees": ("List what a function calls.", _TARGET),
    "impact": ("List what reaches a function within two calls.", _TARGET),
    "subclasses": ("List the classes that inherit directly from a class.", _TARGET),
}


def has_tools(config: SystemConfig) -> bool:
    return _speaks_mcp(config) or any(name in config.operations for name in _OPERATIONS)


class Tools:
    def __init__(self, running: RunningSystem, seen_at: Path) -> None:
        """`seen_at` is the path that the system's folder has for the model's commands."""
        self._running, self._session = running, running.session
        self._theirs, self._ours = str(running.folder), str(seen_at)
        self._is_mcp = _speaks_mcp(running.system.config)
        self._files = _modification_times(running.folder)
        self.calls = self.errors = 0
        if self._is_mcp:
            instructions, listed = self._session.description()
        else:
            offered = [name for name in _OPERATIONS if name in running.system.config.operations]
            instructions, listed = "", [_described(name) for name in offered]
        listed = [tool for tool in listed if not _RUNS_COMMANDS.search(tool["name"])]
        # Providers take only such names.
        tools = {re.sub(r"[^A-Za-z0-9_-]", "_", tool["name"])[:64]: tool for tool in listed}
        self._names = {name: tool["name"] for name, tool in tools.items()}
        self.schemas = [_as_function(name, tool, self._shown) for name, tool in tools.items()]
        self.briefing = (
            f"Beside bash you have these tools, which work on {seen_at}: {', '.join(tools)}. "
            f"A response may call them in place of bash.\n{self._shown(instructions)}"
        )

    def offers(self, name: str) -> bool:
        return name in self._names

    def call(self, name: str, arguments: str) -> str:
        """Call a tool, and return what the model is shown. A failure is shown too, and counted."""
        self.calls += 1
        try:
            answer = self._answer(self._names[name], self._parsed(name, arguments))
        except ValueError as error:
            return f"Error: {error}"
        replies = [call["reply"] for call in answer.calls]
        if answer.fault:
            self.errors += 1
            replies = replies or [f"Error: {explain(answer.fault)}"]
        text = self._shown("\n".join(replies)) or "(no output)"
        cut = len(text) - _LONGEST_REPLY
        return f"{text[:_LONGEST_REPLY]}\n({cut} more characters were cut)" if cut > 0 else text

    def _parsed(self, name: str, text: str) -> dict[str, Any]:
        ours = re.compile(rf'(?<=[^\\]"){re.escape(self._ours)}(?=[/"])')
        arguments = json.loads(ours.sub(self._theirs, text) or "{}")
        if not isinstance(arguments, dict):
            raise ValueError("the arguments are not a JSON object.")
        if self._is_mcp:
            return arguments
        wanted = _OPERATIONS[name][1]
        for key in wanted:
            if type(arguments.get(key)) is not (int if key == "line" else str):
                raise ValueError(f"{key} is missing, or is no {_PARAMETERS[key]['type']}.")
        if "path" in wanted:
            arguments["path"] = self._session.paths.relative(arguments["path"])
        return {key: arguments[key] for key in wanted}

    def _answer(self, name: str, arguments: dict[str, Any]) -> QueryResult:
        if (files := _modification_times(self._running.folder)) != self._files:
            self._files = files
            self._session.paths.add(files)
            if fault := self._session.refresh():
                return QueryResult(fault=fault)
        if self._is_mcp:
            return self._session.call(name, arguments)
        depth = 2 if name == "impact" else None
        request = Request(operation=name, depth=depth, limit=hits_asked(name), **arguments)
        return self._session.answer(request)

    def _shown(self, text: str) -> str:
        return self._running.system.without_keys(text).replace(self._theirs, self._ours)


def _speaks_mcp(config: SystemConfig) -> bool:
    return bool(config.server and config.server.transport.startswith("mcp"))


def _described(operation: str) -> dict[str, Any]:
    description, keys = _OPERATIONS[operation]
    properties = {key: _PARAMETERS[key] for key in keys}
    schema = {"type": "object", "properties": properties, "required": list(keys)}
    return {"name": operation, "description": description, "inputSchema": schema}


def _as_function(name: str, tool: dict[str, Any], shown: Callable[[str], str]) -> dict[str, Any]:
    function = {
        "name": name,
        "description": tool.get("description") or "",
        "parameters": {"properties": {}} | tool["inputSchema"],
    }
    return {"type": "function", "function": json.loads(shown(json.dumps(function)))}


def _modification_times(folder: Path) -> dict[str, int]:
    """Return when each Python file was last changed. No link is followed."""
    stamps = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for path in (os.path.join(parent, name) for name in names if name.endswith(".py")):
            with suppress(OSError):
                stamps[path[len(str(folder)) + 1 :]] = os.lstat(path).st_mtime_ns
    return stamps
