"""This script keeps a workflow from running a system's code that no maintainer has read.

trust NAME...    record that you have read these systems, as they are now
withhold [LIST]  in a workflow: stop if trusted code has changed, and delete all other code
"""

import hashlib
import json
import os
import shutil
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

from groundtruth.host.programs import run_program
from submissions.formats import runfiles
from submissions.formats.config import DESCRIPTIVE, SystemConfig

LIST = Path(__file__).with_name("trusted-code.toml")
_HEADING = "# The systems whose code a maintainer has read. trusted_code.py writes this file.\n"


def digest_of(folder: Path) -> str:
    """Hash all that decides what a system runs. Its descriptions and predictions do not."""
    # Git lists what a commit would hold, which may be a compiled file that is usually ignored.
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = run_program(command, seconds=60, cwd=folder, failure=f"{folder}: is in no clone.")
    parts = set()
    for name in filter(None, listed.stdout.split("\0")):
        file = folder / name
        if file.is_symlink():
            parts.add(f"link {name!r} {os.readlink(file)!r}")
        elif file.is_file() and (part := _part(file, name)):
            parts.add(part)
    return hashlib.sha256(json.dumps(sorted(parts)).encode()).hexdigest()


def _part(file: Path, name: str) -> str | None:
    is_of_a_run = name.startswith("runs/") and runfiles.dataset_of(file)
    if is_of_a_run and not runfiles.is_record(file):
        return None
    with suppress(ValueError, KeyError, TypeError):
        if name == "system.toml":
            return _settings(tomllib.loads(file.read_text(encoding="utf-8")))
        # `evaluator verify` may run the commands that a run.json records.
        if is_of_a_run:
            recorded = _settings(json.loads(file.read_bytes())["system"])
            is_todays = recorded == _part(file.parents[2] / "system.toml", "system.toml")
            return None if is_todays else f"recorded {recorded}"
    return f"file {name!r} {hashlib.sha256(file.read_bytes()).hexdigest()}"


def _settings(table: object) -> str:
    config = SystemConfig.model_validate(table)
    kept = config.model_dump(mode="json", exclude=DESCRIPTIVE, exclude_defaults=True)
    return json.dumps(kept, sort_keys=True)


def trusted(listing: Path = LIST) -> list[str]:
    """Name the systems that are as a maintainer read them."""
    digests = _read(listing)
    listed = (name for name in runfiles.bundled_systems() if name in digests)
    return [name for name in listed if digest_of(runfiles.SYSTEMS / name) == digests[name]]


def trust(names: list[str], listing: Path = LIST) -> None:
    bundled = runfiles.bundled_systems()
    if unknown := [name for name in names if name not in bundled]:
        sys.exit(f"{unknown[0]}: is no folder of submissions/systems. Give a system's name.")
    digests = _read(listing) | {name: digest_of(runfiles.SYSTEMS / name) for name in names}
    lines = [f'"{name}" = "{digests[name]}"\n' for name in bundled if name in digests]
    listing.write_text("".join([_HEADING, *lines]), encoding="utf-8")


def withhold(listing: Path = LIST) -> None:
    """Leave only trusted code, since a test or another system may load any that is there."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        sys.exit("withhold deletes folders, so it runs only in a workflow.")
    kept = trusted(listing)
    others = sorted(f for f in runfiles.SYSTEMS.iterdir() if f.is_dir() and f.name not in kept)
    if changed := " ".join(f.name for f in others if f.name in _read(listing)):
        sys.exit(
            f"The code of {changed} has changed since it was trusted. A maintainer must read the "
            f"change, and commit the result of: python .github/trusted_code.py trust {changed}"
        )
    for folder in others:
        print(f"{folder.name!r} is left out, since no maintainer has trusted its code.")
        shutil.rmtree(folder)


def _read(listing: Path) -> dict[str, str]:
    return tomllib.loads(listing.read_text(encoding="utf-8"))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["trust", *names] if names:
            trust(names)
        case ["withhold", *listing] if len(listing) < 2:
            withhold(*map(Path, listing))
        case _:
            sys.exit(__doc__)
