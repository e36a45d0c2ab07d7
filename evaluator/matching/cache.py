"""This module keeps the results of scoring in the cache, each under a digest of all its inputs.

An entry that is missing, damaged or cannot be written is computed again, and nothing is said.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from groundtruth.host.cache import cache_dir
from groundtruth.host.writing import write_whole
from groundtruth.loading import Dataset

MOST_BYTES = 500 * 10**6
"""Past this size, the oldest entries are removed."""

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("groundtruth", "submissions", "evaluator", "leaderboard")
_HOLD_NO_SCORING_CODE = {"__pycache__", "released", "systems"}
_SEAL_BYTES = hashlib.sha256().digest_size


class Keys:
    """This makes keys. It reads each file once, so a new one is needed to notice a change."""

    def __init__(self) -> None:
        self._digests: dict[Path, str | None] = {}

    def of(self, dataset: Dataset, files: Iterable[Path], *facts: object) -> str:
        """Digest the code, the dataset, the files' names and bytes, and the repr of each fact."""
        tables = ("queries", "gold", "symbols", "steps")
        inputs = [*(file for table in tables for file in dataset.table_files(table)), *files]
        contents = [(file.name, self._digest(file)) for file in inputs]
        parts = (_code_digest(), dataset.manifest, dataset.task, contents, facts)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def _digest(self, file: Path) -> str | None:
        if file not in self._digests:
            self._digests[file] = _digest(file)
        return self._digests[file]


def recall(key: str) -> Any:
    """Give what was kept under a key, or None."""
    try:
        entry = memoryview((_folder() / key).read_bytes())
    except OSError:
        return None
    seal, content = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
    try:
        return pickle.loads(content) if seal == _seal(key, content) else None
    except Exception:
        return None  # Another version of a library may have other classes.


def keep(values: Mapping[str, object]) -> None:
    """Keep each value under its key."""
    if not (values and _code_is_as_imported()):
        return
    for key, value in values.items():
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with suppress(OSError):
            write_whole(_folder() / key, _seal(key, content) + content)


def trim() -> None:
    """Every change of the code leaves entries behind that nothing asks for again."""
    with suppress(OSError):
        entries = [(file.stat(), file) for file in _folder().iterdir()]
        size = 0
        for stat, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (size := size + stat.st_size) > MOST_BYTES:
                file.unlink(missing_ok=True)


def _folder() -> Path:
    return cache_dir() / "grades"


def _seal(key: str, content: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()


def _digest(file: Path) -> str | None:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


@cache
def _code_files() -> list[Path]:
    found = []
    for package in _PACKAGES:
        for parent, folders, files in os.walk(_ROOT / package):
            folders[:] = sorted(set(folders) - _HOLD_NO_SCORING_CODE)
            found += [Path(parent, f) for f in sorted(files) if f.endswith((".py", ".sql"))]
    return found


@cache
def _code_digest() -> str:
    digest = hashlib.sha256(f"{sys.version} {duckdb.__version__} {np.__version__}".encode())
    for file in _code_files():
        digest.update(f"{file.name} {_digest(file)}".encode(errors="replace"))
    return digest.hexdigest()


def _code_is_as_imported() -> bool:
    """If a file was edited since the process began, the digest may be of code that is not run."""
    import psutil

    try:
        began = psutil.Process().create_time()
        return all(file.stat().st_ctime < began for file in _code_files())
    except (OSError, psutil.Error):
        return False
