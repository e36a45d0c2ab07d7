"""This module opens a system's folder: it reads system.toml, applies --set and checks it."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from groundtruth.errors import InputError, suggest
from groundtruth.host.toml_files import read_toml
from submissions.formats.config import DESCRIPTIVE, SystemConfig, takes_a_list
from submissions.formats.runfiles import SYSTEMS, bundled_systems
from submissions.registry.problems import Problem, between_keys, from_validation, line_of

CONFIG_FILE = "system.toml"

_BESIDE_SYSTEM = re.compile(r"\{system}/([\w./+-]+)")


@dataclass(frozen=True)
class SystemFolder:
    path: Path
    config: SystemConfig

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def title(self) -> str:
        return self.config.title or self.name

    @property
    def local_builds(self) -> list[Path]:
        """The files and folders of this machine that settings and pins point at."""
        install = self.config.install
        words = [*self.config.settings.values(), *install.pypi, *install.npm]
        return [Path(word) for word in words if word.startswith("/") and Path(word).exists()]

    def in_language(self, language: str) -> "SystemFolder":
        return SystemFolder(self.path, self.config.in_language(language))

    def changed(self, **keys: Any) -> "SystemFolder":
        return SystemFolder(self.path, self.config.model_copy(update=keys))

    def without_keys(self, text: str) -> str:
        """Strike the system's secrets from a text, both as they are and as JSON escapes them."""
        keys = [os.environ[name] for name in self.config.keys]
        # The longest goes first, in case one holds another.
        for key in sorted({*keys, *(json.dumps(key)[1:-1] for key in keys)}, key=len, reverse=True):
            text = text.replace(key, "[key]")
        return text

    def setup_digest(self) -> str:
        """The digest changes with whatever could change an answer, so that no run mixes setups."""
        table = self.config.model_dump(mode="json", exclude=DESCRIPTIVE, exclude_defaults=True)
        text = json.dumps(table, sort_keys=True)
        digest = hashlib.sha256(text.encode())
        # A system borrows another's code by naming it, as in PYTHONPATH = "{system}/../ripgrep".
        named = [self.path / path for path in _BESIDE_SYSTEM.findall(text) if ".." in path]
        for place in [self.path, *named]:
            for file in [place] if place.is_file() else sorted(place.glob("*.py")):
                digest.update(file.read_bytes())
        digest.update(self.local_build_stamp().encode())
        return digest.hexdigest()

    def local_build_stamp(self) -> str:
        return " ".join(str(path.stat().st_mtime_ns) for path in self.local_builds)


def open_system(system: str | Path, changes: Sequence[str] = ()) -> SystemFolder:
    """Open a bundled system by name, or any by its folder. `changes` are KEY=VALUE."""
    file = _locate(system) / CONFIG_FILE
    table, text = read_toml(file)
    for change in changes:
        _apply(change, table)

    problems: list[Problem]
    try:
        config = SystemConfig.model_validate(table)
    except ValidationError as error:
        problems = from_validation(error)
    else:
        if not (problems := list(between_keys(config))):
            return SystemFolder(file.parent.resolve(), config)
    raise InputError(*(f"{file}:{line_of(text, keys)}: {said}" for keys, said in problems))


def _locate(system: str | Path) -> Path:
    if system in bundled_systems():
        return SYSTEMS / system
    path = Path(system)
    folder = path.parent if path.name == CONFIG_FILE else path
    if (folder / CONFIG_FILE).is_file():
        return folder
    if folder.is_dir():
        raise InputError(f"{folder}: holds no {CONFIG_FILE}. Start one with: submissions new NAME")
    raise InputError(
        f"{system}: no such system or folder. {suggest(str(system), bundled_systems())}"
    )


def _apply(change: str, table: dict[str, Any]) -> None:
    key, equals, text = change.partition("=")
    if not equals:
        raise InputError(f"--set {change}: has no value. Write it as KEY=VALUE.")
    settings = table.get("settings", {})
    *parents, last = ["settings", key] if key in settings else key.split(".")
    if (parents or [last])[0] not in SystemConfig.model_fields:
        known = [*settings, *SystemConfig.model_fields]
        raise InputError(f"--set {key}: no such setting or key. {suggest(key, known)}")
    for parent in parents:
        table = table.setdefault(parent, {})
        if not isinstance(table, dict):
            raise InputError(f"--set {key}: {parent} is not a table. Set it whole.")
    was_text = isinstance(table.get(last), str) and not takes_a_list(last)
    is_text = was_text or parents in (["settings"], ["env"])
    table[last] = _anchored(text if is_text else _parsed(text))


def _parsed(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _anchored(value: Any) -> Any:
    """Tools run in a scratch folder, where a path relative to the user's would mean nothing."""
    if isinstance(value, list):
        return [_anchored(item) for item in value]
    if isinstance(value, str) and "/" in value and (path := Path(value).expanduser()).exists():
        return str(path.absolute())
    return value
