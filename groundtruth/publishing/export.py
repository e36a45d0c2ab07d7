"""This module writes a dataset as a folder that `datasets.load_dataset` can open."""

from pathlib import Path

from groundtruth.dataset.storage import read_contents, write_contents
from groundtruth.dataset.stored import CARD, DOCUMENTS, NOTICES, STEPS, TABLES
from groundtruth.publishing import licences
from groundtruth.publishing.card import card, holds_text
from groundtruth.reading.dataset import Dataset


def write_export(dataset: Dataset, folder: Path, repo: str | None = None) -> None:
    """Write the manifest, Parquet tables and card. `repo` is the Hub repository, if any."""
    import pyarrow.parquet as pq

    manifest = dataset.manifest

    def add_card(staged: Path) -> None:
        if holds_text(manifest):
            with (staged / f"{DOCUMENTS}.parquet").open("wb") as file:
                pq.write_table(dataset.documents(), file, compression="zstd")
            if notices := licences.notices(manifest):
                (staged / NOTICES).write_bytes(notices.encode())
        files = {name: staged / f"{name}.parquet" for name in [*TABLES, STEPS, DOCUMENTS]}
        tables = {name: pq.read_metadata(file) for name, file in files.items() if file.exists()}
        (staged / CARD).write_bytes(card(manifest, tables, repo).encode())

    write_contents(read_contents(dataset), folder, add_to=add_card)
