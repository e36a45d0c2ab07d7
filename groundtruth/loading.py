"""Finding a dataset, by its released name or its folder."""

import os
from pathlib import Path

from groundtruth.dataset.dataset import MANIFEST, Dataset
from groundtruth.dataset.manifest import read_manifest
from groundtruth.errors import InputError, suggest

RELEASED = Path(__file__).parent / "released"


def datasets() -> list[Dataset]:
    """Every released dataset, by name and then oldest version first."""
    found = [_open(manifest.parent) for manifest in RELEASED.glob(f"*/{MANIFEST}")]
    return sorted(found, key=lambda d: (d.manifest.name, *map(int, d.manifest.version.split("."))))


def load(dataset: str | os.PathLike[str]) -> Dataset:
    """Open `NAME` (its newest version), `NAME@MAJOR`, `NAME@MAJOR.MINOR` or a dataset's folder.

    With `hf://ORG/` before it, a name is downloaded from the Hugging Face Hub.
    """
    if os.fspath(dataset).startswith("hf:/"):
        from groundtruth.publishing.hub import download

        return _open(download(os.fspath(dataset)))
    released = datasets()
    for candidate in reversed(released):
        if dataset in (candidate.manifest.name, candidate.major_id, candidate.id):
            return candidate
    folder = Path(dataset)
    if (folder / "queries.jsonl").is_file() and not (folder / "queries.parquet").exists():
        raise InputError(
            f"{folder}: is a JSON Lines export, which plumbrank does not read back. Give the "
            "dataset's name, or export it with --format parquet."
        )
    if (folder / MANIFEST).is_file():
        return _open(folder)
    if folder.exists():
        raise InputError(
            f"{folder}: holds no {MANIFEST}. Give the folder that `groundtruth build` wrote."
        )
    known = [d.id if "@" in str(dataset) else d.manifest.name for d in released]
    raise InputError(f"{dataset}: no such dataset or folder. {suggest(str(dataset), set(known))}")


def _open(folder: Path) -> Dataset:
    return Dataset(folder.resolve(), read_manifest(folder / MANIFEST))
