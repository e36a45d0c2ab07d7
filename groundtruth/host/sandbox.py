"""A sandbox shows another program only the files that it needs, as far as the kernel allows.

Its aim is a fair run. It is no defence against hostile code, for which see confined.py.
"""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from groundtruth.host.console import warn
from groundtruth.host.programs import succeeds

Kind = Literal["bubblewrap", "unshare", "none"]

_NOBODY = "65534"
_GOLD_PACKAGE = Path(__file__).parents[1]
"""The groundtruth package holds the released gold and its evidence, so it is never shown."""
_SYSTEM_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc", "/sys", "/nix")
_PROJECT_FILES = (".git", "pyvenv.cfg", "pyproject.toml", "package.json", "Cargo.toml")


@dataclass(frozen=True)
class Sandbox:
    kind: Kind
    writable: Path
    visible: Sequence[Path] = ()
    """What the program needs beside the operating system. bubblewrap shows it nothing else."""
    hidden: Sequence[Path] = ()
    """Folders that are shown empty, even inside a visible one. unshare hides nothing else."""
    network: bool = False
    also_writable: Sequence[Path] = ()

    def wrap(self, command: Sequence[str]) -> list[str]:
        """Return the command line that runs `command` in the sandbox."""
        prefix = {"bubblewrap": self._bubblewrap, "unshare": self._unshare, "none": list}
        return [*prefix[self.kind](), *command]

    def _bubblewrap(self) -> list[str]:
        visible = [*map(Path, _SYSTEM_SETTINGS), *self.visible]
        visible += [folder for path in self.visible for folder in _base_python(path)]
        options = ["--tmpfs", "/tmp"]
        if self.network:
            # The resolver's settings are often a link into /run.
            visible.append(Path("/etc/resolv.conf"))
            options.append("--share-net")
        writable = {path: path for path in (self.writable, *self.also_writable)}
        return bubblewrap_command(options, visible, self.hidden, writable)

    def _unshare(self) -> list[str]:
        unshare, steps = _program("unshare"), []
        needed = [path.resolve() for path in (self.writable, *self.visible)]
        folders = {path.resolve() for path in (_GOLD_PACKAGE, *self.hidden) if path.is_dir()}
        for folder in sorted(folders, reverse=True):
            if any(path.is_relative_to(folder) for path in needed):
                warn(f"{folder} holds the tool's own files, so only bubblewrap could hide it.")
            else:
                steps.append(shlex.join([_program("mount"), "-t", "tmpfs", "hidden", str(folder)]))
        if not self.network and shutil.which("ip"):
            steps.append(shlex.join([_program("ip"), "link", "set", "lo", "up"]))
        # The second namespace gives up the right to undo the mounts.
        steps.append(f'exec {shlex.quote(unshare)} --map-user={_NOBODY} --map-group={_NOBODY} "$@"')
        return [
            *(unshare, "--map-root-user", "--mount-proc", "--pid", "--fork", "--kill-child"),
            *([] if self.network else ["--net"]),
            *("/bin/sh", "-c", " && ".join(steps), "sh"),
        ]


def bubblewrap_command(
    options: Sequence[str],
    visible: Iterable[Path],
    hidden: Iterable[Path],
    writable: dict[Path, Path],
) -> list[str]:
    """Return the words that go before a command, to run it with no rights on an empty root.

    It sees the system's programs and `visible`, read-only and with the `hidden` folders empty.
    `writable` maps a path in the sandbox to the folder of this machine that appears there.
    """
    given = [*map(Path, _SYSTEM_PROGRAMS), *visible]
    shown = {form for path in given if path.exists() for form in _both_forms(path)}
    secrets = [path.resolve() for path in (_GOLD_PACKAGE, *hidden) if path.is_dir()]
    emptied = {
        path / secret.relative_to(path.resolve())
        for path in shown
        for secret in secrets
        if secret.is_relative_to(path.resolve())
    }
    line = [_program("bwrap"), "--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
    line += ["--uid", _NOBODY, "--gid", _NOBODY, "--die-with-parent"]
    line += ["--proc", "/proc", "--dev", "/dev", *options]
    # Outer paths come first. A path needs a mount only if it differs from the one around it.
    is_shown = {Path("/"): False}
    for path in sorted(shown | emptied):
        around = next((is_shown[parent] for parent in path.parents if parent in is_shown), False)
        if around != (path in shown):
            is_shown[path] = not around
            line += ["--tmpfs", str(path)] if around else ["--ro-bind", str(path), str(path)]
    for inside, outside in writable.items():
        line += ["--bind", str(outside), str(inside)]
    for path in (path for path in is_shown if not is_shown[path]):
        line += ["--remount-ro", str(path)]
    return [*line, "--"]


def with_surroundings(path: Path) -> list[Path]:
    """Return a program or a build, and the folders around it that it may load files from.

    For /opt/node/bin/node those are /opt/node/bin and /opt/node. For a file in a repository, a
    package or a virtual environment, they include that. A folder that holds far more than one
    program is left out: the home folder, /tmp, and any that holds plumbrank itself.
    """
    found = []
    for form in _both_forms(path):
        folder = form if form.is_dir() else form.parent
        found += [form, folder, *([folder.parent] if folder.name == "bin" else [])]
        for parent in form.parents:
            if any(os.path.exists(parent / name) for name in _PROJECT_FILES):
                found.append(parent)
    wide = [other.resolve() for other in (Path.home(), Path("/tmp"), _GOLD_PACKAGE)]
    return [p for p in found if not any(other.is_relative_to(p.resolve()) for other in wide)]


@cache
def works(kind: Kind) -> bool:
    """Try a kind of sandbox, since containers and hardened kernels refuse it in many ways."""
    with tempfile.TemporaryDirectory() as folder:
        return succeeds(Sandbox(kind, Path(folder)).wrap(["true"]), cwd=folder)


def strongest() -> Kind:
    kinds: tuple[Kind, ...] = ("bubblewrap", "unshare")
    for kind in kinds:
        if works(kind):
            return kind
    return "none"


def _both_forms(path: Path) -> set[Path]:
    """A path through a link must be there both as it is spelt and as it resolves."""
    return {Path(os.path.abspath(path)), path.resolve()}


def _base_python(folder: Path) -> list[Path]:
    """If the folder is a virtual environment, return the installation that it was made from."""
    settings = folder / "pyvenv.cfg"
    if not os.path.isfile(settings):
        return []
    homes = re.findall(r"^home *= *(.+)", settings.read_text(errors="replace"), re.M)
    pythons = [(folder / "bin/python").resolve(), *(Path(home, "python3") for home in homes)]
    return [path for python in pythons for path in with_surroundings(python)]


def _program(name: str) -> str:
    return shutil.which(name) or name
