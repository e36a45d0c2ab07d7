"""This module finds other programs, and runs them within a time limit."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from groundtruth.errors import InputError

_LINES_SHOWN = 10


class ProgramError(InputError):
    """A program could not be started, passed its time limit, or failed."""


def run_program(
    command: Sequence[str | Path],
    *,
    seconds: float,
    failure: str | None = None,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end, and return its exit code and output.

    It is a ProgramError if the program cannot start or passes the limit. `failure` is a message
    that says what failed and what to do. With one, an exit code other than 0 is an error too.
    """
    words = list(map(str, command))

    def error(cause: str, *output: str) -> ProgramError:
        return ProgramError(*([failure] if failure else []), f"{_brief(words)} {cause}", *output)

    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(words, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as cause:
        raise error(f"could not be started ({cause}). Check that it is installed.") from cause
    with process:
        try:
            streams = process.communicate(stdin.encode(), seconds)
        except subprocess.TimeoutExpired:
            raise error(f"was stopped at its time limit of {seconds:g} s.") from None
        finally:
            if process.poll() is None:
                kill_tree(process.pid)
    stdout, stderr = (stream.decode(errors="replace") for stream in streams)
    if failure and process.returncode:
        last_lines = (stderr.strip() or stdout).splitlines()[-_LINES_SHOWN:]
        raise error(f"failed with exit code {process.returncode}.", *last_lines)
    return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)


def succeeds(command: Sequence[str], cwd: str | None = None) -> bool:
    """Tell whether a quick command can be run, and ends with exit code 0."""
    try:
        return run_program(command, seconds=60, cwd=cwd).returncode == 0
    except ProgramError:
        return False


def kill_tree(pid: int) -> None:
    """Kill a process and its descendants."""
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for member in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


def real_programs(name: str) -> Iterator[Path]:
    """Yield each program of this name on PATH, in order.

    rustup puts a proxy on PATH even for a program that is not installed, so a proxy is replaced
    by the program behind it, if there is one.
    """
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which(name, path=folder):
            rustup = shutil.which("rustup", path=folder)
            if rustup and os.path.samefile(program, rustup):
                program = reply(Path(rustup), "which", name)
            if program:
                yield Path(program)


def reply(program: Path, *arguments: str) -> str:
    """Return what a program prints for a quick question, or nothing if it fails."""
    environment = os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
    try:
        # It runs in /, as rustup runs whatever the current folder's rust-toolchain file names.
        done = run_program([program, *arguments], seconds=60, cwd="/", env=environment)
    except ProgramError:
        return ""
    return "" if done.returncode else done.stdout.strip()


def _brief(words: list[str]) -> str:
    line = shlex.join([Path(words[0]).name, *words[1:]])
    return f"`{line}`" if len(line) <= 200 else f"`{line[:200]} ...`"
