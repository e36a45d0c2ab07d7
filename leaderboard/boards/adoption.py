"""What a reader needs in order to adopt a system is read from its system.toml."""

import json
import re
import shlex
from typing import Any

from submissions.formats.config import SystemConfig
from submissions.formats.placeholders import fill, used
from submissions.registry.folder import SystemFolder

KINDS = {
    "mcp": "MCP server",
    "lsp": "language server",
    "other": "other tool",
    "baseline": "baseline",
}
_KIND_OF_TRANSPORT = {"mcp": "mcp", "mcp-http": "mcp", "lsp": "lsp"}

LICENCE_CLASSES = ("permissive", "copyleft", "other")
"""The classes run from the one that allows most to the one that allows least."""
_SPDX_IDS = {
    "permissive": r"MIT(-0)?|Apache-2\.0|BSD-[23]-Clause|0BSD|ISC|Unlicense|Zlib|BSL-1\.0",
    "copyleft": r"([AL]?GPL|MPL|EPL|EUPL)-\d\.\d(\+|-only|-or-later)?",
}

PLACEHOLDERS = {
    "corpus": "the folder of your code",
    "corpus_name": "a name for your code",
    "corpus_version": "its version",
    "language": "its language",
    "home": "the tool's home folder",
    "cache": "a folder that is kept between runs",
    "system": "the folder of this entry's files",
    "environment": "the folder that the tool is installed in",
    "port": "a free port",
}


def kind_of(config: SystemConfig) -> str:
    """Say how the system was run, as a key of KINDS."""
    if config.baseline:
        return "baseline"
    return _KIND_OF_TRANSPORT.get(config.server.transport if config.server else "", "other")


def licence_class(licence: str | None) -> str:
    """Class an SPDX id, or several joined by OR and AND. Any other text is "other"."""

    def of_id(name: str) -> int:
        known = (c for c, ids in _SPDX_IDS.items() if re.fullmatch(ids, name.strip(), re.I))
        return LICENCE_CLASSES.index(next(known, "other"))

    bare = re.sub(r" WITH [\w.-]+-exception\b", "", licence or "")
    choices = [max(map(of_id, choice.split(" AND "))) for choice in bare.split(" OR ")]
    return LICENCE_CLASSES[min(choices)]


def install_lines(config: SystemConfig) -> list[str]:
    """The commands that install the version that was run, in order."""
    install = config.install
    commands = [
        *([["pip", "install", *install.pypi]] if install.pypi else []),
        *([["npm", "install", *install.npm]] if install.npm else []),
        *(["curl", "-LO", download.url] for download in install.downloads),
        *(["hf", "download", m.repo, *m.files, "--revision", m.revision] for m in install.models),
        *_with_settings(install.commands, config),
    ]
    return [shlex.join(command) for command in commands]


def language_install_lines(config: SystemConfig) -> dict[str, list[str]]:
    """For each language that needs more, the commands that follow those of `install_lines`."""
    return {
        language: [shlex.join(command) for command in _with_settings(more.commands, config)]
        for language, more in config.languages.items()
        if more.commands
    }


def index_lines(config: SystemConfig) -> list[str]:
    """The steps that index a project. A step that calls one of the server's tools is a comment."""
    return [
        shlex.join(step["command"])
        if "command" in step
        else f"# Call its tool {step['tool']} with {json.dumps(step['arguments'])}"
        for step in _with_settings([step.model_dump() for step in config.index], config)
    ]


def server_settings(system: SystemFolder) -> str | None:
    """The server's settings as JSON. For MCP, this is the entry that MCP clients take."""
    config = system.config
    if not config.server:
        return None
    entry = config.server.model_dump(mode="json", exclude_defaults=True, exclude={"transport"})
    if command := entry.pop("command", None):
        entry = {"command": command[0], "args": command[1:]} | entry
    if env := config.env | dict.fromkeys(config.keys, "YOUR KEY"):
        entry["env"] = env
    if not entry:
        return None
    entry = _with_settings(entry, config)
    is_mcp = _KIND_OF_TRANSPORT.get(config.server.transport) == "mcp"
    text = json.dumps({"mcpServers": {system.name: entry}} if is_mcp else entry, indent=2)
    # A command's words read best on one line. JSON has no line break inside a string.
    return re.sub(r"\[\n[^\[\]]*?\n *\]", lambda words: re.sub(r"\n *", " ", words[0]), text)


def home_files(config: SystemConfig) -> dict[str, str]:
    return _with_settings(config.files, config)


def language_settings(config: SystemConfig) -> dict[str, dict[str, str]]:
    """For each language, what it sets of the placeholders and variables that the page shows."""
    shown = _shown_placeholders(config)
    found = {
        language: {f"{{{k}}}": v for k, v in more.settings.items() if k in shown} | more.env
        for language, more in config.languages.items()
    }
    return {language: values for language, values in found.items() if values}


def placeholders(config: SystemConfig) -> dict[str, str]:
    """The placeholders that a reader must fill in, each with what it stands for."""
    shown = _shown_placeholders(config)
    return {f"{{{name}}}": meaning for name, meaning in PLACEHOLDERS.items() if name in shown}


def _shown_placeholders(config: SystemConfig) -> set[str]:
    parts = config.model_dump(mode="json", include={"server", "index", "env", "files", "install"})
    return set(used(_with_settings(parts, config)))


def _with_settings(template: Any, config: SystemConfig) -> Any:
    """Fill in the settings that hold for every language, and leave other placeholders alone."""
    by_language = {name for more in config.languages.values() for name in more.settings}
    settings = {k: v for k, v in config.settings.items() if k not in by_language}
    return fill(template, {name: f"{{{name}}}" for name in used(template)} | settings)
