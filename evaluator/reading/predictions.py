"""This module reads predictions in any format, which it tells from a file's content."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from evaluator.reading import fields
from evaluator.reading.delimited import delimited_rows
from evaluator.reading.documents import as_line, is_by_query, plain, symbol_id_of
from evaluator.reading.fields import LINE_KEYS, MAX_HITS
from evaluator.reading.hits import EncodedHits, Hit, HitReader
from evaluator.reading.memory import MemorySource, is_frame
from evaluator.reading.plain_lines import PlainLine, plain_line
from evaluator.reading.trec import trec_rows
from groundtruth.host.console import query_count, warn
from groundtruth.host.escaping import printable
from groundtruth.host.reading.json_records import json_document, json_lines
from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source
from groundtruth.host.reading.tables import find_header

Records = Iterator[tuple[int, Any]]
Origin = Source | MemorySource

_ROW_KEYS = frozenset({"rank", "path", "symbol_id", "doc_id"})
_TOO_MANY_HITS = f"the query has more than {MAX_HITS:,} hits. Keep the best {MAX_HITS:,}."


@dataclass(slots=True)
class Prediction:
    line: int
    """This is 0 for an answer of a dictionary in memory, which has no lines."""
    query_id: str
    status: str
    message: str | None
    tokens: int | None
    latency_ms: float | None
    hits: list[Hit] | EncodedHits
    observed: Any = None
    """This is left unchecked, since only a script task reads it."""


def read_predictions(
    source: Origin, hits: HitReader, check_query: Callable[[str], object], spool: Path
) -> Iterator[Prediction]:
    """Yield every valid prediction. The others are reported to the source's problems.

    `check_query` raises a Fault for an unknown query id.
    """
    problems_before = len(source.problems.found)
    read = None

    def shortcut(line: str) -> PlainLine | None:
        return plain_line(line, hits) if read is _from_lines else None

    if isinstance(source, Source):
        records, tabular = _records(source, spool, shortcut)
    elif isinstance(source.run, Mapping) and source.run:
        yield from _from_answers(source, iter([(0, source.run)]), hits, check_query)
        return
    else:
        records, tabular = source.rows(), is_frame(source.run)
    first = next(records, None)
    if first is None:
        if len(source.problems.found) == problems_before:
            empty = "the file is empty of predictions. Write one line a query."
            if isinstance(source, MemorySource):
                empty = "the run is empty. Give an answer for each query."
            source.report(None, empty)
        return
    # A data frame saved as JSON has one hit an object.
    keys = first[1].keys() if isinstance(first[1], dict) else set()
    tabular |= bool(keys & _ROW_KEYS) and "hits" not in keys
    read = _from_rows if tabular else _from_answers if is_by_query(first[1]) else _from_lines
    yield from read(source, chain([first], records), hits, check_query)


def _records(source: Source, spool: Path, shortcut: Callable[[str], Any]) -> tuple[Records, bool]:
    """Return the file's numbered records, and whether its format has one hit a record."""
    if source.head().startswith(b"PAR1"):
        from evaluator.reading.arrow import parquet_rows

        return parquet_rows(source, spool), True
    source.check_limits()
    opening = source.opening_lines()
    starts = [line.strip() for line in opening.values()]
    if not starts:
        return iter([]), False
    if starts[0] == "{" or re.match(r"\[\s*([\[\]{]|$)", starts[0]):
        return json_document(source), False
    if any(start.startswith("{") for start in starts[:3]):
        return json_lines(source, shortcut), False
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
    source: Origin, records: Records, hits: HitReader, check_query: Callable[[str], object]
) -> Iterator[Prediction]:
    for line, record in records:
        try:
            if type(record) is PlainLine:
                query_id, listed, tokens, latency_ms = record
                check_query(query_id)
                yield Prediction(line, query_id, "ok", None, tokens, latency_ms, listed)
            else:
                yield _from_line(line, record, hits, check_query)
        except Fault as fault:
            source.report(line, fault)


