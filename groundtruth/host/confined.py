"""This module runs code that a model wrote, with no network, few files in sight, and limits.

The code sees only the system's programs, Python, and the folders that are named.
"""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import psutil

from groundtruth.errors import InputError
from groundtruth.host.programs import succeeds
from groundtruth.host.sandbox import bubblewrap_command

Limit = Literal["time", "memory", "processes", "output"]

_INSIDE = Path("/workspace")
_MIB = 1 << 20
_POLL_SECONDS = 0.5
_SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache")
# Test suites look up their own user and host, so they get these in place of the machine's.
_ETC_FILES = {
    "passwd": "nobody:x:65534:65534::/tmp:/bin/sh\n",
    "group": "nobody:x:65534:\n",
    "hosts": "127.0.0.1 localhost\n",
}


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory_bytes: int = 4096 * _MIB
    """This bounds each process's address space, and the resident memory of all of them."""
    processes: int = 256
    output_bytes: int = 8 * _MIB
    file_bytes: int = 256 * _MIB
    """This bounds any one file that is written, and all of /tmp."""


@dataclass(frozen=True)
class CommandResult:
    returncode: int
    output: str
    """Standard output and standard error together, in the order written."""
    stopped_by: Limit | None
    seconds: float


@dataclass(frozen=True)
class Confinement:
    """A place to run commands. Only `writable` is kept; each gets a new, empty HOME and /tmp.

    What a command leaves in `writable` is not to be trusted: it may be a link to anywhere.
    """

    writable: Path
    visible: Sequence[Path] = ()
    """These folders, such as a virtual environment, are shown read-only at their own paths."""
    environment: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    allow_unconfined: bool = False
    """Where bubblewrap does not work, run with the limits alone rather than refuse."""
    hidden: Sequence[Path] = ()
    """These folders are shown empty, even inside a visible one."""

    def __post_init__(self) -> None:
        require(self.allow_unconfined)

    @property
    def folder(self) -> Path:
        """Return the path of `writable` as a command sees it. It is the working directory."""
        return _INSIDE if available() else self.writable.resolve()

    def run(self, command: Sequence[str], stdin: bytes = b"") -> CommandResult:
        """Run a command to its end or to a limit. Nothing that it started stays behind."""
        return _run(self, command, stdin)


def require(allow_unconfined: bool) -> None:
    """Refuse early, before any model is paid, if its code could not be confined."""
    if not allow_unconfined and not available():
        raise InputError(
            "This runs code that a model wrote, and there is no working sandbox here. Install "
            "bubblewrap 0.8 or later (Linux, with user namespaces allowed). On a machine that "
            "you can throw away, pass --unconfined instead."
        )


@cache
def available() -> bool:
    """Try bubblewrap, since containers and hardened kernels refuse it in many ways."""
    with tempfile.TemporaryDirectory() as folder:
        return succeeds([*_bubblewrap(Path(folder), (), (), Path(folder), Limits()), "true"])


def _run(where: Confinement, command: Sequence[str], stdin: bytes) -> CommandResult:
    confined = available()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        home = "/tmp" if confined else scratch
        settings = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": home,
            "TMPDIR": home,
            "LANG": "C.UTF-8",
            "PYTHONHASHSEED": "0",
            **where.environment,
        }
        line = [
            *_rlimits(where.limits),
            *("env", *(f"{name}={value}" for name, value in settings.items())),
            *command,
        ]
        if confined:
            folders = where.writable, where.visible, where.hidden, Path(scratch)
            line = [*_bubblewrap(*folders, where.limits), *line]
        with subprocess.Popen(
            line,
            cwd=where.writable,
            env={"PATH": os.defpath},
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            started = time.monotonic()
            try:
                output, stopped_by = _watch(process, where.limits)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            returncode = process.wait()
    text = output[: where.limits.output_bytes].decode(errors="replace")
    return CommandResult(returncode, text, stopped_by, time.monotonic() - started)


def _watch(process: "subprocess.Popen[bytes]", limits: Limits) -> tuple[bytes, Limit | None]:
    """Gather a process's output until it ends or passes a limit."""
    assert process.stdout is not None
    output = bytearray()
    deadline = time.monotonic() + limits.seconds
    next_check = time.monotonic() + _POLL_SECONDS
    with selectors.DefaultSelector() as pipe:
        pipe.register(process.stdout, selectors.EVENT_READ)
        while True:
            ended = process.poll() is not None
            ready = pipe.select(0 if ended else _POLL_SECONDS)
            chunk = os.read(process.stdout.fileno(), 1 << 16) if ready else b""
            output += chunk
            if len(output) > limits.output_bytes:
                return bytes(output), "output"
            if ended and not chunk:
                return bytes(output), None
            if ready and not chunk:  # it closed its output, and may run on
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    return bytes(output), None
            now = time.monotonic()
            if now > deadline:
                return bytes(output), "time"
            if now > next_check:
                next_check = now + _POLL_SECONDS
                if passed := _limit_passed(process.pid, limits):
                    return bytes(output), passed


def _limit_passed(pid: int, limits: Limits) -> Limit | None:
    """Check the limits on a whole tree of processes, since the kernel checks only each one."""
    tree: list[psutil.Process] = []
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]
    if len(tree) > limits.processes:
        return "processes"
    resident = 0
    for member in tree:
        with suppress(psutil.Error):
            resident += member.memory_info().rss
    return "memory" if resident > limits.memory_bytes else None


def _rlimits(limits: Limits) -> list[str]:
    # macOS refuses -v; the watch on resident memory still holds there.
    script = (
        f"ulimit -c 0; ulimit -f {limits.file_bytes // 512}; "
        f'ulimit -v {limits.memory_bytes // 1024} 2>/dev/null; exec "$@"'
    )
    return ["/bin/sh", "-c", script, "sh"]


def _bubblewrap(
    writable: Path, visible: Sequence[Path], hidden: Sequence[Path], scratch: Path, limits: Limits
) -> list[str]:
    options = ["--disable-userns", "--new-session", "--hostname", "localhost"]
    for folder in ("/tmp", "/dev/shm"):
        options += ["--size", str(limits.file_bytes), "--tmpfs", folder]
    for name, text in _ETC_FILES.items():
        (scratch / name).write_text(text)
        options += ["--ro-bind", str(scratch / name), f"/etc/{name}"]
    options += ["--remount-ro", "/dev", "--chdir", str(_INSIDE)]
    shown = [Path(sys.base_prefix), *map(Path, _SYSTEM_SETTINGS), *visible]
    return bubblewrap_command(options, shown, hidden, {_INSIDE: writable.resolve()})
