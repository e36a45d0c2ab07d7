"""This module writes a run in memory, or ranx's JSON, as a TREC run to score against qrels."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluator.reading import fields
from evaluator.reading.documents import document_id, listed_hits, plain, scored_documents
from evaluator.reading.memory import MemorySource
from groundtruth.host.reading.json_records import json_document
from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source

Scores = dict[tuple[str, str], float]
"""This holds the score of each topic and document."""


def as_trec(source: Source | MemorySource, spool: Path) -> Source:
    """Return a TREC file as it is, and any other run as a checked copy."""
    scores: Scores = {}
    if isinstance(source, Source):
        opening = source.head()[:1000].translate(None, b"\0\xef\xbb\xbf\xfe\xff")
        if not re.match(rb'\s*\{\s*["}]', opening):
            return source
        for _, answers in json_document(source):
            _add_answers(source, answers, scores)
    elif isinstance(source.run, Mapping):
        _add_answers(source, source.run, scores)
    else:
        _add_rows(source, scores)
    source.problems.raise_any()
    if not scores:
        raise source.refuse(None, "the run is empty. Give documents for each topic.")
    with spool.open("w", encoding="utf-8", errors="replace", newline="\n") as copy:
        copy.writelines(f"{t} Q0 {d} 0 {score} run\n" for (t, d), score in scores.items())
    if isinstance(source, Source):
        return replace(source, path=spool)
    return Source(source.name, spool, source.problems)


def _add_answers(source: Source | MemorySource, answers: Any, scores: Scores) -> None:
    if not isinstance(answers, Mapping) or answers.keys() & {"query_id", "hits"}:
        raise source.refuse(
            None,
            "qrels need a TREC run, or {topic: {document: score}}. Score predictions without "
            "--qrels, or convert them with `evaluator export`.",
        )
    for topic, answer in answers.items():
        try:
            for document, score in _documents(plain(answer)):
                _add(scores, plain(topic), document, score)
        except Fault as fault:
            source.report(None, f"query {quoted(plain(topic))}: {fault}")


def _documents(answer: Any) -> Iterator[tuple[Any, float]]:
    if isinstance(answer, dict):
        yield from scored_documents(answer)
    else:
        for rank, hit in enumerate(listed_hits(answer), 1):
            yield hit.get("symbol_id") if isinstance(hit, dict) else hit, -rank


def _add_rows(source: MemorySource, scores: Scores) -> None:
    ordered_by = None
    for number, row in source.rows():
        try:
            if not isinstance(row, dict):
                raise Fault(f"this is {quoted(row)}. Give query_id, doc_id and score.")
            ordered_by = ordered_by or ("rank" if row.get("score") is None else "score")
            value = fields.number(ordered_by, row.get(ordered_by))
            if value is None:
                raise Fault(f"it has no {ordered_by}. Give every row a score, or every row a rank.")
            document = row.get("doc_id", row.get("symbol_id"))
            _add(scores, row.get("query_id"), document, -value if ordered_by == "rank" else value)
        except Fault as fault:
            source.report(number, fault)


def _add(scores: Scores, topic: Any, document: Any, score: float) -> None:
    key = _word("query_id", topic), _word("doc_id", document)
    if key in scores:
        raise Fault(f"{quoted(document)} is listed twice for its topic. Keep only its best score.")
    if abs(score) > fields.LARGEST_FLOAT32:
        raise Fault(f"the score of {quoted(document)} is beyond single precision. Scale it down.")
    scores[key] = score


def _word(key: str, given: Any) -> str:
    """Ids match as they are, except that one with a space is encoded as the BEIR export does."""
    text = fields.name(key, str(given) if type(given) is int else given)
    if text is None:
        raise Fault(f"{key} is missing. Qrels know only ids, so give one.")
    return document_id(text) if re.search(r"[\0-\x20]", text) else text