def _from_answers(
    source: Origin, records: Records, hits: HitReader, check_query: Callable[[str], object]
) -> Iterator[Prediction]:
    """Read objects that map each query to its answer. A fault is placed by its query."""
    for line, answers in records:
        if not isinstance(answers, Mapping):
            source.report(line, f"this is {quoted(answers)}. Write an object of answers by query.")
            continue
        for query_id, answer in answers.items():
            try:
                yield _from_line(line, as_line(plain(query_id), answer), hits, check_query)
            except Fault as fault:
                name = quoted(plain(query_id))
                source.report(None, fault if name in str(fault) else f"query {name}: {fault}")


def _from_line(
    line: int, record: Any, hits: HitReader, check_query: Callable[[str], object]
) -> Prediction:
    prediction = _without_hits(line, record, LINE_KEYS)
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
    return prediction


class _Row(NamedTuple):
    line: int
    hit: Hit | None
    rank: int | None
    score: float | None


@dataclass
class _Rows:
    """The rows of one query, which may lie anywhere in a table."""

    prediction: Prediction
    unit: str
    """Messages call a row by this word."""
    stated: dict[str, Any] = field(default_factory=dict)
    rows: list[_Row] = field(default_factory=list)
    line_of_rank: dict[int | None, int] = field(default_factory=dict)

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
        if record.get("doc_id") not in (None, ""):
            named = symbol_id_of(record["doc_id"])
            if given.setdefault("symbol_id", named) != named:
                raise Fault("doc_id and symbol_id name different symbols. Give only one.")
        hit = hits.read(given) if given.keys() - {"score"} else None
        rank = fields.count("rank", record.get("rank"))
        added = _Row(row.line, hit, rank, fields.number("score", given.get("score")))
        if self.rows:
            self._check_beside_others(added)
        self.rows.append(added)
        self.line_of_rank[rank] = row.line

    def best_first(self) -> list[_Row]:
        if self.rows and self.rows[0].rank is None:
            return sorted(self.rows, key=_by_score, reverse=True)
        return sorted(self.rows, key=lambda row: row.rank or 0)

    def _check_beside_others(self, row: _Row) -> None:
        first = self.rows[0]
        also = f"the query is also on {self.unit} {first.line}"
        if row.hit is None or first.hit is None:
            raise Fault(
                f"{also}, but a row with no path says that it has no hits. Remove one of them."
            )
        if row.rank is None or first.rank is None:
            if row.rank != first.rank or row.score is None or first.score is None:
                raise Fault(f"{also}. Give each of its hits a rank, or else a score and no rank.")
        elif row.rank in self.line_of_rank:
            raise Fault(
                f"rank {row.rank} of this query is also on {self.unit} "
                f"{self.line_of_rank[row.rank]}. Give each hit a rank of its own."
            )
        if len(self.rows) == MAX_HITS:
            raise Fault(_TOO_MANY_HITS)


def _by_score(row: _Row) -> tuple[Any, ...]:
    """As in trec_eval, a tie goes to the greater id, so that the order of rows never counts."""
    path, first, last, symbol, symbol_id = row.hit or ("", None, None, None, None)
    return row.score or 0, symbol_id or path, first or 0, last or 0, symbol or ""


def _from_rows(
    source: Origin, records: Records, hits: HitReader, check_query: Callable[[str], object]
) -> Iterator[Prediction]:
    queries: dict[str, _Rows] = {}
    unit = "line" if isinstance(source, Source) else "row"
    for line, record in records:
        try:
            row = _without_hits(line, record, fields.COLUMNS)
            if row.query_id not in queries:
                check_query(row.query_id)
                queries[row.query_id] = _Rows(row, unit)
            queries[row.query_id].add(row, record, hits)
        except Fault as fault:
            source.report(line, fault)
    against_scores = 0
    for rows in queries.values():
        ranked = rows.best_first()
        scores = [row.score for row in ranked if row.score is not None]
        against_scores += any(above < below for above, below in pairwise(scores))
        yield replace(rows.prediction, hits=[row.hit for row in ranked if row.hit], **rows.stated)
    if against_scores:
        warn(
            f"{printable(source.name)}: in {query_count(against_scores)} a higher score has a "
            "later rank. The rank decides."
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
