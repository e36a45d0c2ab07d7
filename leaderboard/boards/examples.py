"""A system's page shows a few of its failed queries. The same rule picks them for every system."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from evaluator.explain.causes import Failure
from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from groundtruth.loading import Dataset

EXAMPLES_SHOWN = 3

_WORDING = {
    "edit": ("make the edit to", "refuse the edit"),
    "recall": ("the note about", "withhold the note, or flag it"),
}
"""For each operation: the words put before its answers, and the words used if it has none."""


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
        # The number in an id is assigned at random, so ties favour no corpus.
        random_order = failure.query_id.split(":")[::-1]
        gold_in_doubt = failure.cause == "benchmark_blind_spot"
        return gold_in_doubt, -solved_by[query], scores[failure.system][query], random_order

    picked = {
        name: heapq.nsmallest(EXAMPLES_SHOWN, own, most_instructive_first)
        for name, own in failures.items()
    }
    ids = sorted({failure.query_id for own in picked.values() for failure in own})
    questions, answers = _questions(dataset, ids), _answers(dataset, ids)
    before, instead = _WORDING.get(dataset.task.operation, ("", "none, so give no hit"))
    return {
        name: [
            FailedQuery(
                f.query_id,
                f.stratum,
                questions[f.query_id],
                answers[f.query_id],
                before if answers[f.query_id] else instead,
                f.cause,
                f.reason.removeprefix(f"{f.cause}: "),
                int(solved_by[numbers[f.query_id]]),
            )
            for f in own
        ]
        for name, own in picked.items()
    }


def _questions(dataset: Dataset, ids: list[str]) -> dict[str, str | None]:
    questions: dict[str, str | None] = dict.fromkeys(ids)
    if dataset.manifest.imported or not ids:
        return questions
    for row in dataset.stored_queries.filter(pc.field("query_id").isin(ids)).to_pylist():
        place = row["path"] and ":".join(map(str, filter(None, [row["path"], row["line"]])))
        words = [
            row["operation"] if dataset.task.scored_as == "script" else None,
            row["name"],
            row["scope"] and f"in {row['scope']}",
            # An edit's text is the corpus's own code.
            None if row["operation"] == "edit" else row["text"],
            place and f"at {place}",
        ]
        questions[row["query_id"]] = None if row.get("quote") else " ".join(filter(None, words))
    return questions


def _answers(dataset: Dataset, ids: list[str]) -> dict[str, list[str]]:
    gold = defaultdict(list)
    for row in dataset.gold.filter(pc.field("query_id").isin(ids)).to_pylist() if ids else []:
        gold[row["query_id"]].append(row)
    return {query_id: _right_answers(gold[query_id]) for query_id in ids}


def _right_answers(gold: list[dict[str, Any]]) -> list[str]:
    """One symbol id for each right answer. For a script, these are the answers after its edits."""
    last = max((row.get("state", 0) for row in gold), default=0)
    alternatives: dict[int, str] = {}
    for row in gold:
        if row["label"] == "right" and row.get("state", 0) == last:
            alternatives.setdefault(row["answer"], row["symbol_id"])
    return list(dict.fromkeys(alternatives.values()))
