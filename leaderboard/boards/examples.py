"""A system's page shows a few of its failed queries. The same rule picks them for every system."""

import heapq
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluator.explain.causes import Failure
from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from evaluator.reading.fields import STATUSES
from groundtruth.loading import Dataset
from leaderboard.boards.questions import Question, questions_of

EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class FailedQuery:
    query_id: str
    stratum: str
    question: str | None
    """The question is None if other people wrote it, since the site may not reprint their words."""
    answers: list[str]
    """One symbol id for each right answer."""
    wording: str
    """The words that the page puts before the answers, or in place of them."""
    cause: str
    reason: str
    solved_by: int
    """The number of systems that have a full score on the query."""


def examples_of(
    graded: Graded, dataset: Dataset, failures: dict[str, list[Failure]]
) -> dict[str, list[FailedQuery]]:
    """Pick each system's failures that the most systems got right; in a tie, its lowest scores."""
    headline = parse_measure(graded.headline)
    scores = {e.run.label: headline.sample(e.first).values for e in graded.entries if e.takes_part}
    solved_by = np.sum([values == 1 for values in scores.values()], axis=0)
    numbers = {query_id: number for number, query_id in enumerate(graded.queries.ids)}

    def most_instructive_first(failure: Failure) -> tuple[Any, ...]:
        query = numbers[failure.query_id]
        random_order = shuffled_order(failure.query_id)
        gold_in_doubt = failure.cause == "benchmark_blind_spot"
        return gold_in_doubt, -solved_by[query], scores[failure.system][query], random_order

    picked = {
        name: heapq.nsmallest(EXAMPLES_SHOWN, own, most_instructive_first)
        for name, own in failures.items()
    }
    ids = sorted({failure.query_id for own in picked.values() for failure in own})
    questions = questions_of(dataset, ids)
    return {
        name: [_example(f, questions[f.query_id], int(solved_by[numbers[f.query_id]])) for f in own]
        for name, own in picked.items()
    }


def shuffled_order(query_id: str) -> list[str]:
    """The number in an id is assigned at random, so this sort key favours no corpus."""
    return query_id.split(":")[::-1]


def reason_of(failure: Failure, question: Question) -> str:
    """Say what went wrong. A tool's error may repeat the question, and so is withheld with it."""
    reason = failure.reason.removeprefix(f"{failure.cause}: ")
    status = reason.partition(": ")[0]
    return status if question.text is None and status in STATUSES else reason


def _example(failure: Failure, question: Question, solved_by: int) -> FailedQuery:
    return FailedQuery(
        failure.query_id,
        failure.stratum,
        question.text,
        list(dict.fromkeys(answer[0] for answer in question.answers)),
        question.wording,
        failure.cause,
        reason_of(failure, question),
        solved_by,
    )
