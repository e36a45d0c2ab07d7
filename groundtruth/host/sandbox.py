"""Confining another program, as far as this machine's kernel allows.

The aim is a fair run, not safety from hostile code: outside its own folder a program can still
read what its user can, apart from the hidden folders.
"""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal["bubblewrap", "unshare", "none"]

_NOBODY = "65534"
# bubblewrap's options for a program that has its own namespaces, no rights, and no later life.
NO_PRIVILEGES = (
    *("--unshare-all", "--unshare-user", "--uid", _NOBODY, "--gid", _NOBODY),
    *("--cap-drop", "ALL", "--die-with-parent"),
)


@dataclass(frozen=True)
class Sandbox:
    kind: Kind
    writable: Path
    visible: Sequence[Path] = ()
    """What the program needs, even where that lies in /tmp, which it otherwise gets empty."""
    hidden: Sequence[Path] = ()
    network: bool = False
    also_writable: Sequence[Path] = ()

    def wrap(self, command: Sequence[str]) -> list[str]:
        """The command line that runs `command` confined."""
        prefix = {"bubblewrap": self._bubblewrap, "unshare": self._unshare, "none": list}
        return [*prefix[self.kind](), *command]

    def _bubblewrap(self) -> list[str]:
        # /run holds the sockets of the machine's services, but also the resolver's settings.
        emptied = [Path("/tmp"), *self.hidden, *([] if self.network else [Path("/run")])]
        mounts = [(path, ["--tmpfs", str(path)]) for path in emptied if path.is_dir()]
        mounts += [(p, ["--ro-bind", str(p), str(p)]) for p in self.visible if p.exists()]
        mounts += [(p, ["--bind", str(p), str(p)]) for p in (self.writable, *self.also_writable)]
        mounts.sort(key=lambda mount: len(mount[0].parts))
        return [
            _program("bwrap"),
            *NO_PRIVILEGES,
            *(["--share-net"] if self.network else []),
            *("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"),
            *(word for _, words in mounts for word in words),
            "--",
        ]

    def _unshare(self) -> list[str]:
        unshare = _program("unshare")
        steps = [
            shlex.join([_program("mount"), "-t", "tmpfs", "hidden", str(path)])
            for path in self.hidden
            if path.is_dir()
        ]
        if not self.network and shutil.which("ip"):
            steps.append(shlex.join([_program("ip"), "link", "set", "lo", "up"]))
        # The second namespace gives up the right to undo the mounts.
        steps.append(f'exec {shlex.quote(unshare)} --map-user={_NOBODY} --map-group={_NOBODY} "$@"')
        return [
            *(unshare, "--map-root-user", "--mount-proc", "--pid", "--fork", "--kill-child"),
            *([] if self.network else ["--net"]),
            *("/bin/sh", "-c", " && ".join(steps), "sh"),
        ]


@cache
def works(kind: Kind) -> bool:
    """Found by trying, since containers and hardened kernels refuse namespaces in many ways."""
    with tempfile.TemporaryDirectory() as folder:
        secret = Path(folder, "secret")
        secret.mkdir()
        command = Sandbox(kind, Path(folder), hidden=[secret]).wrap(["true"])
        try:
            return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
        except OSError:
            return False


def strongest() -> Kind:
    kinds: tuple[Kind, ...] = ("bubblewrap", "unshare")
    for kind in kinds:
        if works(kind):
            return kind
    return "none"


def _program(name: str) -> str:
    return shutil.which(name) or name
