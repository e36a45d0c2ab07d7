"""A trial reads the public boards, to choose its systems and to settle what its code cannot."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import parse_measure
from evaluator.reading.runs import bundled_runs, find_runs
from evaluator.scoring.board import CHARGED, order
from evaluator.scoring.marks import PARTIAL, SELF_REPORTED, TUNED, Mark, marks_of
from evaluator.scoring.summary import Summary
from groundtruth.languages import DEFAULT_LANGUAGE
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS


class Question(NamedTuple):
    task: str
    language: str

    @classmethod
    def of(cls, dataset: Dataset) -> "Question":
        return cls(dataset.task.name, dataset.manifest.language)


@dataclass(frozen=True)
class PublicRow:
    score: float
    charged: float | None
    """The tokens that it is charged, if they decide its rank."""
    marks: tuple[Mark, ...]
    may_lead: bool
    """Whether it has a rank, from a whole run that is vouched for and was not tuned there."""
    query_seconds: dict[str, float]
    """The mean time of a reply, by corpus."""
    records: list[dict[str, Any]]


@dataclass(frozen=True)
class PublicBoard:
    dataset: Dataset
    rows: dict[str, PublicRow]
    """The best comes first."""
    wins: set[tuple[str, str]]
    """In each pair, the first system is really ahead of the second."""

    def contenders(self, names: Collection[str]) -> list[str]:
        return [name for name, row in self.rows.items() if name in names and row.may_lead]

    def ahead_of(self, name: str, among: Collection[str]) -> list[str]:
        return [other for other in self.contenders(among) if (other, name) in self.wins]

    def leaders(self, among: Collection[str]) -> list[str]:
        """List those of these systems that none of the others is really ahead of."""
        own = [name for name in self.contenders(among) if self.rows[name].score > 0]
        return [name for name in own if not self.ahead_of(name, own)]


PublicBoards = Mapping[Question, PublicBoard]


def public_boards(questions: Iterable[Question]) -> PublicBoards:
    """Find each question's current board, which is the newest version that ranks a system."""
    runs = find_runs([], beside=bundled_runs())
    stored = [d for d in groundtruth.datasets() if any(run.files_of(d.major_id) for run in runs)]
    versions = {
        question: [*{d.major_id: d for d in stored if d.manifest.name == "-".join(question)}]
        for question in questions
    }
    boards: dict[Question, PublicBoard] = {}
    while wanted := {ids.pop() for q, ids in versions.items() if ids and q not in boards}:
        for graded in grade_runs(runs, boards=wanted):
            if board := _board(graded):
                boards[Question.of(board.dataset)] = board
    return {question: boards[question] for question in versions if question in boards}


def nearest_boards(questions: Collection[Question]) -> PublicBoards:
    """Let the default language's boards stand in, for code whose own language has none."""
    alike = {
        q: Question("search" if TASKS[q.task].takes_cases else q.task, DEFAULT_LANGUAGE)
        for q in questions
    }
    boards = public_boards(alike.values())
    return {question: boards[other] for question, other in alike.items() if other in boards}


def _board(graded: Graded) -> PublicBoard | None:
    ordered = order(graded)
    if not (graded.dataset and ordered.ranks):
        return None
    whole = ordered.by_tokens.systems
    tests = [test for test in ordered.verdicts if test.a not in whole and test.b not in whole]
    wins = {
        (test.higher, test.a if test.higher == test.b else test.b)
        for test in [*tests, *ordered.by_tokens.verdicts]
        if test.higher
    }
    wins |= {(one, other) for one in whole for other in ordered.ranks if other not in whole}
    rows = {
        entry.run.label: _row(graded, entry, entry.run.label in ordered.ranks, whole)
        for entry in ordered.entries
    }
    return PublicBoard(graded.dataset, rows, wins)


def _row(graded: Graded, entry: GradedRun, is_ranked: bool, whole: list[str]) -> PublicRow:
    names = [graded.headline, *[CHARGED] * (entry.run.label in whole)]
    values = Summary(graded, entry, [*map(parse_measure, names)]).overall().measures
    marks, latency, corpora = marks_of(graded, entry), entry.first.latency_ms, graded.queries.corpus
    times = {corpus: latency[(corpora == corpus) & (latency >= 0)] for corpus in set(corpora)}
    return PublicRow(
        values[graded.headline].value or 0,
        values[CHARGED].value if CHARGED in values else None,
        marks,
        is_ranked and {PARTIAL, SELF_REPORTED, TUNED}.isdisjoint(marks),
        {corpus: float(ms.mean()) / 1000 for corpus, ms in times.items() if len(ms)},
        entry.records,
    )
