"""This module decides which of the machine's files a tool sees in its sandbox."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from groundtruth.host.cache import cache_dir
from groundtruth.host.sandbox import with_surroundings
from submissions.formats.config import DESCRIPTIVE
from submissions.formats.runfiles import SYSTEMS
from submissions.registry.folder import SystemFolder
from submissions.registry.install import Environment

KEPT_CACHES = "kept"
"""The folder of the cache in which systems keep work between runs."""
CERTIFICATE_VARIABLES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)

_PACKAGE = SYSTEMS.parent


def hidden_folders(system: SystemFolder, gold: Sequence[Path]) -> list[Path]:
    """Return the folders that hold answers, which may lie inside one that the tool needs."""
    folders = [*gold, system.path / "runs", *SYSTEMS.glob("*/runs")]
    folders += [_PACKAGE / "outcomes", _PACKAGE.parent / ".git"]
    # The cache holds imported gold, and the docstrings that a corpus was stripped of.
    folders += [p for p in cache_dir().glob("*") if p.name not in ("environments", KEPT_CACHES)]
    if sources := os.environ.get("PLUMBRANK_SOURCES"):
        folders.append(Path(sources).expanduser())
    return [folder.resolve() for folder in folders]


def needed_paths(
    system: SystemFolder, environment: Environment, hidden: Sequence[Path]
) -> list[Path]:
    """Return the tool's own files and programs, and the paths that its system.toml names."""
    # The transports run scripts of their own in the sandbox, with this Python.
    needed = [_PACKAGE / "transports", Path(sys.prefix), Path(sys.base_prefix)]
    needed += [system.path, environment.folder, *environment.programs.values()]
    for variable in [*system.config.keys, *(CERTIFICATE_VARIABLES if system.config.hosted else ())]:
        if os.path.exists(value := os.environ.get(variable, "")):
            needed.append(Path(value))
    named = [*environment.programs.values(), *_named_paths(system)]
    never = [
        *hidden,
        Path("/dev"),
        Path("/proc"),
        *([] if system.config.hosted else [Path("/run")]),
    ]
    around = {folder for path in named for folder in with_surroundings(path)}
    return needed + [path for path in around if not _is_inside(path, never)]


def _named_paths(system: SystemFolder) -> Iterator[Path]:
    """A path may be a whole value, or a part as in `--model=/opt/model` or `/opt/a:/opt/b`."""
    for text in _strings(system.config.model_dump(mode="json", exclude=DESCRIPTIVE)):
        for word in {text, *re.split(r"""[\s:=,;"']""", text)}:
            path = word.replace("{system}", str(system.path))
            exists = path.startswith("/") and os.path.exists(path)
            if exists and not _is_inside(Path(path), [system.path]):
                yield Path(path)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    forms = (Path(os.path.abspath(path)), path.resolve())
    return any(form.is_relative_to(folder) for folder in folders for form in forms)
