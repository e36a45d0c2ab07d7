"""The rows of a dataset's tables, and the digests that are taken over them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.dataset.steps import Step

MODULE = "<module>"
WITHDRAWN = "withdrawn"
"""The stratum of a query that an erratum took out. It is still asked, and never scored."""
EVIDENCE_PROMPT = "The file and lines that show it."
"""A suggested erratum holds this text until its author writes the evidence."""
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
    """Where a request points at a call: the def line of `scope`, the definition that holds it."""
    depth: int | None = None
    grep_tokens: int | None = None
    """What answering with grep and cat would read. Not part of the request."""
    quote: str | None = None
    """Where `text` comes from, if it quotes a corpus's authors. Released tables hold only this."""
    logged_class: str | None = None
    """In a replay, the failure class that the case was first given."""


class Gold(NamedTuple):
    query_id: str
    symbol_id: str
    path: str
    label: LabelName
    grade: int
    answer: int | None
    why: str
    state: int = 0
    """In a script task, the state of the code that the row speaks of; 0 is untouched."""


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
    return _digest(_stated(symbols))


def queries_digest(
    queries: Sequence[Query], corpora: Sequence[CorpusRecord], steps: Sequence[Step] = ()
) -> str:
    """Of all that a system sees, and so of all that a run depends on."""
    requests = [
        (q.query_id, q.corpus, q.operation, q.name, q.scope, q.text, q.path, q.line)
        + ((q.scope_line, q.depth) if q.scope_line or q.depth else ())
        for q in queries
    ]
    code = [(corpus.name, corpus.digest) for corpus in corpora]
    return _digest(requests, code, *[steps] * bool(steps))


def gold_digest(queries: Sequence[Query], gold: Sequence[Gold], symbols: Sequence[Symbol]) -> str:
    """Of all else that a score depends on."""
    about = [
        (q.query_id, q.stratum, q.cluster, *filter(None, [q.grep_tokens, q.logged_class]))
        for q in queries
    ]
    return _digest(about, _stated(gold), _stated(symbols))


def _stated(rows: Iterable[Gold | Symbol]) -> Iterable[tuple]:
    return (row if row.state else row[:-1] for row in rows)


def _digest(*tables: Iterable[tuple]) -> str:
    """The sha256 of rows as sorted lines of JSON, with an empty line after each table."""
    digest = hashlib.sha256()
    for rows in tables:
        lines = sorted(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        digest.update("".join([*lines, "\n"]).encode())
    return digest.hexdigest()
