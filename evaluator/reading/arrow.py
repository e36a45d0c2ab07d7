"""This module reads predictions from Parquet or a data frame, with one hit a row."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evaluator.reading import fields
from evaluator.reading.fields import Record
from groundtruth.host.reading.problems import Fault
from groundtruth.host.reading.source import MAX_BYTES, MAX_ROWS, TOO_LARGE, TOO_MANY_ROWS, Source


def parquet_rows(source: Source, spool: Path) -> Iterator[tuple[int, Record]]:
    with spool.open("wb") as copy:
        copy.writelines(source.decompressed())
    try:
        with spool.open("rb") as file:
            columns = _checked_columns(pq.ParquetFile(file), source.name)
            # As dictionaries, since one long string on every row expands without bound otherwise.
            table = pq.ParquetFile(file, read_dictionary=list(columns))
            yield from enumerate(_rows(table.iter_batches(columns=list(columns)), columns), 1)
    except Fault as fault:
        raise source.refuse(None, fault) from fault
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise source.refuse(
            None, f"the Parquet file is cut or damaged ({str(error)[:100]}). Write it again."
        ) from error


def frame_rows(frame: Any, name: str) -> Iterator[tuple[int, Record]]:
    try:
        table = pa.RecordBatchReader.from_stream(frame).read_all()
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        cause = "; ".join(map(str, error.args))[:200]
        raise Fault(
            f"Arrow cannot read this as a table ({cause}). Give each column one name and one type."
        ) from error
    if table.num_rows > MAX_ROWS:
        raise Fault(TOO_MANY_ROWS)
    yield from enumerate(_rows(table.to_batches(65_536), _fields_of(table.schema, name)), 1)


def _rows(batches: Iterable[pa.RecordBatch], columns: dict[str, str]) -> Iterator[Record]:
    for batch in batches:
        batch.validate(full=True)
        for values in zip(*(_values(batch[heading]) for heading in columns), strict=True):
            yield dict(zip(columns.values(), values, strict=True))


def _checked_columns(table: pq.ParquetFile, name: str) -> dict[str, str]:
    """Check the size and the columns, and return the field that each heading means."""
    groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
    if sum(group.num_rows for group in groups) > MAX_ROWS:
        raise Fault(TOO_MANY_ROWS)
    if sum(group.total_byte_size for group in groups) > MAX_BYTES:
        raise Fault(TOO_LARGE)
    return _fields_of(table.schema_arrow, name)


def _fields_of(schema: pa.Schema, table: str) -> dict[str, str]:
    names = fields.known_columns([fields.column_name(column.name) for column in schema], table)
    columns = {}
    for name, column in zip(names, schema, strict=True):
        if name and name not in fields.FREE_KEYS:
            if pa.types.is_nested(column.type):
                raise Fault(f"the column {name} is nested. Write one plain value a row.")
            columns[column.name] = name
    return columns


def _values(column: pa.Array) -> list[Any]:
    if isinstance(column, pa.DictionaryArray):
        words = column.dictionary.to_pylist()
        return [None if index is None else words[index] for index in column.indices.to_pylist()]
    return [float(value) if type(value) is Decimal else value for value in column.to_pylist()]
