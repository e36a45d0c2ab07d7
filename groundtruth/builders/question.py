"""A builder is given a plan, and returns questions: queries with their gold, not yet numbered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.corpus import EDITION, Corpus
from groundtruth.dataset.steps import Step
from groundtruth.dataset.tables import LabelName, Symbol
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus, parse_corpus

Quotas = Mapping[str, int]
"""Quotas are a sample's sizes, from datasets.toml. A builder's docstring names its own."""


@dataclass(frozen=True)
class BuildPlan:
    """A plan says which corpora a builder reads, and how many questions it samples."""

    task: str
    corpora: Sequence[str]
    quotas: Quotas
    seed: int = 0
    repo: Corpus | None = None
    """A user's own code takes the place of `corpora`."""
    cases: Path | None = None
    edition: int = EDITION

    def rng(self, corpus: str) -> SeededRandom:
        return SeededRandom(f"{self.seed}/{self.task}/{corpus}")

    def parse(self, corpus: Corpus) -> ParsedCorpus:
        """Read a corpus by the plan's edition of the rules."""
        return parse_corpus(replace(corpus, edition=self.edition))

    def parsed_corpora(self) -> Iterator[ParsedCorpus]:
        return map(self.parse, [self.repo] if self.repo else map(pinned_corpus, self.corpora))


class Label(NamedTuple):
    symbol_id: str
    path: str
    label: LabelName
    answer: int | None
    why: str
    grade: int = 1
    """The relevance grade counts only if the label is right."""
    state: int = 0


@dataclass(frozen=True)
class Question:
    stratum: str
    cluster: str = ""
    """The cluster is the file that is asked about, or a route's handler. Intervals resample it."""
    labels: Sequence[Label] = ()
    name: str | None = None
    scope: str | None = None
    about_tests: bool = False
    text: str | None = None
    path: str | None = None
    line: int | None = None
    scope_line: int | None = None
    depth: int | None = None
    operation: str | None = None
    """The operation is given only if it is not the task's own."""
    quote: str | None = None
    """A release stores this in place of `text`. It says where the text is from (see quotes.py)."""
    logged_class: str | None = None
    steps: Sequence[Step] = ()

    @property
    def has_no_answer(self) -> bool:
        return all(label.label != "right" for label in self.labels)


@dataclass(frozen=True)
class CorpusQuestions:
    """One corpus's questions are kept in the order in which they will be numbered."""

    parsed: ParsedCorpus
    questions: Sequence[Question]
    dropped: Sequence[dict[str, str]] = ()
    later_symbols: Sequence[Symbol] = ()
    """An edit task adds the symbols of the files after each edit (states 1 and up)."""
