"""The Compare page loads one file for each of its two systems, and one for the pair."""

from collections import defaultdict
from itertools import combinations
from typing import Any

from groundtruth.host.printing import csv_text
from leaderboard.boards.indexing import board_cost
from leaderboard.boards.query_results import QueryResults
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.pages import formatting
from leaderboard.pages.evidence.queries import summary_of

_EXAMPLES = 2


def pair_data(boards: list[QueryResults]) -> dict[str, Any]:
    """Each file maps a board's page to its figures. A pair's names are in sorted order."""
    files: dict[str, dict[str, Any]] = defaultdict(dict)
    for board in boards:
        ranking = board.ranking
        for name, row in ranking.rows.items():
            files[f"systems/{name}"][ranking.page] = _own_figures(ranking, row)
        for a, b in combinations(sorted(ranking.rows), 2):
            files[f"pairs/{a}/{b}"][ranking.page] = _pair_figures(board, a, b)
    return dict(files)


def download(boards: list[QueryResults]) -> str:
    """The same figures, unrounded, with a row for each board and pair."""
    rows = []
    for board in boards:
        ranking = board.ranking
        own = {name: _own_columns(ranking, row) for name, row in ranking.rows.items()}
        for a, b in combinations(ranking.rows, 2):
            verdict, won, lost = ranking.verdict(a, b), board.wins(a, b), board.wins(b, a)
            row = {
                "dataset": ranking.dataset.id,
                "measure": ranking.headline,
                "difference_in": ranking.measure_of(verdict),
                "a": a,
                "b": b,
                "verdict_on_a": verdict.words,
                "a_minus_b": verdict.difference.value,
                "low": verdict.difference.low,
                "high": verdict.difference.high,
                "p_adjusted": verdict.p,
                "a_won": len(won),
                "equal": board.shared(a, b) - len(won) - len(lost),
                "b_won": len(lost),
                "one_machine": ranking.one_machine,
            }
            for side, name in {"a": a, "b": b}.items():
                row |= {f"{side}_{column}": value for column, value in own[name].items()}
            rows.append(row)
    return csv_text(rows) + "\n"


def _own_columns(ranking: Ranking, row: BoardRow) -> dict[str, Any]:
    cost = board_cost(ranking, row)
    return {
        "score": row.estimate.value,
        "marks": "; ".join(mark.meaning for mark in ranking.marks(row)),
        "tokens": row.value("tokens"),
        "latency_p50": row.value("latency_p50"),
        "time_p50": row.value("time_p50"),
        "index_seconds": cost.seconds,
        "memory_bytes": cost.memory,
        "busy": row.busy,
    }


def _own_figures(ranking: Ranking, row: BoardRow) -> dict[str, Any]:
    cost = board_cost(ranking, row)
    time = formatting.milliseconds(row.value(ranking.time_measure))
    index = "failed" if cost.failed else formatting.amount(cost.seconds)
    return {
        "score": formatting.share(row.estimate.value, 3),
        "marks": ranking.marks(row),
        "tokens": formatting.amount(row.value("tokens")),
        "time": formatting.if_busy(time, row.busy),
        "timeTitle": "ms to right" if ranking.times_edits else "ms a query",
        "index": formatting.if_busy(index, cost.busy and not cost.failed),
        "memory": formatting.megabytes(cost.memory),
        "unanswered": ranking.failed_queries(row),
        "oneMachine": ranking.one_machine,
    }


def _pair_figures(board: QueryResults, a: str, b: str) -> dict[str, Any]:
    sides = [_side(board, a, b), _side(board, b, a)]
    shared = board.shared(a, b)
    return {
        "sides": sides,
        "p": formatting.p_value(board.ranking.verdict(a, b).p),
        "equal": shared - sum(side["won"] for side in sides),
        "leftOut": len(board.ids) - shared,
    }


def _side(board: QueryResults, system: str, other: str) -> dict[str, Any]:
    verdict, wins = board.ranking.verdict(system, other), board.wins(system, other)
    ends = (verdict.difference.value, verdict.difference.low, verdict.difference.high)
    return {
        "outcome": verdict.outcome,
        "difference": [_signed(end, 0 if verdict.in_tokens else 3) for end in ends],
        "inTokens": verdict.in_tokens,
        "won": len(wins),
        "examples": [summary_of(board, query) for query in wins[:_EXAMPLES]],
    }


def _signed(number: float | None, digits: int) -> str | None:
    return None if number is None else f"{number:+z.{digits}f}".replace("-", "\u2212")
