"""This module formats results as a terminal table, a Markdown table, JSON or CSV."""

import csv
import io
import json
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from groundtruth.host.escaping import markdown_text, printable, spreadsheet_text

Format = Literal["table", "json", "csv", "md"]

_WIDTH = 100
_GAP = "  "


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool = True

    @property
    def width(self) -> int:
        return max(_width(printable(cell)) for cell in [self.heading, *self.cells])


def section(
    title: str, keys: list[Column], values: list[Column], notes: list[str], as_markdown: bool
) -> str:
    """Return a titled table. In a terminal, a wide one is split in blocks that repeat the keys."""
    if as_markdown:
        parts = [
            f"### {markdown_text(title)}",
            _markdown(keys + values),
            *map(markdown_text, notes),
        ]
        return "\n\n".join(parts)
    blocks = [list(keys)]
    for column in values:
        used = sum(other.width + len(_GAP) for other in blocks[-1])
        if used + column.width > _WIDTH and len(blocks[-1]) > len(keys):
            blocks.append(list(keys))
        blocks[-1].append(column)
    table = "\n\n".join(map(_aligned, blocks))
    return "\n\n".join(
        [printable(title), table, *(["\n".join(map(printable, notes))] if notes else [])]
    )


def plain_table(
    headings: Sequence[str], rows: Sequence[Sequence[object]], numeric: Collection[str] = ()
) -> str:
    """Return aligned rows under one line of headings. `numeric` names those to align right."""
    columns = [
        Column(heading, [str(row[at]) for row in rows], heading in numeric)
        for at, heading in enumerate(headings)
    ]
    return _aligned(columns, underlined=False)


def json_text(records: list[dict[str, Any]]) -> str:
    """Return a JSON array with one record on each line."""
    return "[\n" + ",\n".join(json.dumps(record, allow_nan=False) for record in records) + "\n]"


def csv_text(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(rows[:1])
    for row in rows:
        writer.writerow(spreadsheet_text(v) if isinstance(v, str) else v for v in row.values())
    return text.getvalue().removesuffix("\n")


def _aligned(columns: list[Column], underlined: bool = True) -> str:
    padded = []
    for column in columns:
        width = column.width
        cells = map(
            printable, [column.heading, *(["-" * width] if underlined else []), *column.cells]
        )
        gaps = ((cell, " " * (width - _width(cell))) for cell in cells)
        padded.append([gap + cell if column.numeric else cell + gap for cell, gap in gaps])
    return "\n".join(_GAP.join(row).rstrip() for row in zip(*padded, strict=True))


def _markdown(columns: list[Column]) -> str:
    cells = [
        [markdown_text(c.heading), "--:" if c.numeric else ":--", *map(markdown_text, c.cells)]
        for c in columns
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )
