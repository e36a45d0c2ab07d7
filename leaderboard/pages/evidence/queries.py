"""The Queries page loads a board's data in pieces, so that a large board opens as a small one does.

`board` and `places/SYSTEM` have one letter for each query, and are all that a filter needs.
`list/N` and `detail/N` describe a few queries each, and are loaded when one of them is shown.
"""

import math
import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from evaluator.matching.scripts.verdicts import MEANINGS
from evaluator.reading.fields import OK
from groundtruth.host.printing import csv_text
from leaderboard.boards.examples import reason_of
from leaderboard.boards.query_results import QueryResults, meaning_of_right
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.boards.trial_results import TrialResults
from leaderboard.pages import formatting

QUERIES_IN_A_FILE = 25
_SUMMARY_LENGTH = 160


class _Reply(NamedTuple):
    """This is how one system did on one query, as the page shows it."""

    result: str
    """It is r for right, p for partly right, w for wrong, or a dash for left out."""
    score: str
    tokens: str
    ms: str
    reason: str


def query_data(board: QueryResults, trial: TrialResults | None) -> dict[str, Any]:
    files: dict[str, Any] = {"board": _outline(board, trial)}
    files |= {f"places/{name}": _letters(places) for name, places in board.places.items()}
    replies = list(zip(*(_replies(board, row) for row in board.ranking.rows.values()), strict=True))
    for number, start in enumerate(range(0, len(board.ids), QUERIES_IN_A_FILE)):
        some = range(start, min(start + QUERIES_IN_A_FILE, len(board.ids)))
        files[f"list/{number}"] = [_listed(board, query, replies[query]) for query in some]
        files[f"detail/{number}"] = _details(board, some, replies)
    return {f"queries/{board.ranking.page}/{name}": data for name, data in files.items()}


def download(board: QueryResults) -> str:
    """A row for each query, with each system's score. A score that is left out is empty."""
    queries, rows = board.ranking.queries, []
    versions = _versions(board.ranking)
    scores = {name: row.scores.tolist() for name, row in board.ranking.rows.items()}
    for query, question in enumerate(board.questions):
        gold = "; ".join(" or ".join(answer) for answer in question.answers)
        row = {
            "query_id": board.ids[query],
            "corpus": queries.corpus[query],
            "version": versions[queries.corpus[query]],
            "stratum": queries.stratum[query],
            "question": question.text,
            "gold": f"{question.wording} {gold}".strip(),
        }
        for name, own in scores.items():
            row[f"score_{name}"] = None if math.isnan(own[query]) else own[query]
        rows.append(row)
    return csv_text(rows) + "\n"


def summary_of(board: QueryResults, query: int) -> dict[str, Any]:
    """Name a query in a line: by its question, or by its first answer if that is withheld."""
    question = board.questions[query]
    first = question.answers[0][0] if question.answers else None
    label = {"answer": _cut(first)} if question.text is None else {"text": _cut(question.text)}
    return {"id": board.ids[query], "stratum": board.ranking.queries.stratum[query]} | label


def _outline(board: QueryResults, trial: TrialResults | None) -> dict[str, Any]:
    ranking, versions = board.ranking, _versions(board.ranking)
    dataset, queries = ranking.dataset, ranking.queries
    corpora = sorted(set(queries.corpus))
    asked = dict.fromkeys(queries.stratum)
    strata = [stratum for stratum in dataset.task.strata | asked if stratum in asked]
    return {
        "dataset": dataset.id,
        "right": meaning_of_right(dataset.task),
        "isScript": dataset.task.scored_as == "script",
        "prepare": f"groundtruth build {ranking.name}" if dataset.manifest.imported else None,
        "systems": [
            {"name": name, "version": row.version, "marks": ranking.marks(row)}
            | _commands(ranking, row, trial)
            for name, row in ranking.rows.items()
        ],
        "corpora": [{"name": name, "version": versions[name]} for name in corpora],
        "strata": [{"name": name, "meaning": dataset.task.strata.get(name)} for name in strata],
        "corpusOf": _letters(map(corpora.index, queries.corpus)),
        "stratumOf": _letters(map(strata.index, queries.stratum)),
        "inAFile": QUERIES_IN_A_FILE,
        "firstIds": board.ids[::QUERIES_IN_A_FILE],
    }


