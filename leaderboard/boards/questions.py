"""This module words a query and its gold for the site, which reprints no other people's text."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from groundtruth.loading import Dataset

_WORDING = {
    "refresh": ("", "none, so no longer give what the change removed"),
    "edit": ("make the edit to", "refuse the edit"),
    "recall": ("the note about", "withhold the note, or flag it"),
}
"""For each operation: the words put before its answers, and the words used if it has none."""


@dataclass(frozen=True)
class Question:
    text: str | None
    """The text is None if other people wrote it."""
    answers: list[list[str]]
    """Each right answer is a list of symbol ids, of which any one will do."""
    wording: str
    """The words that a page puts before the answers, or in place of them."""


def questions_of(dataset: Dataset, ids: list[str]) -> dict[str, Question]:
    wanted = pc.field("query_id").isin(pa.array(ids, pa.string()))
    gold = defaultdict(list)
    # Only a script needs its other rows, since its last state may have no right answer.
    is_needed = (pc.field("label") == "right") | pc.scalar(dataset.task.scored_as == "script")
    for row in dataset.gold.filter(wanted & is_needed).to_pylist():
        gold[row["query_id"]].append(row)
    before, instead = _WORDING.get(dataset.task.operation, ("", "none, so give no hit"))
    questions = {}
    for row in dataset.stored_queries.filter(wanted).to_pylist():
        answers = _right_answers(gold[row["query_id"]])
        wording = before if answers else instead
        questions[row["query_id"]] = Question(_text(dataset, row), answers, wording)
    return questions


def _text(dataset: Dataset, query: dict[str, Any]) -> str | None:
    if dataset.manifest.imported or query.get("quote"):
        return None
    place = query["path"] and ":".join(map(str, filter(None, [query["path"], query["line"]])))
    words = [
        query["operation"] if dataset.task.scored_as == "script" else None,
        query["name"],
        query["scope"] and f"in {query['scope']}",
        # An edit's text is the corpus's own code.
        None if query["operation"] == "edit" else query["text"],
        place and f"at {place}",
    ]
    return " ".join(filter(None, words))


def _right_answers(gold: list[dict[str, Any]]) -> list[list[str]]:
    """For a script, these are the answers after its edits."""
    last = max((row.get("state", 0) for row in gold), default=0)
    alternatives: dict[int, dict[str, None]] = defaultdict(dict)
    for row in gold:
        if row["label"] == "right" and row.get("state", 0) == last:
            alternatives[row["answer"]][row["symbol_id"]] = None
    return [list(answer) for answer in dict.fromkeys(map(tuple, alternatives.values()))]
