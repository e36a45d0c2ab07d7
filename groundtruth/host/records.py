"""This module reads records of any fields, such as --cases, from JSON, CSV or Parquet."""

import json
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, count, islice
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.reading.json_records import json_document
from groundtruth.host.reading.problems import Problems
from groundtruth.host.reading.source import Source, open_source
from groundtruth.host.reading.tables import find_header, table_rows

# Every record is held in memory, so these limits are lower than those for predictions.
MAX_BYTES = 256 * 2**20
"""The most that a file may hold once it is decompressed."""
MAX_RECORDS = 500_000
MAX_LINES = 5_000_000
_MOST_EXPANSION = 100
"""Real records compress about tenfold. A small file may expand to `_SMALL` in any case."""
_SMALL = 16 * 2**20
_REMEDY = "Keep fewer records, or only the fields that are read."

# JSON after a comment or a code fence is refused, but as JSON and not as a table.
_BEGINS_AS_JSON = re.compile(r"(?:\s*+(?:```|#|//).*\n)*+\s*+(?:\[\s*+)?(?:\{|\]|$)")


@dataclass(frozen=True)
class Record:
    place: str
    """The record's file and line, with which a message about it begins."""
    fields: Mapping[str, Any]
    """The values by `field_name`, less empty cells and nulls. An object is a tuple of pairs."""

    def get(self, *names: str) -> Any:
        """Return the first of these fields that the record has."""
        return next((self.fields[name] for name in names if name in self.fields), None)

    def text(self, *names: str) -> str:
        value = self.get(*names)
        if value is None:
            raise self.refuse(f"it has no {' or '.join(names)}. Fill that in, or remove the row.")
        if not isinstance(value, str):
            raise self.refuse(f"its {names[0]} is not text. Put it in quotes.")
        if re.search("[\ud800-\udfff]", value):
            raise self.refuse(f"its {names[0]} holds half a Unicode character. Remove that.")
        return value

    def refuse(self, fault: str) -> InputError:
        return InputError(f"{self.place}: {fault}")


def read_records(file: Path, columns: Collection[str]) -> list[Record]:
    """Return every record. A table's header is its first line that names two of `columns`."""
    with tempfile.TemporaryDirectory() as scratch:
        # A record may hold a whole patch, and a published set may be one JSON array.
        source = open_source(file, Path(scratch, "spool"), Problems())
        source = replace(source, max_line_bytes=MAX_BYTES)
        _check_size(source, map(len, source.decompressed()))
        records = list(islice(_records(source, columns), MAX_RECORDS + 1))
    if len(records) > MAX_RECORDS:
        raise source.refuse(None, f"has more than the limit of {MAX_RECORDS:,} records. {_REMEDY}")
    source.problems.raise_any()
    if not records:
        raise InputError(f"{file}: holds no record. Give a file with one a line.")
    return records


def field_name(key: str) -> str:
    """Return a key as a Record holds it: `Failure class` and `failureClass` are `failure_class`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def _check_size(source: Source, sizes: Iterable[int]) -> None:
    """Refuse a file as soon as the sizes of its expanded parts add up to too much."""
    limit = min(MAX_BYTES, max(_SMALL, _MOST_EXPANSION * source.path.stat().st_size))
    if any(total > limit for total in accumulate(sizes)):
        stated = (
            f"{MAX_BYTES >> 20} MiB" if limit == MAX_BYTES else f"{_MOST_EXPANSION} times its size"
        )
        raise source.refuse(None, f"expands past the limit of {stated}. {_REMEDY}")


def _records(source: Source, columns: Collection[str]) -> Iterator[Record]:
    if source.head().startswith(b"PAR1"):
        yield from _parquet_records(source)
        return
    if any(b"\0" in block for block in source.blocks()):
        raise source.refuse(None, "is not UTF-8 text. Save the file as UTF-8.")
    if sum(block.count(b"\n") for block in source.blocks()) > MAX_LINES:
        raise source.refuse(None, f"has more than the limit of {MAX_LINES:,} lines. {_REMEDY}")
    opening = source.opening_lines()
    if _BEGINS_AS_JSON.match("".join(f"{line}\n" for line in opening.values())):
        for line, pairs in json_document(source, json.JSONDecoder(object_pairs_hook=tuple)):
            if not isinstance(pairs, tuple):
                raise source.refuse(line, "is not a JSON object. Write one object a line.")
            yield _record(f"{source.name}:{line}", pairs)
    elif header := find_header(opening, columns, field_name):
        for line, cells in table_rows(source, header):
            if list(map(field_name, cells)) != header.names:
                row = zip(header.names, map(str.strip, cells), strict=False)
                yield _record(f"{source.name}:{line}", [(name, cell) for name, cell in row if name])
    else:
        raise source.refuse(
            None,
            "is not JSON Lines, and no line is a header with two of the columns "
            f"{', '.join(columns)}. Name the columns so.",
        )


def _parquet_records(source: Source) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(b"".join(source.decompressed())))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _check_size(source, (group.total_byte_size for group in groups))
        # A value that is stored once may be repeated in every row, which no metadata shows.
        size, rows = 0, count(1)
        for batch in file.iter_batches(batch_size=16):
            size += batch.nbytes
            _check_size(source, [size])
            for row in batch.to_pylist():
                yield _record(f"{source.name}: row {next(rows)}", row.items())
    except (OSError, pa.ArrowException) as error:
        raise source.refuse(None, "is not a whole Parquet file. Copy it again.") from error


def _record(place: str, pairs: Iterable[tuple[str, Any]]) -> Record:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        if (name := field_name(key)) in fields:
            raise InputError(f"{place}: {name!r} is there twice. Keep one.")
        fields[name] = value
    return Record(place, fields)
