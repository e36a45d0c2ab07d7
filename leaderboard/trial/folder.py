"""A trial's folder holds its copy of the code, its datasets, its runs and its site."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from groundtruth.corpora.access import Checkout
from groundtruth.errors import InputError
from groundtruth.host.cache import cache_dir
from groundtruth.host.writing import sole_writer, write_files
from leaderboard.pages.building import check_replaceable
from leaderboard.pages.downloads import setup_files
from submissions.registry.folder import SystemFolder

_MARK = ".plumbrank-trial"
"""This file marks a folder as a trial's, and holds the path of the code."""


@dataclass(frozen=True)
class TrialFolder:
    path: Path
    source: Path

    @property
    def code(self) -> Path:
        """The copy has the source folder's name, since a package is imported by that name."""
        return self.path / "code" / self.source.name

    @property
    def datasets(self) -> Path:
        return self.path / "datasets"

    @property
    def site(self) -> Path:
        return self.path / "site"

    def copy_code(self, files: Mapping[str, bytes]) -> None:
        """Copy the code. All later steps read the copy, so the user can go on editing."""
        shutil.rmtree(self.code.parent, ignore_errors=True)
        write_files(files, self.code)

    def runs_of(self, system: SystemFolder) -> Path:
        return self.path / "systems" / system.name / "runs" / system.config.version

    def copy_system(self, system: SystemFolder) -> SystemFolder:
        """Copy a system's files beside this trial's runs, in the layout that the site reads."""
        runs = self.runs_of(system)
        copy = runs.parent.parent
        for file in setup_files(system):
            shutil.copyfile(file, copy / file.name)
        for other in [folder for folder in runs.parent.iterdir() if folder != runs]:
            other.rename(Path(tempfile.mkdtemp(dir=copy, prefix=".earlier-"), other.name))
        return replace(system, path=copy)


def trial_folder(checkout: Checkout, out: Path | None) -> TrialFolder:
    """Choose the folder, and check that writing there touches neither the code nor other files."""
    source = checkout.folder
    key = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
    path = out.resolve() if out else cache_dir() / "trials" / f"{checkout.name}-{key}"
    written = {
        cache_dir(): "Set PLUMBRANK_CACHE to a folder outside it.",
        Path("/tmp").resolve(): "Give a folder below it.",
        Path(tempfile.gettempdir()).resolve(): "Set TMPDIR to a folder outside it.",
        path: "Give --out a folder outside it.",
    }
    for place, remedy in written.items():
        if place.is_relative_to(source):
            raise InputError(f"{place}: is within {source}, where a trial never writes. {remedy}")
    if source.is_relative_to(path):
        raise InputError(f"{path}: holds the code. Give --out a new or empty folder.")
    check_replaceable(path, _MARK, "leaderboard try")
    other = os.fsdecode((path / _MARK).read_bytes()) if (path / _MARK).is_file() else ""
    if other not in ("", str(source)):
        raise InputError(f"{path}: holds the trial of {other}. Give --out another folder.")
    return TrialFolder(path, source)


@contextmanager
def locked(folder: TrialFolder) -> Iterator[None]:
    """Create the folder, and keep any other trial out of it."""
    folder.path.mkdir(parents=True, exist_ok=True, mode=0o700)
    (folder.path / _MARK).write_bytes(os.fsencode(folder.source))
    # Private code must not be committed by accident, and no outer .gitignore may apply to the copy.
    (folder.path / ".gitignore").write_text("*\n")
    with sole_writer(folder.path):
        yield
