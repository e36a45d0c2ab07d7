"""This module checks that each file of a system's folder is where the boards look for it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluator.vetting.check.claims import refusal_of_file
from evaluator.vetting.check.declarations import record_problems
from evaluator.vetting.check.result import CheckResult
from groundtruth.loading import Dataset
from submissions.formats import runfiles
from submissions.registry.stored_runs import stored_runs

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")
_PAGE_OF_ALL_SYSTEMS = "index"


def entries_of(folder: Path) -> Iterator[Path]:
    """List every file and link at any depth, in order. No link is followed."""
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        holds_code = any(name.endswith(".py") for name in files) and Path(parent).name != "runs"
        folders[:] = sorted(set(folders) - ({"__pycache__"} if holds_code else set()))
        yield from (Path(parent, name) for name in sorted([*files, *links]))


def links_in(folder: Path) -> list[str]:
    """Refuse each link, since it could bring any file of this machine into a report."""
    return [
        f"{entry}: is a link or a device. Put the file itself here."
        for entry in entries_of(folder)
        if entry.is_symlink() or not entry.is_file()
    ]


def name_problems(report: CheckResult, others: list[str]) -> Iterator[str]:
    name = report.name
    if not _NAME.fullmatch(name):
        yield (
            f"{report.folder}: a system cannot be named {name!r}. Name the folder with up to 64 "
            "letters, digits and . _ + - only."
        )
    for other in [_PAGE_OF_ALL_SYSTEMS, *(other for other in others if other != name)]:
        if other.lower() == name.lower():
            yield f"{report.folder}: the name {other} is taken. Give the folder another."


def layout_problems(
    folder: Path, table: dict[str, Any], storable: dict[str, Dataset]
) -> Iterator[str]:
    version = table.get("version")
    home = folder / "runs" / (version if isinstance(version, str) else "VERSION")
    strays = False
    for file in entries_of(folder):
        parts = file.relative_to(folder).parts
        if parts != ("system.toml",) and not any(part.startswith(".") for part in parts):
            in_place = len(parts) == 3 and parts[0] == "runs"
            for problem in _of_run_file(file, storable) if in_place else _of_other_file(file, home):
                strays = True
                yield problem
    versions = runfiles.stored_versions(folder)
    if versions and isinstance(version, str) and versions[-1].name != version:
        yield (
            f"{versions[-1]}: is the newest run, which the boards show, but system.toml describes "
            f"version {version}. Store a run in {home}, or correct the version."
        )
    if not (stored_runs(folder, newest_only=True) or strays or table.get("not_run")):
        yield (
            f"{folder}: holds no predictions. Put them in {home}/DATASET@MAJOR.jsonl, or keep a "
            f"finished run with: submissions store {folder}"
        )


def _of_run_file(file: Path, storable: dict[str, Dataset]) -> Iterator[str]:
    named = runfiles.dataset_of(file)
    if not named:
        cause = _never_stored(file) or (
            "is not named for a dataset. Keep one dataset a file, named as its query ids begin, "
            "such as symbol-python@1.jsonl."
        )
        yield f"{file}: {cause}"
    elif named not in storable:
        yield (
            f"{file}: {named} has no board. Remove the file, or run one of the "
            "datasets in `groundtruth list` that needs no model."
        )
    elif runfiles.is_record(file):
        system, version = file.parents[2].resolve().name, file.parent.name
        yield from record_problems(file, name=system, version=version, dataset=named)
        beside = (other for other in file.parent.iterdir() if not runfiles.is_record(other))
        if file not in map(runfiles.record_of, beside):
            yield f"{file}: describes a run whose predictions are not here. Add them, or remove it."


def _of_other_file(file: Path, home: Path) -> Iterator[str]:
    if cause := _never_stored(file):
        yield f"{file}: {cause}"
    elif runfiles.dataset_of(file):
        yield f"{file}: the boards do not look here. Move it to {home / file.name}"
    elif home.parent in file.parents or _holds_predictions(file):
        yield f"{file}: the boards do not look here. Predictions go in {home}/DATASET@MAJOR.jsonl"


def _never_stored(file: Path) -> str | None:
    if file.name.removesuffix(".gz").endswith(runfiles.TRACE_ENDING):
        return "is a reply log, which quotes the corpus and is never committed. Remove it."
    return None if _holds_predictions(file) else refusal_of_file(file)


def _holds_predictions(file: Path) -> bool:
    if Path(file.name.removesuffix(".gz")).suffix[1:] not in runfiles.PREDICTION_TYPES:
        return False
    with file.open("rb") as stream:
        return b"query_id" in stream.read(4096) or file.name.endswith(".jsonl.gz")
