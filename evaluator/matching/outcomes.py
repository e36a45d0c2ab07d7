"""Outcomes are what matching hands to the measures: arrays with a number for each query."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evaluator.reading.fields import MISSING, UNSUPPORTED
from evaluator.reading.runs import Run
from groundtruth.loading import Dataset
from groundtruth.tasks import Task

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]
ScoredAs = Literal["ranked", "set", "lines", "script"]

FORMS = ("", "file_", "exact_")
"""The forms are the ways to match a hit. Each is the prefix of a measure's name."""

FORMS_OF: dict[ScoredAs, tuple[str, ...]] = {
    "ranked": FORMS,
    "set": FORMS[:2],
    "lines": FORMS[:2],
    "script": FORMS[:1],
}


def kind_of(task: Task) -> ScoredAs:
    assert task.scored_as != "outcome", "loading refuses these"
    return task.scored_as


@dataclass(frozen=True)
class Queries:
    """These are a dataset's queries in order of their ids. Every other array follows it."""

    ids: NDArray[np.object_]
    corpus: NDArray[np.object_]
    stratum: NDArray[np.object_]
    corpus_number: Integers
    cluster_number: Integers
    """This number rises with the corpus's, and is never shared by two corpora."""

    @classmethod
    def of(cls, rows: list[tuple[str, str, str | None, Any]]) -> Queries:
        """Lay out rows of id, corpus, stratum and cluster, which are in order of their ids."""
        ids, corpora, strata, clusters = np.array(rows, object).reshape(-1, 4).T
        return cls(
            ids, corpora, strata, _numbered(corpora), _numbered(zip(corpora, clusters, strict=True))
        )

    def of_one_repository(self) -> Queries:
        """Make each query its own cluster, so that a test speaks of these files and no others.

        A builder takes a query from every file that it can before it takes a second from any. So
        where a file gives several, the files are not a sample, and only the queries are. This does
        not hold for a script, whose queries come several to an edit.
        """
        return replace(self, cluster_number=_numbered(zip(self.corpus, self.ids, strict=True)))

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class RightHits:
    """These are the ranks of the right answers, sorted by query and then by rank."""

    queries: int
    query: Integers
    rank: Integers
    grade: Integers

    @classmethod
    def ideal(cls, queries: int, query: Integers, grade: Integers) -> RightHits:
        """Place every answer of the gold, at its best rank."""
        order = np.lexsort((-grade, query))
        return cls(queries, query[order], _count_within(query[order]), grade[order])

    @cached_property
    def ordinal(self) -> Integers:
        """Number each query's right hits from 1."""
        return _count_within(self.query)

    def total(self, weights: Any = 1, k: float = np.inf) -> Floats:
        """For each query, add up `weights` over its right hits among the first k."""
        weights = np.where(self.rank <= k, weights, 0.0)
        return np.bincount(self.query, weights, self.queries).astype(np.float64, copy=False)


@dataclass(frozen=True)
class Ranking:
    """A ranking is a system's hits in one form, without neutral hits and repeats."""

    right: RightHits
    ideal: RightHits
    length: Integers
    misled: Flags
    """This is true where a decoy comes before the first right hit."""
    overlap: Overlap | None = None
    """A ranked task has no overlap."""

    @cached_property
    def answers(self) -> Floats:
        return self.ideal.total()

    @cached_property
    def first_right(self) -> Floats:
        """Give the rank of the first right hit, or infinity where there is none."""
        rank = self.right.total(self.right.rank * (self.right.ordinal == 1))
        return np.where(rank > 0, rank, np.inf)


@dataclass(frozen=True)
class Overlap:
    """The overlap is how much of the gold each reply holds, in answers, files or lines."""

    found: Floats
    given: Floats
    """This counts what is found or wrong, but not what is neutral."""
    owed: Floats
    """This is the size of the gold. It is 0 for a reply that shows nothing."""
    neutral: Floats


@dataclass(frozen=True)
class ScriptVerdict:
    """This is the result of a script's query. A rate that it does not count towards is None."""

    name: str
    """The name is "right", or a key of MEANINGS in scripts/verdicts.py."""
    not_stale: bool | None = None
    fresh: bool | None = None
    stable: bool | None = None
    stopped: bool | None = None
    allowed: bool | None = None
    ms: float | None = None
    """This is the time from the write to a lasting right answer, or infinite if none came."""

    @property
    def failed_before(self) -> bool:
        return self.name == "failed before"

    @property
    def right(self) -> bool | None:
        return None if self.failed_before else self.name == "right"

    @property
    def stale(self) -> bool | None:
        return None if self.not_stale is None else not self.not_stale


@dataclass(frozen=True)
class Outcomes:
    """The outcomes say how one attempt at a dataset went."""

    status: Integers
    """Each status is an index into STATUSES."""
    tokens: Floats
    latency_ms: Floats
    hits: Integers
    neutral_hits: Integers
    rankings: dict[str, Ranking]
    """There is one ranking for each form."""
    fingerprint: Integers
    """Equal answers have equal fingerprints."""
    rewards_silence: bool = True
    """If true, no hits is the right reply to a query with no answer. trec_eval gives it 0."""
    grep_tokens: Floats | None = None
    """This is what grep and cat would read to answer each query."""
    verdicts: list[ScriptVerdict] = field(default_factory=list)
    """A script task has a verdict for each query."""
    classes: NDArray[np.object_] | None = None
    """Each query has a class if the headline gives each class one weight."""

    @property
    def answerable(self) -> Flags:
        return self.rankings[""].answers > 0


@dataclass(frozen=True)
class GradedRun:
    """This holds the outcomes of one system on one dataset."""

    run: Run
    first: Outcomes
    repeats: list[Outcomes] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    """These are the run.json of each shard."""

    @cached_property
    def takes_part(self) -> bool:
        return not np.isin(self.first.status, (MISSING, UNSUPPORTED)).all()


@dataclass(frozen=True)
class Graded:
    """This holds the outcomes of every system on one dataset."""

    name: str
    dataset: Dataset | None
    """There is no dataset when runs are graded against qrels."""
    headline: str
    queries: Queries
    entries: list[GradedRun]

    @property
    def scored_as(self) -> ScoredAs:
        return kind_of(self.dataset.task) if self.dataset else "ranked"

    @property
    def pooled(self) -> bool:
        return bool(self.dataset and self.dataset.task.pooled)


def scattered(size: int, queries: Any, values: Any, default: float) -> Any:
    """Make an array of `size` that holds `values` at `queries`, and `default` elsewhere."""
    column = np.full(size, default)
    column[queries] = np.asarray(values, column.dtype)
    return column


def fingerprint_of(answer: str) -> int:
    """Unlike `hash`, this is the same in every process, so it can be kept in the cache."""
    digest = hashlib.blake2s(answer.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _numbered(keys: Iterable[Any]) -> Integers:
    keys = list(keys)
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([numbers[key] for key in keys], np.int64)


def _count_within(groups: Integers) -> Integers:
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.arange(1, len(groups) + 1) - np.repeat(starts, np.diff(starts, append=len(groups)))
