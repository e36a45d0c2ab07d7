"""Folders of released datasets that stay the same when another version is released."""

import json
import shutil
from contextlib import contextmanager

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from groundtruth.dataset import released

RELEASED = released.FOLDER
_EVERY = released.versions()


def copy_version_1(folder):
    """Fill a folder with version 1 of each dataset, and the symbols that datasets share."""
    folder.mkdir(exist_ok=True)
    for entry in RELEASED.iterdir():
        if "@1." in entry.name or entry.name == "symbols":
            shutil.copytree(entry, folder / entry.name)
    return folder


@contextmanager
def as_released(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(released, "FOLDER", folder)
        yield folder


def copy_as_version(first, folder, major):
    """Copy the queries of a version 1, under the ids of another major version."""
    shutil.copytree(first, folder)
    for file in folder.glob("*.parquet"):
        if "query_id" in (table := pq.read_table(file)).column_names:
            ids = pc.replace_substring(table["query_id"], "@1:", f"@{major}:")
            column = table.column_names.index("query_id")
            pq.write_table(table.set_column(column, "query_id", ids), file)
    manifest = json.loads((folder / "dataset.json").read_text())
    (folder / "dataset.json").write_text(json.dumps(manifest | {"version": f"{major}.0"}))


def swept(datasets):
    """Make a test's parameters. A ranked dataset that a later one replaces is left to `-m heavy`.

    Its dev twin stays, and its files never change. The nightly workflow sweeps it.
    """
    newest = {dataset.manifest.name: dataset.id for dataset in _EVERY}
    return [
        pytest.param(
            dataset,
            id=dataset.id,
            marks=[pytest.mark.heavy]
            * (dataset.manifest.ranked and dataset.id != newest[dataset.manifest.name]),
        )
        for dataset in datasets
    ]
