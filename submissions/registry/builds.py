"""This module notices when a program on this machine, which a system names, has been rebuilt."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from groundtruth.host.sandbox import with_surroundings
from submissions.formats.config import DESCRIPTIVE
from submissions.formats.runfiles import RECORD_ENDING
from submissions.registry.folder import CONFIG_FILE, SystemFolder

_PATH = re.compile(r"""(?<![^\s:=,;"'])(?:\{system})?/[^\s:=,;"'\\]+""")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".jar", ".so", ".node", ".wasm")
_PROJECT_FILES = ("pyproject.toml", "package.json")
_NOT_BUILDS = ("/dev", "/proc", "/sys", "/run", "/usr", "/bin", "/etc")
_SKIPPED = ("__pycache__", "node_modules")


def tool_digest(system: SystemFolder, programs: Iterable[Path] = ()) -> str:
    """The digest changes with whatever could change the tool's reply to a given call.

    So it leaves out [operations] and adapter.py, which choose the calls and read the replies.
    """
    table = system.config.model_dump(mode="json", exclude=DESCRIPTIVE, exclude_defaults=True)
    text = json.dumps(table, ensure_ascii=False)
    files = {*programs, *system.path.glob("*.py")}
    packages = [*system.config.install.pypi, *system.config.install.npm]
    # A whole value may hold spaces. A part of one, as in --model=/opt/model, is taken not to.
    for word in {*_PATH.findall(text), *re.findall(r'"((?:\{system})?/[^"]+)"', text)}:
        path = Path(os.path.abspath(word.replace("{system}", str(system.path))))
        if word not in packages:
            files.update(_files_of(path, system.path, is_code=word.startswith("{system}")))
    files -= {system.path / name for name in (CONFIG_FILE, "adapter.py") if name not in text}
    table.pop("operations", None)
    stamps = sorted(_stamp(file, system.path) for file in files)
    return _digest([table, pins_stamp(system), stamps])


def pins_stamp(system: SystemFolder) -> str:
    """The stamp changes with the local files and folders that [install] names as packages."""
    pins = system.config.install
    files: list[Path] = []
    for pin in (Path(pin) for pin in [*pins.pypi, *pins.npm] if pin.startswith("/")):
        files += _walk(pin, _left_by_pip(pin, system)) if pin.is_dir() else [pin]
    reading = {system.path / CONFIG_FILE, system.path / "adapter.py"}
    return _digest(sorted(_stamp(file, system.path) for file in files if file not in reading))


def _files_of(path: Path, own: Path, is_code: bool) -> Iterator[Path]:
    """Yield a file with the code that it may load, or the files of a folder."""
    in_the_os = any(path.is_relative_to(folder) for folder in _NOT_BUILDS)
    in_the_os &= not path.is_relative_to("/usr/local")
    if os.path.isfile(path) and not path.is_relative_to("/proc"):
        yield path
        if not in_the_os and _is_script(path):
            real = path.resolve()
            # A script of the system's own is not part of a repository that holds the system.
            around = [p for p in real.parents if not is_code or p.is_relative_to(own)]
            projects = (p for p in around if any((p / n).exists() for n in _PROJECT_FILES))
            folder = next(projects, real.parent)
            narrow = is_code or folder in with_surroundings(folder)
            yield from (f for f in (_walk(folder) if narrow else ()) if f.suffix in _CODE)
    elif os.path.isdir(path) and not in_the_os and (is_code or path in with_surroundings(path)):
        yield from (file for file in _walk(path) if file.suffix in _CODE or not is_code)


def _is_script(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return file.suffix in _CODE or stream.read(2) == b"#!"
    return False


def _left_by_pip(package: Path, system: SystemFolder) -> list[str]:
    """pip builds a package inside its folder, which is no change to the package."""
    return ["build"] if str(package) in system.config.install.pypi else []


def _walk(folder: Path, skipped: Collection[str] = ()) -> Iterator[Path]:
    """Leave out what changes with no rebuild: hidden files, logs, caches and our own runs."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if name not in (*_SKIPPED, *skipped) and not re.match(r"\.|.*\.egg-info$", name)
        ]
        if not any(name.endswith(RECORD_ENDING) for name in names):
            yield from (Path(parent, n) for n in names if not re.match(r"\.|.*\.(log|out)$", n))


def _stamp(file: Path, own: Path) -> str:
    """Code that is in or beside the system's folder goes by its bytes, since git resets times."""
    with suppress(OSError):
        if file.is_relative_to(own.parent) and file.suffix in _CODE:
            return f"{file.relative_to(own.parent)} {hashlib.sha256(file.read_bytes()).hexdigest()}"
        status = file.stat()
        return f"{file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return str(file)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
