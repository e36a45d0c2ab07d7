"""This module knows how the files of a run are named, and where bundled runs are kept.

A run of one dataset is `DATASET@MAJOR.jsonl[.gz]`, with `.run.json` and `.trace.jsonl` in place of
that ending beside it. A shard adds `.shard-I-of-N` to the stem. A repeat adds `.repeat-K`, from 2
up, and shares the run.json of the first answers.
"""

import re
from pathlib import Path
from typing import Any

from groundtruth.dataset.clone import warn_of_unread
from groundtruth.errors import InputError, suggest

SYSTEMS = Path(__file__).parents[1] / "systems"
RECORD_ENDING = ".run.json"
TRACE_ENDING = ".trace.jsonl"
PREDICTION_TYPES = ("jsonl", "ndjson", "json", "parquet", "csv", "tsv", "trec", "run")

_FILE_NAME = re.compile(
    r"(?P<dataset>[^@]+@\d+)(\.shard-\d+-of-\d+)?"
    rf"((\.repeat-\d+)?\.({'|'.join(PREDICTION_TYPES)})(\.gz)?|\.run\.json)"
)
_REPEAT = re.compile(r"\.repeat-(\d+)$")


def run_stem(dataset: str, shard: tuple[int, int] | None = None, repeat: int = 1) -> str:
    stem = dataset if shard is None else f"{dataset}.shard-{shard[0]}-of-{shard[1]}"
    return stem if repeat == 1 else f"{stem}.repeat-{repeat}"


def dataset_of(file: Path) -> str | None:
    """Return the DATASET@MAJOR that predictions or a run.json are named for, if any."""
    match = _FILE_NAME.fullmatch(file.name)
    return match["dataset"] if match else None


def is_record(file: Path) -> bool:
    return file.name.endswith(RECORD_ENDING)


def repeat_of(predictions: Path) -> int:
    """Return which repeat a predictions file holds. The first answers are repeat 1."""
    match = _REPEAT.search(_stem(predictions))
    return int(match[1]) if match else 1


def record_of(predictions: Path) -> Path:
    return predictions.with_name(_REPEAT.sub("", _stem(predictions)) + RECORD_ENDING)


def trace_of(predictions: Path) -> Path:
    return predictions.with_name(_stem(predictions) + TRACE_ENDING)


def bundled_systems() -> list[str]:
    warn_of_unread("submissions/systems", "system.toml")
    return sorted(file.parent.name for file in SYSTEMS.glob("*/system.toml"))


def stored_versions(system: Path) -> list[Path]:
    """Return the folders of a system's stored runs, oldest tool version first."""
    return sorted((f for f in system.glob("runs/*") if f.is_dir()), key=_version_order)


def stored_run(address: str) -> Path:
    """Return the folder of the bundled run `NAME` (its newest version) or `NAME@VERSION`."""
    name, _, version = address.partition("@")
    if name not in bundled_systems():
        raise InputError(f"{name}: no such system. {suggest(name, bundled_systems())}")
    folders = {folder.name: folder for folder in stored_versions(SYSTEMS / name)}
    if not folders:
        raise InputError(f"{name}: has no stored run. Make one with: submissions run {name}")
    if version and version not in folders:
        raise InputError(f"{address}: no run of that version. {suggest(version, folders)}")
    return folders[version or list(folders)[-1]]


def _stem(predictions: Path) -> str:
    return Path(predictions.name.removesuffix(".gz")).stem


def _version_order(folder: Path) -> tuple[Any, ...]:
    from packaging.version import InvalidVersion, Version

    try:
        return Version(folder.name), [folder.name]
    except InvalidVersion:
        # A name such as 1.2.0-next.9 is a pre-release of the numbers in it, as in npm.
        release = re.search(r"\d+(\.\d+)*", folder.name)
        words = [word.zfill(20) for word in re.findall(r"\d+|\D+", folder.name)]
        return Version(f"{release[0] if release else 0}a0"), words
