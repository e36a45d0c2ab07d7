"""The released datasets ship with the package, each in a folder named NAME@MAJOR.MINOR."""

from pathlib import Path

from packaging.version import Version

from groundtruth.dataset.clone import warn_of_unread
from groundtruth.dataset.stored import MANIFEST, StoredDataset

FOLDER = Path(__file__).parents[1] / "released"


def versions(name: str | None = None) -> list[StoredDataset]:
    """Return the versions of one dataset or of all, sorted by name and then oldest first."""
    warn_of_unread("groundtruth/released", MANIFEST)
    found = [StoredDataset.open(file.parent) for file in FOLDER.glob(f"*/{MANIFEST}")]
    found.sort(key=lambda d: (d.manifest.name, Version(d.manifest.version)))
    return [dataset for dataset in found if name in (None, dataset.manifest.name, dataset.major_id)]
