"""This module reads the rows of CSV and TSV, as spreadsheets and data frames save them."""

import csv
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from groundtruth.host.reading.source import Source

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    """The field that each column holds. A column with an empty name is not read."""


def find_header(
    opening: dict[int, str], columns: Collection[str], name_of: Callable[[str], str]
) -> Header | None:
    """Return the first line that names two of the columns. Whatever is above it is a title."""
    for number, line in opening.items():
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [name_of(cell.strip(" \"'")) for cell in cells]
            if len(set(names).intersection(columns)) >= 2:
                return Header(number, delimiter, names)
    return None


def table_rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the cells of each row below the header that is not blank."""
    csv.field_size_limit(source.max_line_bytes)
    lines = (line + "\n" for line in islice(source.lines(), header.line, None))
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    number, width = header.line + 1, len(header.names)
    try:
        for cells in reader:
            if "".join(cells[width:]).strip():
                source.report(
                    number,
                    f"the row has {len(cells)} cells, and the header {width}. "
                    f"Put quotes around any cell that holds {header.delimiter!r}.",
                )
            elif "".join(cells).strip():
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise source.refuse(
            number, f"a quoted cell is cut or malformed ({error}). Close or double its quotes."
        ) from error
