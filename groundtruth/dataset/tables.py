"""This module defines the rows of a dataset's tables, and the digests that are taken over them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.dataset.request import STORED_FIELDS
from groundtruth.dataset.steps import Step

MODULE = "<module>"
WITHDRAWN = "withdrawn"
"""An erratum gives this stratum to a query that it takes out. It is asked, but never scored."""
EVIDENCE_PROMPT = "The file and lines that show it."
"""A suggested erratum holds this text until its author writes the evidence."""
_RELEASED_SIZES = (6, 8)
"""Released digests cover a request's fields as far as `line`, or as far as `depth`."""
LabelName = Literal["right", "decoy", "neutral"]


class Query(NamedTuple):
    query_id: str
    corpus: str
    stratum: str
    cluster: str
    operation: str
    name: str | None = None
    scope: str | None = None
    text: str | None = None
    path: str | None = None
    line: int | None = None
    scope_line: int | None = None
    """If a request points at a call, this is the def line of the definition that holds it."""
    depth: int | None = None
    grep_tokens: int | None = None
    """Answering with grep and cat would read this many tokens. It is not part of the request."""
    quote: str | None = None
    """If `text` quotes a corpus's authors, this says from where. A release holds only this."""
    logged_class: str | None = None
    """In a replay, this is the failure class that the case was first given."""


class Gold(NamedTuple):
    query_id: str
    symbol_id: str
    path: str
    label: LabelName
    grade: int
    answer: int | None
    why: str
    state: int = 0
    """In a script task, this is the state of the code that the row is about; 0 is unedited."""


class Symbol(NamedTuple):
    corpus: str
    symbol_id: str
    path: str
    name: str
    qualname: str
    kind: str
    start_line: int
    def_line: int
    end_line: int
    slack_line: int
    is_test: bool
    state: int = 0


def symbols_digest(symbols: Iterable[Symbol]) -> str:
    return _digest(_without_state_zero(symbols))


def queries_digest(
    queries: Sequence[Query], corpora: Sequence[CorpusRecord], steps: Sequence[Step] = ()
) -> str:
    """Hash all that a system sees, which is all that a run depends on."""
    requests = [(query.query_id, query.corpus, *_request_values(query)) for query in queries]
    code = [(corpus.name, corpus.digest) for corpus in corpora]
    return _digest(requests, code, *[steps] * bool(steps))


def gold_digest(queries: Sequence[Query], gold: Sequence[Gold], symbols: Sequence[Symbol]) -> str:
    """Hash everything else that a score depends on."""
    about = [
        (q.query_id, q.stratum, q.cluster, *filter(None, [q.grep_tokens, q.logged_class]))
        for q in queries
    ]
    return _digest(about, _without_state_zero(gold), _without_state_zero(symbols))


def _request_values(query: Query) -> list[object]:
    """Leave off the unused fields at the end, so that a new field changes no released digest."""
    values = [getattr(query, field) for field in STORED_FIELDS]
    size = next((size for size in _RELEASED_SIZES if not any(values[size:])), len(values))
    return values[:size]


def _without_state_zero(rows: Iterable[Gold | Symbol]) -> Iterable[tuple]:
    return (row if row.state else row[:-1] for row in rows)


def _digest(*tables: Iterable[tuple]) -> str:
    """Return the sha256 of rows as sorted lines of JSON, with an empty line after each table."""
    digest = hashlib.sha256()
    for rows in tables:
        lines = sorted(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        digest.update("".join([*lines, "\n"]).encode())
    return digest.hexdigest()
