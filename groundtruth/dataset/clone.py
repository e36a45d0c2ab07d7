"""This module notices when a command runs in a clone whose files it does not read.

`pip install .` copies the package with its data, so later edits to the clone have no effect.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host.console import warn

INSTALLED = Path(__file__).parents[2]
_BUILD_FILES = ("errata.toml", "datasets.toml", "corpora.toml")


def refuse_unread_edits() -> None:
    """Refuse to build a dataset if the clone declares or corrects it in files that are not read."""
    if not (clone := _other_clone()):
        return
    for name in _BUILD_FILES:
        theirs, read = clone / "groundtruth" / name, INSTALLED / "groundtruth" / name
        if theirs.is_file() and theirs.read_bytes().splitlines() != read.read_bytes().splitlines():
            raise InputError(
                f"{theirs}: differs from the installed copy, {read}, which is the one that is "
                f'read. To build from the clone, run this in {clone}: pip install -e ".[build]"'
            )


def warn_of_unread(folder: str, mark: str) -> None:
    """Warn of the folders in the clone's `folder` that hold `mark`, and are not installed."""
    if clone := _other_clone():
        _warn_once(clone, folder, mark)


@cache
def _warn_once(clone: Path, folder: str, mark: str) -> None:
    names = sorted(file.parent.name for file in (clone / folder).glob(f"*/{mark}"))
    if unread := [name for name in names if not (INSTALLED / folder / name).is_dir()]:
        warn(
            f"{clone / folder}: holds {', '.join(unread)}, which the installed plumbrank lacks and "
            f"so does not list. To use the clone's files, run this in {clone}: pip install -e ."
        )


def _other_clone() -> Path | None:
    """Return the clone that holds the working folder, unless this code is running from it."""
    # A working folder that is gone, or closed to this user, is no reason to fail a listing.
    with suppress(OSError):
        here = Path.cwd()
        for folder in [here, *here.parents]:
            if (folder / "groundtruth/errata.toml").is_file():
                return None if folder.samefile(INSTALLED) else folder
    return None
