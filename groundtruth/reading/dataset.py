"""`Dataset` is the object that `groundtruth.load` returns."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from packaging.version import Version

from groundtruth.dataset import released
from groundtruth.dataset.stored import MANIFEST, STEPS, TABLES, StoredDataset
from groundtruth.errors import needs_extra

if TYPE_CHECKING:
    import datasets
    import pyarrow as pa


class Dataset(StoredDataset):
    """A dataset fills in quoted text, and builds an imported set, when a table is first read."""

    @cached_property
    def is_superseded(self) -> bool:
        """This is true if a later MAJOR of the same name is released."""
        later = released.FOLDER.glob(f"*@*/{MANIFEST}")
        ids = (file.parent.name.rpartition("@") for file in later)
        majors = (Version(version).major for name, _, version in ids if name == self.manifest.name)
        return max(majors, default=0) > Version(self.manifest.version).major

    @cached_property
    def queries(self) -> pa.Table:
        """In this table, quoted text is filled in from the pinned archives, which are fetched."""
        if "quote" not in self.stored_queries.column_names:
            return self.stored_queries
        from groundtruth.corpora.quoting.quotes import with_text

        return with_text(self.stored_queries, self.manifest.corpora)

    def documents(self) -> pa.Table:
        """Return the `corpus`, `symbol_id` and `text` of each definition, as the systems saw it."""
        from groundtruth.reading.documents import documents

        return documents(self)

    def to_datasets(self) -> dict[str, datasets.Dataset]:
        """Return each table as a Hugging Face dataset. A DatasetDict would need equal columns."""
        with needs_extra("hub"):
            import datasets

        tables = {table: getattr(self, table) for table in [*TABLES, STEPS]}
        return {name: datasets.Dataset(rows) for name, rows in tables.items() if rows is not None}

    def _read(self, table: str) -> pa.Table:
        if not self.is_here:
            with needs_extra("build"):
                from groundtruth.building.first_use import build_imported

            build_imported(self)
        return super()._read(table)
