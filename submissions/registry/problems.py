"""This module finds the mistakes in a system.toml, and gives each a line and a remedy."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from pydantic import ValidationError

from groundtruth.errors import suggest
from submissions.formats import placeholders
from submissions.formats.config import (
    OF_LANGUAGE_SERVERS,
    THROUGH,
    Call,
    Operation,
    SystemConfig,
    Table,
)

Keys = tuple[str | int, ...]
Problem = tuple[Keys, str]

_ONLY_FOR = {
    **dict.fromkeys(["reindex", "restart", "at_start"], "refresh"),
    **dict.fromkeys(["by", "stale", "with_key"], "recall"),
    **dict.fromkeys(["refusal", "approval", "to_delete"], "edit"),
}
_TEMPLATES = {*Call.model_fields, "in_class", "in_module", "at_start", "url", "headers"}
_TEMPLATES |= {"initialization_options", "configuration", "open", "to_delete", "with_key"}
_TRANSPORT_OF = {
    **dict.fromkeys(["initialization_options", "configuration", "ready", "open"], "lsp"),
    "ids": "jsonl",
}
_NEEDS = {"remember": "recall", "recall": "remember"}
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|node|perl|ruby")


def from_validation(error: ValidationError) -> list[Problem]:
    problems: dict[Keys, Problem] = {}
    for found in error.errors():
        keys = tuple(key for key in found["loc"] if key != "[key]")
        # pydantic reports on each of this key's two types, of which the list comes last.
        keys = keys[:1] if keys[0] == "shares_oracle" else keys
        if found["type"] == "extra_forbidden":
            cause = _unknown_key(str(keys[-1]))
        elif found["type"] == "missing":
            cause = "is missing. Add it."
        elif found["type"] == "value_error":
            cause = found["msg"].removeprefix("Value error, ") + "."
        elif keys == ("format",):
            cause = f"is {found['input']!r}, but this plumbrank reads 1. Write 1, or upgrade."
        else:
            cause = f"cannot be {found['input']!r}. {found['msg'].replace('Input', 'It', 1)}."
        problems[keys] = _problem(keys, cause)
    return list(problems.values())


def between_keys(config: SystemConfig) -> Iterator[Problem]:
    """Yield the problems that no one key shows alone."""
    yield from _unknown_placeholders(config)
    for path in map(PurePosixPath, config.files):
        if path.is_absolute() or ".." in path.parts:
            yield _problem(("files",), f"names {path}. Give a path inside the scratch HOME.")
    for name in sorted(config.unavailable.keys() & config.operations.keys()):
        yield _problem(("unavailable", name), f"also has [operations.{name}]. Remove one of them.")
    if (server := config.server) is None:
        if config.operations:
            yield _problem(("server",), "is missing. Add it, with a transport.")
        return

    if server.transport in ("mcp", "lsp", "jsonl") and not server.command:
        yield _problem(("server", "command"), "is missing. Add the command that starts the tool.")
    if server.transport == "mcp-http" and not re.match("https?://|{", server.url or ""):
        yield _problem(("server", "url"), "is missing. Add the server's http(s) address.")
    if server.transport == "mcp-http" and not (server.command or config.hosted):
        yield _problem(("server",), "is not started here. Add its command, or hosted = true.")
    for key in sorted(server.model_fields_set & _TRANSPORT_OF.keys()):
        if _TRANSPORT_OF[key] != server.transport and getattr(server, key):
            cause = f"means something to the {_TRANSPORT_OF[key]} transport only. Remove it."
            yield _problem(("server", key), cause)
    if any(p.startswith("/") or ".." in p.split("/") or not p for p in server.open or []):
        yield _problem(("server", "open"), "must name files in the corpus, as in src/**/*.ts.")
    needed = {"command": "command", "jsonl": None}.get(server.transport, "tool")
    if look_up := config.look_up:
        if not getattr(look_up, needed or "tool"):
            yield _problem(("look_up",), f"has no {needed or 'tool'}. Add it.")
        for group in sorted({"id", "path"} - re.compile(look_up.pattern).groupindex.keys()):
            yield _problem(("look_up", "pattern"), f"finds no {group}. Add (?P<{group}>...).")
    for name, operation in config.operations.items():
        if through := operation.through:
            if THROUGH.get(name) != through or through not in config.operations:
                ways = " or ".join(f"{one} through {other}" for one, other in THROUGH.items())
                cause = f"cannot be used here. Use {ways}, with a table for the latter."
                yield _problem(("operations", name, "through"), cause)
        elif name == "refresh":
            yield from _of_refresh(config, operation)
        elif server.transport == "lsp" and name in OF_LANGUAGE_SERVERS and not operation.tool:
            for key in sorted(operation.model_fields_set - {"line_base", "skip_kinds"}):
                if getattr(operation, key) != getattr(Operation(), key):
                    cause = "is not used by the standard requests. Remove it, or add a `tool`."
                    yield _problem(("operations", name, key), cause)
        elif needed and not getattr(operation, needed):
            cause = f"is missing, and the {server.transport} transport needs it. Add it."
            yield _problem(("operations", name, needed), cause)
        if "text" in placeholders.used(_shell_script(operation.command or [])):
            cause = 'has {text} in a script, which would run it. Pass it after the script, as "$1".'
            yield _problem(("operations", name, "command"), cause)
        for key in sorted(operation.model_fields_set & _ONLY_FOR.keys()):
            if _ONLY_FOR[key] != name:
                cause = f"means nothing here. Move it to [operations.{_ONLY_FOR[key]}]."
                yield _problem(("operations", name, key), cause)
        if operation.approval and not operation.refusal:
            cause = "needs `refusal` beside it, or no edit could be stopped. Add that."
            yield _problem(("operations", name, "approval"), cause)
        if name in _NEEDS and _NEEDS[name] not in config.operations:
            cause = f"is of no use without [operations.{_NEEDS[name]}]. Add that."
            yield _problem(("operations", name), cause)
        pattern = operation.pattern if name != "recall" else None
        if pattern and "path" not in re.compile(pattern).groupindex:
            yield _problem(("operations", name, "pattern"), "finds no path. Add (?P<path>...).")
    if server.transport == "command" and any(step.tool for step in config.index):
        yield _problem(("index",), "calls a tool, but there is no server. Give a command.")


def _of_refresh(config: SystemConfig, refresh: Operation) -> Iterator[Problem]:
    keys = ("operations", "refresh")
    if refresh.reindex and not config.index:
        yield _problem((*keys, "reindex"), "has no [[index]] step to run. Remove it.")
    if refresh.at_start and not refresh.at_start.tool:
        yield _problem((*keys, "at_start"), "names no tool. Add at_start.tool.")
    if (
        config.server
        and config.server.transport == "command"
        and (refresh.tool or refresh.at_start)
    ):
        yield _problem(keys, "calls a tool, but there is no server. Give a command.")


def line_of(text: str, keys: Keys) -> int:
    """Find the line of the deepest of `keys` that is written, as tomllib keeps no positions."""
    lines = text.splitlines()
    at, name = 0, ""
    for key in keys:
        if isinstance(key, int):
            headers = [n for n, line in enumerate(lines) if re.match(rf"\s*\[\[.*{name}]]", line)]
            at = headers[key] if key < len(headers) else at
        else:
            name = re.escape(key)
            written = re.compile(rf"""[^#]*?(^|[\s\[{{.,])["']?{name}["']?\s*[=\].]""")
            at = next((n for n in range(at, len(lines)) if written.match(lines[n])), at)
    return at + 1


def _shell_script(command: list[str]) -> str:
    """Return the script that follows `sh -c`, `python -c` and their like."""
    for program, option, script in zip(command, command[1:], command[2:], strict=False):
        if _INTERPRETER.fullmatch(PurePosixPath(program).name) and re.fullmatch(
            "-[a-z]*[ce]", option
        ):
            return script
    return ""


def _problem(keys: Keys, cause: str) -> Problem:
    return keys, f"{'.'.join(key for key in keys if isinstance(key, str))} {cause}"


def _unknown_key(key: str) -> str:
    tables = [*Table.__subclasses__(), *Call.__subclasses__()]
    known = {name for table in tables for name in table.model_fields}
    if key in SystemConfig.model_fields:
        return "does not belong in this table. Move it above the first [table]."
    if key in known:
        return "does not belong in this table. Move it to its own."
    return f"is not a key of system.toml. {suggest(key, known)}"


def _unknown_placeholders(config: SystemConfig) -> Iterator[Problem]:
    known = {*placeholders.OF_WORKSPACE, *config.settings, *config.keys}
    known |= {name for step in config.index for name in step.capture}
    # A setting that only some languages give needs a value for the others too.
    own = [set(language.settings) for language in config.languages.values()]
    known |= set.intersection(*own) if own else set()
    places: list[tuple[Keys, object]] = [(("env",), config.env), (("files",), config.files)]
    places += [(("settings",), config.settings), (("install", "commands"), config.install.commands)]
    for name, language in config.languages.items():
        for key in ("settings", "env", "commands"):
            places.append((("languages", name, key), getattr(language, key)))
    tables: list[tuple[Keys, Table]] = [(("index", n), s) for n, s in enumerate(config.index)]
    tables += [(("operations", name), table) for name, table in config.operations.items()]
    tables += [(("server",), config.server)] if config.server else []
    tables += [(("look_up",), config.look_up)] if config.look_up else []
    for keys, table in tables:
        places += [((*keys, k), v) for k, v in table.model_dump(include=_TEMPLATES).items()]

    for keys, template in places:
        asked = {*placeholders.OF_REQUEST, *placeholders.OF_TEXT}
        allowed = known | asked if keys[0] == "look_up" else known
        if keys[0] == "operations" and keys[1] != "refresh":
            allowed = known | asked | ({"id"} if config.look_up else set())
        for name in sorted(set(placeholders.used(template)) - allowed):
            cause = f"uses {{{name}}}, which is no placeholder there. {suggest(name, allowed)}"
            yield _problem(keys, cause)
