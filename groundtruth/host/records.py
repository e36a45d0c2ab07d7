"""The records of a file given with --cases: JSON Lines, a JSON array, CSV or Parquet."""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
# A comment or a code fence before it does not make it a table, though it is then refused.
_BEGINS_AS_JSON = re.compile(r"(?:\s*+(?:```|#|//).*\n)*+\s*+(?:\[\s*+)?(?:\{|\]|$)")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff,]*")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True)
class Record:
    place: str
    """Its file and line, as a message begins."""
    fields: Mapping[str, Any]
    """By name in lower case, with `_` between words. Empty cells and nulls are left out."""

    def get(self, *names: str) -> Any:
        """The first of these fields that it has."""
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
    """Every record. A table's header is its first line that names two of `columns`."""
    try:
        data = file.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{file}: the gzip data is cut or damaged. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Check the path.") from error
    if data.startswith(b"PAR1"):
        records = list(_parquet_rows(file, data))
    elif _BEGINS_AS_JSON.match(text := decoded(file, data)):
        records = list(_json_objects(file, text))
    else:
        records = list(_table_rows(file, text, columns))
    if not records:
        raise InputError(f"{file}: holds no record. Give a file with one a line.")
    return records


def decoded(file: Path, data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{file}: is a zip archive or a workbook. Unpack it, or save it as CSV.")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: is not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{file}: is not UTF-8 text. Save the file as UTF-8.")
    # Python's csv module doubles the \r on Windows, and DOS ends a file with Ctrl-Z.
    return re.sub(r"\r+\n|\r", "\n", text).removesuffix("\x1a")


def _record(place: str, pairs: Collection[tuple[str, Any]]) -> Record:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        if (name := field_name(key)) in fields:
            raise InputError(f"{place}: {name!r} is there twice. Keep one.")
        fields[name] = value
    return Record(place, fields)


def field_name(key: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key)
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def _parquet_rows(file: Path, data: bytes) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        rows = pq.ParquetFile(pa.BufferReader(data)).read().to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file}: is not a whole Parquet file. Copy it again.") from error
    return (_record(f"{file}: row {n}", row.items()) for n, row in enumerate(rows, 1))


def _json_objects(file: Path, text: str) -> Iterator[Record]:
    """Decoded one at a time, so that each has the number of its first line."""
    decoder = json.JSONDecoder(object_pairs_hook=tuple)
    text = text.rstrip()
    in_array = text.lstrip().startswith("[") and text.endswith("]")
    at, end = (text.index("[") + 1, len(text) - 1) if in_array else (0, len(text))
    line, counted = 1, 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and (at := gap.end()) < end:
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too large").lower().removesuffix(" at")
            raise InputError(
                f"{file}:{getattr(error, 'lineno', line)}: not valid JSON ({cause}). "
                "Write each record with a JSON library, such as json.dumps."
            ) from error
        if not isinstance(value, tuple):
            raise InputError(f"{file}:{line}: is not a JSON object. Write one object a line.")
        yield _record(f"{file}:{line}", value)


def _table_rows(file: Path, text: str, columns: Collection[str]) -> Iterator[Record]:
    lines = io.StringIO(text).readlines()
    above, delimiter, names = _header(file, lines, columns)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{file}:{above + 1}"
    try:
        for cells in reader:
            if "".join(cells[len(names) :]).strip():
                raise InputError(
                    f"{place}: the row has {len(cells)} cells, and the header {len(names)}. "
                    f"Put quotes around any cell that holds {delimiter!r}."
                )
            is_header = list(map(field_name, cells)) == names
            if "".join(cells).strip() and not is_header:
                pairs = zip(names, cells, strict=False)
                yield _record(place, [(name, cell.strip()) for name, cell in pairs if name])
            place = f"{file}:{above + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(
            f"{place}: a quoted cell is cut or malformed ({error}). Close or double its quotes."
        ) from error


def _header(file: Path, lines: list[str], columns: Collection[str]) -> tuple[int, str, list[str]]:
    """The header's line, its delimiter and its names. Whatever is above it is a title."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            names = list(map(field_name, cells))
            if len(set(names).intersection(columns)) >= 2:
                return number, delimiter, names
    raise InputError(
        f"{file}: is not JSON Lines, and no line is a header with two of the columns "
        f"{', '.join(columns)}. Name the columns so."
    )
