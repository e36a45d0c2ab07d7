"""What a builder hands over: questions with their gold, not yet numbered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from groundtruth.corpora.corpus import Corpus
from groundtruth.dataset.steps import Step
from groundtruth.dataset.tables import LabelName, Symbol
from groundtruth.host.sampling import SeededRandom, take, trim
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MOST_PERCENT = 15
_about_tests = attrgetter("about_tests")


class Label(NamedTuple):
    symbol_id: str
    path: str
    label: LabelName
    answer: int | None
    why: str
    grade: int = 1
    """Of a right label."""
    state: int = 0


@dataclass(frozen=True)
class Question:
    stratum: str
    aimed_at: str
    """The file that it is about, or for a route the handler. Each forms a cluster."""
    name: str | None
    scope: str | None
    labels: list[Label]
    about_tests: bool
    text: str | None = None
    path: str | None = None
    line: int | None = None
    scope_line: int | None = None
    depth: int | None = None
    operation: str | None = None
    """Where it is not the task's own."""
    quote: str | None = None
    """Where `text` is quoted from, as quotes.py reads it. A release stores this in its place."""
    logged_class: str | None = None
    steps: Sequence[Step] = ()

    @property
    def has_no_answer(self) -> bool:
        return all(label.label != "right" for label in self.labels)


@dataclass(frozen=True)
class Order:
    """What a builder is asked for."""

    task: str
    split: str
    seed: int = 0
    repo: Corpus | None = None
    cases: Path | None = None

    def rng(self, corpus: str) -> SeededRandom:
        return SeededRandom(f"{self.seed}/{self.task}/{corpus}")


@dataclass(frozen=True)
class Part:
    """One corpus of a dataset, with its questions in the order of their numbers."""

    parsed: ParsedCorpus
    questions: Sequence[Question]
    dropped: Sequence[dict[str, str]] = ()
    later_symbols: Sequence[Symbol] = ()
    """In a script task, those of states 1 and up."""


def pointing_at(
    parsed: ParsedCorpus,
    target: Definition,
    stratum: str,
    labels: list[Label],
    depth: int | None = None,
) -> Question:
    """A question about the definition on a `def` line."""
    return Question(
        stratum=stratum,
        aimed_at=target.path,
        name=target.name,
        scope=target.qualname.rpartition(".")[0] or None,
        labels=labels,
        about_tests=parsed.is_test(target),
        path=target.path,
        line=target.def_line,
        depth=depth,
    )


def first_of(questions: Iterable[Question], ceiling: int) -> list[Question]:
    """Up to `ceiling` of them, passing over those about tests once these have their share."""
    return take(questions, ceiling, _about_tests, _MOST_PERCENT) if ceiling else []


def within_limits(questions: Sequence[Question]) -> list[Question]:
    """Without those past the share of questions about tests, or of those with no answer."""
    return trim(questions, [_about_tests, attrgetter("has_no_answer")], _MOST_PERCENT)
