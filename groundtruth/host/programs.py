"""Finding the programs on PATH, where one may be rustup's stand-in for what is not installed."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path


def real_programs(name: str) -> Iterator[Path]:
    """Each of this name on PATH, in order. A stand-in gives way to what it stands for, if any."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which(name, path=folder):
            rustup = shutil.which("rustup", path=folder)
            if rustup and os.path.samefile(program, rustup):
                program = reply(Path(rustup), "which", name)
            if program:
                yield Path(program)


def reply(program: Path, *arguments: str) -> str:
    """What it prints, or nothing if it fails."""
    environment = os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
    try:
        # From the top, as rustup runs whatever the current folder's rust-toolchain file names.
        done = subprocess.run(
            [program, *arguments], cwd="/", env=environment, capture_output=True, text=True
        )
    except OSError:
        return ""
    return "" if done.returncode else done.stdout.strip()
