"""This module reads predictions from CSV or TSV, with one hit a row."""

import re
from collections.abc import Iterator

from evaluator.reading import fields
from evaluator.reading.fields import Record
from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source
from groundtruth.host.reading.tables import Header, table_rows

_WHOLE_NUMBERS = {"rank", "start_line", "end_line", "tokens"}
_NUMBERS = _WHOLE_NUMBERS | {"score", "latency_ms"}
_NULLS = {"na", "n/a", "#n/a", "<na>", "null", "none", "\\n"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def delimited_rows(source: Source, header: Header) -> Iterator[tuple[int, Record]]:
    try:
        names = fields.known_columns(header.names, source.name)
    except Fault as fault:
        raise source.refuse(header.line, fault) from fault
    for number, cells in table_rows(source, header):
        try:
            if row := _row(cells, header, names):
                yield number, row
        except Fault as fault:
            source.report(number, fault)


def _row(cells: list[str], header: Header, names: list[str]) -> Record | None:
    width = len(header.names)
    if cells[0].startswith(("```", "#")) and len(cells) < width:
        raise Fault("a table has no comments or code fences below its header. Remove this one.")
    if any(names[len(cells) :]):
        raise Fault(
            f"the row is cut short: it has {len(cells)} of the header's {width} cells. "
            "Finish it, or remove it."
        )
    row = {}
    for heading, name, cell in zip(header.names, names, cells, strict=False):
        if name:
            row[name] = cell.strip()
        elif len(cell) > fields.MAX_REMARK_LENGTH:
            raise Fault(
                f"the cell under {quoted(heading)} is longer than the limit of "
                f"{fields.MAX_REMARK_LENGTH:,} characters. Shorten it, or remove the column."
            )
    if row["query_id"].lower() == "query_id":
        if [fields.column_name(cell) for cell in cells] != header.names:
            raise Fault("a second header has other columns. Keep each table in a file of its own.")
        return None
    found: Record = {}
    for name, cell in row.items():
        # `null` and `none` are fair names for a function.
        is_name = name == "symbol" and row.get("path", "na").lower() not in _NULLS
        if cell and (is_name or cell.lower() not in _NULLS):
            plain = name not in _NUMBERS or cell.isdigit()
            found[name] = cell if plain else _with_decimal_point(name, cell, header.delimiter)
    return found


def _with_decimal_point(name: str, cell: str, delimiter: str) -> str:
    in_doubt = name in _WHOLE_NUMBERS or (name != "score" and "," in cell and delimiter != ";")
    if in_doubt and _THOUSANDS.fullmatch(cell):
        raise Fault(
            f"{name} is {quoted(cell)}, which may be thousands or a decimal. "
            "Write it without a thousands separator."
        )
    return cell.replace(",", ".") if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", cell) else cell
