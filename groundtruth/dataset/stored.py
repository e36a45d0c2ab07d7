"""A dataset's folder holds a manifest and Parquet tables, which are read on first use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from groundtruth.dataset.manifest import Manifest, read_manifest
from groundtruth.errors import InputError
from groundtruth.host.cache import cache_dir
from groundtruth.tasks import Task, task_of

if TYPE_CHECKING:
    import pyarrow as pa

MANIFEST = "dataset.json"
TABLES = ("queries", "gold", "symbols")
STEPS = "steps"
DOCUMENTS = "documents"
CARD = "README.md"
NOTICES = "NOTICES.txt"


@dataclass(frozen=True, repr=False)
class StoredDataset:
    """This class reads a folder as it is. Its subclass `Dataset` also fetches and builds."""

    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(folder.resolve(), read_manifest(folder / MANIFEST))

    def __repr__(self) -> str:
        """Return one line, since a notebook shows it."""
        corpora = ", ".join(corpus.name for corpus in self.manifest.corpora)
        return f"<Dataset {self.id}: {self.manifest.query_count:,} queries on {corpora}>"

    @property
    def id(self) -> str:
        """The id is the name and whole version, such as `symbol-python@1.0`."""
        return self.manifest.id

    @property
    def major_id(self) -> str:
        """The major id, such as `symbol-python@1`, begins each query id and names a run's file."""
        return self.manifest.major_id

    @property
    def task(self) -> Task:
        return task_of(self.manifest.task, next(iter(self.manifest.counts.values()), {}))

    @property
    def ranks_predictions(self) -> bool:
        """This is true if the dataset has a board that is made of systems' stored hits."""
        return self.manifest.ranked and not self.task.needs_model

    @property
    def tables_folder(self) -> Path:
        """The tables are in the dataset's folder or, for a released imported set, in the cache."""
        if self.manifest.imported and not (self.folder / "queries.parquet").exists():
            digests = f"{self.manifest.queries_digest[:8]}{self.manifest.gold_digest[:8]}"
            return cache_dir() / "datasets" / f"{self.id}-{digests}"
        return self.folder

    @property
    def is_here(self) -> bool:
        """This is true if the tables can be read without building them."""
        return self.tables_folder.exists()

    @cached_property
    def stored_queries(self) -> pa.Table:
        """In this table, a released query that quotes a corpus has a `quote` and no `text`."""
        return self._read("queries")

    @cached_property
    def queries(self) -> pa.Table:
        return self.stored_queries

    @cached_property
    def gold(self) -> pa.Table:
        return self._read("gold")

    @cached_property
    def symbols(self) -> pa.Table:
        return self._read("symbols")

    @cached_property
    def steps(self) -> pa.Table | None:
        """Only a script task has steps. For any other this is None."""
        return self._read(STEPS) if self.task.scored_as == "script" else None

    def table_files(self, table: str) -> list[Path]:
        """Return a table's Parquet files. Released datasets share one symbols file a corpus."""
        own = self.tables_folder / f"{table}.parquet"
        if table != "symbols" or own.exists():
            return [own]
        shared = self.folder.parent / "symbols"
        return [shared / corpus.symbols_file for corpus in self.manifest.corpora]

    def _read(self, table: str) -> pa.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        parts = []
        for path in self.table_files(table):
            try:
                parts.append(pq.ParquetFile(path).read())
            except (OSError, pa.ArrowInvalid) as error:
                cause = "is not a whole Parquet file" if path.exists() else "is missing"
                raise InputError(
                    f"{path}: the {table} table {cause}. Build or export the dataset again."
                ) from error
        if table == "symbols" and self.task.scored_as == "script":
            # A shared file has no such column if the script leaves that corpus untouched.
            parts = [p if "state" in p.column_names else _at_first_state(p) for p in parts]
        return pa.concat_tables(parts)


def _at_first_state(symbols: pa.Table) -> pa.Table:
    import pyarrow as pa

    # pa.array would be simpler, but it imports pandas wherever that is installed.
    size = symbols.num_rows
    zeros = pa.Array.from_buffers(pa.int32(), size, [None, pa.py_buffer(bytes(4 * size))])
    return symbols.append_column("state", zeros)
