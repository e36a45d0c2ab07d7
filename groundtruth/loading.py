"""This module finds a dataset by its released name, its folder or its address on the Hub.

It also offers the other packages the rows of a dataset's tables, and imports nothing heavy.
"""

import os
from pathlib import Path

from groundtruth.dataset import released
from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.dataset.request import STORED_FIELDS, Request
from groundtruth.dataset.steps import DEADLINE_SECONDS, Step
from groundtruth.dataset.stored import MANIFEST
from groundtruth.dataset.tables import EVIDENCE_PROMPT, WITHDRAWN, Gold, Query, Symbol
from groundtruth.errors import InputError, suggest
from groundtruth.reading.dataset import Dataset

__all__ = [
    "DEADLINE_SECONDS",
    "EVIDENCE_PROMPT",
    "MANIFEST",
    "STORED_FIELDS",
    "WITHDRAWN",
    "CorpusRecord",
    "Dataset",
    "Gold",
    "Query",
    "Request",
    "Step",
    "Symbol",
    "datasets",
    "load",
]


def datasets() -> list[Dataset]:
    """Return every released version of every dataset, sorted by name and then oldest first."""
    return [Dataset(found.folder, found.manifest) for found in released.versions()]


def load(dataset: str | os.PathLike[str]) -> Dataset:
    """Open `NAME` (its newest version), `NAME@MAJOR`, `NAME@MAJOR.MINOR` or a dataset's folder.

    With `hf://ORG/` before it, a name is downloaded from the Hugging Face Hub.
    """
    if os.fspath(dataset).startswith("hf:/"):
        from groundtruth.publishing.hub import download

        return Dataset.open(download(os.fspath(dataset)))
    candidates = datasets()
    for candidate in reversed(candidates):
        if dataset in (candidate.manifest.name, candidate.major_id, candidate.id):
            return candidate
    folder = Path(dataset)
    if (folder / "queries.jsonl").is_file() and not (folder / "queries.parquet").exists():
        raise InputError(
            f"{folder}: is a JSON Lines export, which plumbrank does not read back. Give the "
            "dataset's name, or export it with --format parquet."
        )
    if (folder / MANIFEST).is_file():
        return Dataset.open(folder)
    if folder.exists():
        raise InputError(
            f"{folder}: holds no {MANIFEST}. Give the folder that `groundtruth build` wrote."
        )
    known = [d.id if "@" in str(dataset) else d.manifest.name for d in candidates]
    raise InputError(f"{dataset}: no such dataset or folder. {suggest(str(dataset), set(known))}")
