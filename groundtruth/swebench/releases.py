"""This module prepares the releases that instances run on, and the Python for their tests."""

import hashlib
import os
import shutil
import sys
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cached
from groundtruth.host.confined import Confinement, Limits
from groundtruth.host.console import progress
from groundtruth.host.programs import run_program
from groundtruth.host.registries import REGISTRIES

_PINS = Path(__file__).with_name("releases.toml")
# A fixed author and date give the same commit everywhere, so that cached model replies stay valid.
_COMMIT = """
export GIT_AUTHOR_DATE=2000-01-01T00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00Z
git -c init.defaultBranch=main init -q --template= . && mkdir -p .git/info &&
git config user.name plumbrank && git config user.email '' && git config gc.auto 0 &&
git config core.checkStat minimal && git config core.trustCtime false &&
printf '%s\\n' __pycache__/ .pytest_cache/ > .git/info/exclude &&
git -c core.bigFileThreshold=1 -c pack.compression=1 add --all --force &&
git commit -q -m release && git repack -adq --window=0
"""


@dataclass(frozen=True)
class Release:
    repo: str
    project: str
    runner: str
    known_name: str
    warm_up: str
    version: str
    archive: str
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.project}-{self.version}"


def releases() -> list[Release]:
    """Return the pinned releases by repository, oldest first."""
    return [
        Release(repo, **{key: table[key] for key in table if key != "releases"}, **release)
        for repo, table in _pins()["repositories"].items()
        for release in table["releases"]
    ]


def pristine(release: Release, allow_unconfined: bool = False) -> Path:
    """Return the unchanged release in the cache, as a git repository with one commit."""

    def prepare(target: Path) -> None:
        if not shutil.which("git", path=os.defpath + os.pathsep + "/usr/local/bin"):
            raise InputError("agent-swebench needs git. Install it from your package manager.")
        whole = target.with_name("archive")
        archive = REGISTRIES["pypi"].download(
            release.project, release.version, release.archive, release.sha256
        )
        environment()
        with progress(f"Preparing {release.name}, once"):
            unpack(archive, whole)
            (top,) = whole.iterdir()
            top.rename(target)
            where = confinement(target, Limits(seconds=900), allow_unconfined)
            ran = where.run(["sh", "-ec", f"{_COMMIT.strip()} && {release.warm_up}"])
        if ran.returncode:
            raise InputError(
                *ran.output.splitlines()[-10:],
                f"{release.name}: could not be prepared, as shown above. Check git and free space.",
            )

    return cached(f"swebench/{release.name}-{release.sha256[:12]}", prepare)


def check_out(release: Release, folder: Path, allow_unconfined: bool = False) -> None:
    """Make a copy to work in. Files keep their times, by which git and Python know them."""
    # Every trial copies thousands of small files, at which shutil.copytree is slow.
    copy = ["cp", "-RPp", f"{pristine(release, allow_unconfined)}/.", str(folder)]
    failure = f"{folder}: {release.name} could not be copied here. Check the free space."
    run_program(copy, seconds=900, failure=failure)


def confinement(folder: Path, limits: Limits, allow_unconfined: bool = False) -> Confinement:
    """Return a sandbox for a copy of a release, with the tests' Python first on the PATH."""
    packages = environment()
    python = (packages / "bin" / "python").resolve().parents[1]
    # The machine's own packages may include a later release, which holds the fix.
    installed = [
        path
        for prefix in {python, Path(sys.base_prefix), Path("/usr"), Path("/usr/local")}
        for pattern in ("lib*/python3*/*-packages", "pkgs", "envs")
        for path in prefix.glob(pattern)
        if not python.is_relative_to(path)
    ]
    settings = {"PATH": f"{packages}/bin:/usr/local/bin:/usr/bin:/bin", "PAGER": "cat"}
    where = Confinement(folder, [packages, python], settings, limits, allow_unconfined, installed)
    settings["PYTHONPATH"] = str(where.folder)
    return where


def environment() -> Path:
    """Return a virtual environment in the cache, with the pinned packages that the tests import."""
    version, requires = _pins()["python"], _pins()["requires"].split()
    is_ours = version == "{}.{}".format(*sys.version_info)
    if not (python := sys.executable if is_ours else shutil.which(f"python{version}")):
        raise InputError(
            f"agent-swebench was proven on Python {version}, and python{version} is not on the "
            "PATH. Install it, or run plumbrank with it."
        )

    def install(target: Path) -> None:
        pip = [target / "bin/python", "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
        failure = (
            f"{_PINS}: its packages could not be installed. "
            "Check pip's settings, and that this Python has venv."
        )
        with progress("Installing what the tests of agent-swebench need"):
            run_program([python, "-m", "venv", target], seconds=300, failure=failure)
            run_program([*pip, *requires], seconds=1800, failure=failure)
        # The scripts name the folder in which they were made, which is about to move.
        for script in (target / "bin").iterdir():
            if not script.is_symlink() and script.is_file():
                first, _, rest = script.read_bytes().partition(b"\n")
                if first.startswith(b"#!") and b"python" in first:
                    script.write_bytes(b"#!/usr/bin/env python\n" + rest)

    key = hashlib.sha256(" ".join([os.path.realpath(python), *requires]).encode()).hexdigest()
    return cached(f"swebench/python-{key[:12]}", install)


def pins_digest() -> str:
    """Return a digest of the pinned Python and packages, on which a test's outcome depends."""
    words = [_pins()["python"], *_pins()["requires"].split()]
    return hashlib.sha256(" ".join(words).encode()).hexdigest()


@cache
def _pins() -> dict[str, Any]:
    return tomllib.loads(_PINS.read_text(encoding="utf-8"))
