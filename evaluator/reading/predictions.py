"""This module reads predictions in any format, which it tells from a file's content."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from evaluator.reading import fields
from evaluator.reading.delimited import delimited_rows
from evaluator.reading.fields import MAX_HITS
from evaluator.reading.hits import Hit, HitReader
from evaluator.reading.trec import trec_rows
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable
from groundtruth.host.reading.json_records import json_document, json_lines
from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source
from groundtruth.host.reading.tables import find_header

Records = Iterator[tuple[int, Any]]

_LINE_KEYS = fields.QUERY_KEYS | fields.FREE_KEYS | {"hits"}
_TOO_MANY_HITS = f"the query has more than {MAX_HITS:,} hits. Keep the best {MAX_HITS:,}."


@dataclass(slots=True)
class Prediction:
    line: int
    query_id: str
    status: str
    message: str | None
    tokens: int | None
    latency_ms: float | None
    hits: list[Hit]
    observed: Any = None
    """This is left unchecked, since only a script task reads it."""


def read_predictions(
    source: Source, hits: HitReader, check_query: Callable[[str], object], spool: Path
) -> Iterator[Prediction]:
    """Yield every valid prediction. The others are reported to the source's problems.

    `check_query` raises a Fault for an unknown query id.
    """
    problems_before = len(source.problems.found)
    records, tabular = _records(source, spool)
    first = next(records, None)
    if first is None:
        if len(source.problems.found) == problems_before:
            source.report(None, "the file is empty of predictions. Write one line a query.")
        return
    # A data frame saved as JSON has one hit an object.
    tabular |= isinstance(first[1], dict) and "rank" in first[1] and "hits" not in first[1]
    read = _from_rows if tabular else _from_lines
    yield from read(source, chain([first], records), hits, check_query)


def _records(source: Source, spool: Path) -> tuple[Records, bool]:
    """Return the file's numbered records, and whether its format has one hit a record."""
    if source.head().startswith(b"PAR1"):
        from evaluator.reading.parquet import parquet_rows

        return parquet_rows(source, spool), True
    source.check_limits()
    opening = source.opening_lines()
    starts = [line.strip() for line in opening.values()]
    if not starts:
        return iter([]), False
    if starts[0] == "{" or re.match(r"\[\s*([\[\]{]|$)", starts[0]):
        return json_document(source), False
    if any(start.startswith("{") for start in starts[:3]):
        return json_lines(source), False
    if header := find_header(opening, fields.COLUMNS, fields.column_name):
        return delimited_rows(source, header), True
    if any(re.match(r"[^\s#]\S*\s+(Q0|0)\s", start, re.IGNORECASE) for start in starts):
        return trec_rows(source), True
    raise source.refuse(
        min(opening),
        "this is not JSON, a TREC run, or a table with a header. "
        'Write lines such as {"query_id": ..., "hits": [...]}, or a header: query_id,rank,path',
    )


def _from_lines(
    source: Source, records: Records, hits: HitReader, check_query: Callable[[str], object]
) -> Iterator[Prediction]:
    for line, record in records:
        try:
            prediction = _without_hits(line, record, _LINE_KEYS)
            check_query(prediction.query_id)
            listed = record.get("hits")
            if listed is None and prediction.status != "ok":
                listed = []
            if not isinstance(listed, list):
                given = quoted(listed) if "hits" in record else "missing"
                raise Fault(f'hits is {given}. Write a list; for no answer, "hits": [].')
            if len(listed) > MAX_HITS:
                raise Fault(_TOO_MANY_HITS)
            prediction.hits = list(map(hits.read, listed))
        except Fault as fault:
            source.report(line, fault)
        else:
            yield prediction


@dataclass
class _Rows:
    """The rows of one query, which may lie anywhere in a table."""

    prediction: Prediction
    stated: dict[str, Any] = field(default_factory=dict)
    by_rank: dict[int | None, tuple[int, Hit | None, float | None]] = field(default_factory=dict)

    def add(self, row: Prediction, record: fields.Record, hits: HitReader) -> None:
        for key in ("status", "tokens", "latency_ms", "message"):
            if record.get(key) not in (None, ""):
                value = getattr(row, key)
                if self.stated.setdefault(key, value) != value:
                    raise Fault(
                        f"{key} is {quoted(value)}, but {quoted(self.stated[key])} on an earlier "
                        "row of this query. It is of the whole query: give one value."
                    )
        given = {key: record[key] for key in fields.HIT_KEYS if record.get(key) not in (None, "")}
        hit = hits.read(given) if given.keys() - {"score"} else None
        rank = fields.count("rank", record.get("rank"))
        if self.by_rank:
            self._check_beside_others(rank, hit)
        self.by_rank[rank] = (row.line, hit, fields.number("score", given.get("score")))

    def _check_beside_others(self, rank: int | None, hit: Hit | None) -> None:
        first_line, first_hit, _ = next(iter(self.by_rank.values()))
        if hit is None or first_hit is None:
            raise Fault(
                f"the query is also on line {first_line}, but a row with no path says that it "
                "has no hits. Remove one of them."
            )
        if rank is None or None in self.by_rank:
            raise Fault(f"the query is also on line {first_line}. Give each of its hits a rank.")
        if rank in self.by_rank:
            raise Fault(
                f"rank {rank} of this query is also on line {self.by_rank[rank][0]}. "
                "Give each hit a rank of its own."
            )
        if len(self.by_rank) == MAX_HITS:
            raise Fault(_TOO_MANY_HITS)


def _from_rows(
    source: Source, records: Records, hits: HitReader, check_query: Callable[[str], object]
) -> Iterator[Prediction]:
    queries: dict[str, _Rows] = {}
    for line, record in records:
        try:
            row = _without_hits(line, record, fields.COLUMNS)
            if row.query_id not in queries:
                check_query(row.query_id)
                queries[row.query_id] = _Rows(row)
            queries[row.query_id].add(row, record, hits)
        except Fault as fault:
            source.report(line, fault)
    against_scores = 0
    for rows in queries.values():
        ranked = [rows.by_rank[rank] for rank in sorted(rows.by_rank, key=lambda r: r or 0)]
        scores = [score for _, _, score in ranked if score is not None]
        against_scores += any(above < below for above, below in pairwise(scores))
        yield replace(rows.prediction, hits=[hit for _, hit, _ in ranked if hit], **rows.stated)
    if against_scores:
        warn(
            f"{printable(source.name)}: in {against_scores:,} queries a higher score has a later "
            "rank. The rank decides."
        )


def _without_hits(line: int, record: Any, known: frozenset[str]) -> Prediction:
    if not isinstance(record, dict):
        raise Fault(f"this is {quoted(record)}. Write an object with query_id and hits.")
    if not record.keys() <= known:
        fields.check_keys(record, known)
    query_id = fields.name("query_id", record.get("query_id"))
    if query_id is None:
        raise Fault("query_id is missing. Copy it from the dataset's queries.")
    message = record.get("message")
    if not isinstance(message, str | None):
        raise Fault(f"message is {quoted(message)}, not text. Write a string, or use meta.")
    return Prediction(
        line,
        query_id,
        fields.status(record.get("status")),
        message,
        fields.count("tokens", record.get("tokens")),
        fields.amount("latency_ms", record.get("latency_ms")),
        [],
        record.get("observed"),
    )
