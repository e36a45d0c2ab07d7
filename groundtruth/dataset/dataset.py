"""A dataset on disk: its manifest and its tables, read on first use."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from groundtruth.dataset.manifest import Manifest
from groundtruth.errors import InputError, needs_extra
from groundtruth.host.cache import cache_dir
from groundtruth.tasks import TASKS, Task

if TYPE_CHECKING:
    import datasets
    import pyarrow as pa

MANIFEST = "dataset.json"
TABLES = ("queries", "gold", "symbols")
STEPS = "steps"
DOCUMENTS = "documents"
CARD = "README.md"
NOTICES = "NOTICES.txt"


@dataclass(frozen=True)
class Dataset:
    folder: Path
    manifest: Manifest

    def __repr__(self) -> str:
        """One line, since a notebook shows it."""
        corpora = ", ".join(corpus.name for corpus in self.manifest.corpora)
        return f"<Dataset {self.id}: {self.manifest.query_count:,} queries on {corpora}>"

    @property
    def id(self) -> str:
        """Such as `symbol-python@1.0`."""
        return f"{self.manifest.name}@{self.manifest.version}"

    @property
    def major_id(self) -> str:
        """Such as `symbol-python@1`: how query ids begin, and what a run is bound to."""
        return self.id.rpartition(".")[0]

    @property
    def task(self) -> Task:
        return TASKS[self.manifest.task]

    @property
    def ranks_predictions(self) -> bool:
        """Whether it has a board that is made of systems' stored hits."""
        return self.manifest.ranked and not self.task.needs_model

    @property
    def tables_folder(self) -> Path:
        """Its own folder or, for an imported set as it is released, a folder of the cache."""
        if self.manifest.imported and not (self.folder / "queries.parquet").exists():
            digests = f"{self.manifest.queries_digest[:8]}{self.manifest.gold_digest[:8]}"
            return cache_dir() / "datasets" / f"{self.id}-{digests}"
        return self.folder

    @property
    def is_here(self) -> bool:
        """Whether its tables can be read without building them."""
        return self.tables_folder.exists()

    @cached_property
    def stored_queries(self) -> pa.Table:
        """As released: a query that quotes a corpus's authors has its `quote`, and no `text`."""
        return self._read("queries")

    @cached_property
    def queries(self) -> pa.Table:
        """With quoted text filled in, for which the pinned archives are fetched."""
        import pyarrow as pa

        table = self.stored_queries
        if "quote" not in table.column_names:
            return table
        from groundtruth.corpora.quoting.quotes import fill

        rows = table.select(["corpus", "quote", "text"]).to_pylist()
        for corpus in self.manifest.corpora:
            own = [row for row in rows if row["corpus"] == corpus.name]
            if unfilled := [row for row in own if row["quote"] and row["text"] is None]:
                texts = fill(corpus, [row["quote"] for row in unfilled])
                for row, text in zip(unfilled, texts, strict=True):
                    row["text"] = text
        filled = pa.array([row["text"] for row in rows], pa.string())
        return table.set_column(table.column_names.index("text"), "text", filled)

    @cached_property
    def gold(self) -> pa.Table:
        return self._read("gold")

    @cached_property
    def symbols(self) -> pa.Table:
        return self._read("symbols")

    @cached_property
    def steps(self) -> pa.Table | None:
        """None unless the task is a script."""
        return self._read(STEPS) if self.task.scored_as == "script" else None

    def documents(self) -> pa.Table:
        """`corpus`, `symbol_id` and `text` of each definition, as the systems saw it."""
        from groundtruth.dataset.documents import documents

        return documents(self)

    def to_datasets(self) -> dict[str, datasets.Dataset]:
        """Each table as a Hugging Face dataset. Not a DatasetDict, whose parts share columns."""
        with needs_extra("hub"):
            import datasets

        tables = {table: getattr(self, table) for table in [*TABLES, STEPS]}
        return {name: datasets.Dataset(rows) for name, rows in tables.items() if rows is not None}

    def table_files(self, table: str) -> list[Path]:
        """The Parquet files of a table. Released datasets share one symbols file a corpus."""
        own = self.tables_folder / f"{table}.parquet"
        if table != "symbols" or own.exists():
            return [own]
        shared = self.folder.parent / "symbols"
        return [shared / corpus.symbols_file for corpus in self.manifest.corpora]

    def _read(self, table: str) -> pa.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not self.is_here:
            with needs_extra("build"):
                from groundtruth.building.first_use import build_imported

            build_imported(self)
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

    # Not pa.array, which would import pandas wherever that is installed.
    size = symbols.num_rows
    zeros = pa.Array.from_buffers(pa.int32(), size, [None, pa.py_buffer(bytes(4 * size))])
    return symbols.append_column("state", zeros)
