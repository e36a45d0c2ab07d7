"""This module writes a dataset's folder, whole or not at all, and reads its rows back."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from groundtruth.dataset import released
from groundtruth.dataset.manifest import Manifest, read_manifest
from groundtruth.dataset.steps import Step
from groundtruth.dataset.stored import (
    CARD,
    DOCUMENTS,
    MANIFEST,
    NOTICES,
    STEPS,
    TABLES,
    StoredDataset,
)
from groundtruth.dataset.tables import Gold, Query, Symbol, gold_digest, queries_digest
from groundtruth.errors import InputError

Format = Literal["parquet", "jsonl"]

BESIDE_THE_MANIFEST = [
    *(f"{table}.{format}" for table in [*TABLES, STEPS] for format in get_args(Format)),
    *(f"{DOCUMENTS}.parquet", CARD, NOTICES),
]

_STAGING = ".staging-"
_ONLY_WHERE_USED = {"quote", "logged_class", "state"}


@dataclass(frozen=True)
class Contents:
    manifest: Manifest
    queries: list[Query]
    gold: list[Gold]
    symbols: list[Symbol]
    steps: list[Step] = field(default_factory=list)

    def digests(self) -> dict[str, str]:
        """Return the digests of the rows themselves, under the manifest's names for them."""
        return {
            "queries_digest": queries_digest(self.queries, self.manifest.corpora, self.steps),
            "gold_digest": gold_digest(self.queries, self.gold, self.symbols),
        }


def read_contents(dataset: StoredDataset) -> Contents:
    try:
        return Contents(
            dataset.manifest,
            [Query(**row) for row in dataset.queries.to_pylist()],
            [Gold(**row) for row in dataset.gold.to_pylist()],
            [Symbol(**row) for row in dataset.symbols.to_pylist()],
            [Step(**row) for row in dataset.steps.to_pylist()] if dataset.steps else [],
        )
    except TypeError as error:
        raise InputError(
            f"{dataset.folder}: a table has other columns than a dataset's ({error}). "
            "Build or export the dataset again."
        ) from error


def check_replaceable(folder: Path) -> None:
    """Refuse to write a dataset anywhere but in a new or empty folder, or over an earlier one."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder}: is a file. Give --out a new or empty folder.")
    if all(path.name.startswith(_STAGING) for path in folder.iterdir()):
        return
    try:
        read_manifest(folder / MANIFEST)
    except (InputError, OSError) as error:
        raise InputError(
            f"{folder}: holds files but no dataset, so it is left as it is. "
            "Give --out a new or empty folder."
        ) from error
    if (folder / CARD).exists() and b"pretty_name: plumbrank" not in (folder / CARD).read_bytes():
        raise InputError(f"{folder / CARD}: is not a dataset's card, and would be lost. Move it.")


def write_contents(
    contents: Contents,
    folder: Path,
    format: Format = "parquet",
    add_to: Callable[[Path], None] | None = None,
) -> None:
    """Write a dataset. `add_to` may write more files beside the tables before any is in place."""
    check_replaceable(folder)
    is_released = folder.resolve().parent == released.FOLDER.resolve() and format == "parquet"
    own_name = contents.manifest.id
    if is_released and folder.resolve().name != own_name:
        raise InputError(
            f"{folder}: the dataset is {own_name}, and a released version never changes. "
            f"Give --out {folder.parent / own_name}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    # Staged inside, since the folder itself may be a mount point or the working directory.
    with tempfile.TemporaryDirectory(dir=folder, prefix=_STAGING) as scratch:
        staged = Path(scratch)
        if not (is_released and contents.manifest.imported):
            _write_tables(contents, staged, format, is_released)
        if add_to:
            add_to(staged)
        contents.manifest.write(staged / MANIFEST)

        # The manifest goes first and comes last, so it never stands beside another's tables.
        for name in [MANIFEST, *BESIDE_THE_MANIFEST]:
            (folder / name).unlink(missing_ok=True)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == MANIFEST):
            file.rename(folder / file.name)
    if is_released:
        in_use = {corpus.symbols_file for d in released.versions() for corpus in d.manifest.corpora}
        for file in (released.FOLDER / "symbols").glob("*.parquet"):
            if file.name not in in_use:
                file.unlink()


def _write_tables(contents: Contents, folder: Path, format: Format, is_released: bool) -> None:
    used = {
        name for name in ("quote", "logged_class") for q in contents.queries if getattr(q, name)
    }

    def write(
        rows: Sequence[tuple], row_type: type, table: str, has_states: bool = bool(contents.steps)
    ) -> Path:
        unused = _ONLY_WHERE_USED - used - ({"state"} if has_states else set())
        columns = {n: kind for n, kind in row_type.__annotations__.items() if n not in unused}
        path = folder / f"{table}.{format}"
        (_write_parquet if format == "parquet" else _write_jsonl)(rows, columns, path)
        return path

    queries = [q._replace(text=None) if q.quote and is_released else q for q in contents.queries]
    write(queries, Query, "queries")
    write(contents.gold, Gold, "gold")
    if contents.steps:
        write(contents.steps, Step, STEPS)
    if not is_released:
        write(contents.symbols, Symbol, "symbols")
        return
    (released.FOLDER / "symbols").mkdir(exist_ok=True)
    for corpus in contents.manifest.corpora:
        own = [symbol for symbol in contents.symbols if symbol.corpus == corpus.name]
        # Tasks with and without states share this file, so its own rows decide its columns.
        written = write(own, Symbol, "symbols", has_states=any(symbol.state for symbol in own))
        written.replace(released.FOLDER / "symbols" / corpus.symbols_file)


def _write_parquet(rows: Sequence[tuple], columns: dict[str, type], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {int: pa.int32(), int | None: pa.int32(), bool: pa.bool_()}
    schema = pa.schema((name, types.get(kind, pa.string())) for name, kind in columns.items())
    table = pa.table([[getattr(row, name) for row in rows] for name in columns], schema=schema)
    with path.open("wb") as file:
        pq.write_table(table, file, compression="zstd")


def _write_jsonl(rows: Sequence[tuple], columns: dict[str, type], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            record = {name: getattr(row, name) for name in columns}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