def _commands(ranking: Ranking, row: BoardRow, trial: TrialResults | None) -> dict[str, str | None]:
    """The page ends each command with a query's id. A system with no server cannot be asked."""
    name, dataset = row.system.name, ranking.dataset
    if trial:
        explain = trial.command("explain", dataset, name)
        ask = ["submissions", "ask", str(row.system.path), "--dataset", str(dataset.folder)]
    else:
        run = f"{name}@{row.version}" if ranking.superseded_by else name
        explain = shlex.join(["evaluator", "explain", run])
        ask = ["submissions", "ask", name]
    return {
        "explain": f"{explain} --query",
        "ask": f"{shlex.join(ask)} --query" if row.system.config.server else None,
    }


def _listed(board: QueryResults, query: int, replies: Iterable[_Reply]) -> dict[str, Any]:
    """Empty fields are dropped, since a page of a filtered list may load twenty of these files."""
    question = board.questions[query]
    fields = {
        "id": board.ids[query],
        "text": _cut(question.text),
        "wording": question.wording,
        "answer": _cut(question.answers[0][0]) if question.answers else None,
        "more": max(len(question.answers) - 1, 0),
        "results": "".join(reply.result for reply in replies),
    }
    return {name: value for name, value in fields.items() if value}


def _details(board: QueryResults, some: range, replies: list[tuple[_Reply, ...]]) -> dict[str, Any]:
    """Reasons repeat, so a file lists each once, and a reply gives its number in that list."""
    reasons: dict[str, int] = {}
    queries = [
        {
            "text": board.questions[query].text,
            "argument": shlex.quote(board.ids[query]),
            "answers": board.questions[query].answers,
            "replies": [
                [
                    reply.score,
                    reply.tokens,
                    reply.ms,
                    reasons.setdefault(reply.reason, len(reasons)),
                ]
                for reply in replies[query]
            ],
        }
        for query in some
    ]
    return {"queries": queries, "reasons": list(reasons)}


def _replies(board: QueryResults, row: BoardRow) -> Iterator[_Reply]:
    failures, outcomes = {failure.query_id: failure for failure in row.failures}, row.outcomes
    tokens, ms = (
        np.where(outcomes.status == OK, costs, np.nan).tolist()
        for costs in (outcomes.tokens, outcomes.latency_ms)
    )
    for query, score in enumerate(row.scores.tolist()):
        if math.isnan(score):
            result, shown, reason = "-", formatting.UNKNOWN, MEANINGS["failed before"]
        else:
            result, shown = {1: ("r", "1"), 0: ("w", "0")}.get(score) or ("p", _partial(score))
            failure = failures.get(board.ids[query])
            reason = reason_of(failure, board.questions[query]) if failure else ""
        yield _Reply(
            result,
            shown,
            formatting.amount(round(tokens[query]) if tokens[query] >= 0 else None),
            formatting.amount(ms[query] if ms[query] >= 0 else None),
            reason,
        )


def _partial(score: float) -> str:
    """Never round a partial score to one that reads as right or as wrong."""
    return formatting.share(min(max(score, 0.001), 0.999), 3)


def _versions(ranking: Ranking) -> dict[str, str | None]:
    return {corpus.name: corpus.version for corpus in ranking.dataset.manifest.corpora}


def _letters(numbers: Iterable[int]) -> str:
    """Write 0 as "0", and each other number as the character that many places from it."""
    return "".join(chr(ord("0") + number) for number in numbers)


def _cut(text: str | None) -> str | None:
    return (
        text if text is None or len(text) <= _SUMMARY_LENGTH else f"{text[:_SUMMARY_LENGTH]}\u2026"
    )
