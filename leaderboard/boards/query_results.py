"""This module says who got each query of a board right, and who won it against whom."""

from functools import cached_property

import numpy as np

from evaluator.matching.outcomes import Integers
from groundtruth.tasks import Task
from leaderboard.boards.examples import shuffled_order
from leaderboard.boards.questions import questions_of
from leaderboard.boards.ranking import Ranking

LEFT_OUT = -1
"""This is the place of a query that the system's score leaves out."""

_RIGHT_BY_OPERATION = {
    "refresh": "by the deadline it gave what the change had brought, and not what the change had "
    "removed. Where the change left the answer alone, it had to keep giving what it gave before",
    "edit": "it refused a breaking edit, or made a harmless one as it was asked for",
    "recall": "it gave first a note that still held, or withheld or flagged one that had expired",
}
_RIGHT_BY_HEADLINE = {
    "success@1": "the first definition that it gave, neutral ones aside, was a right answer",
    "f1": "it gave every right answer and no wrong hit",
    "line_f1": "it showed every line of the definition and no wrong line",
    "ndcg@10": "the right answers came before every wrong hit, the best of them first",
    "all_found@10": "every right answer was among the first ten definitions that it gave",
    "recall@10": "every right answer was among the first ten definitions that it gave",
    "discrimination": "it gave a right answer before any of the look-alikes",
}


def meaning_of_right(task: Task) -> str:
    """Finish the sentence "A system got a query right if"."""
    if task.timed:
        return (
            "within 1 s of the write it gave, for good, all that the code then held and nothing "
            "that the change had removed"
        )
    if task.scored_as == "script":
        return _RIGHT_BY_OPERATION[task.operation]
    return _RIGHT_BY_HEADLINE.get(task.headline, f"its {task.headline} on the query was 1")


class QueryResults:
    """These are a board's results on each query. A query is known by its index in `ids`."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.ids: list[str] = ranking.queries.ids.tolist()
        questions = questions_of(ranking.dataset, self.ids)
        self.questions = [questions[query_id] for query_id in self.ids]

    @cached_property
    def places(self) -> dict[str, Integers]:
        """Number each query's scores, so that a page can filter them without doing arithmetic.

        A full score has 0, the best lesser score has 1, the next has 2, and equal scores share.
        """
        scores = np.array([row.scores for row in self.ranking.rows.values()])
        rounded = np.round(scores, 12)
        order = np.argsort(-rounded, axis=0)
        falls = np.diff(np.take_along_axis(rounded, order, axis=0), axis=0, prepend=1) < 0
        places = np.empty_like(order)
        np.put_along_axis(places, order, falls.cumsum(axis=0), axis=0)
        places[np.isnan(scores)] = LEFT_OUT
        return dict(zip(self.ranking.rows, places, strict=True))

    def shared(self, system: str, other: str) -> int:
        """Count the queries that both systems are scored on."""
        return int(((self.places[system] != LEFT_OUT) & (self.places[other] != LEFT_OUT)).sum())

    def wins(self, system: str, other: str) -> Integers:
        """List the queries on which `system` scores higher, the widest gap first."""
        own, others = self.places[system], self.places[other]
        won = np.flatnonzero((own != LEFT_OUT) & (own < others))
        gaps = self.ranking.rows[system].scores[won] - self.ranking.rows[other].scores[won]
        return won[np.lexsort((self._shuffled[won], -gaps))]

    @cached_property
    def _shuffled(self) -> Integers:
        order = sorted(range(len(self.ids)), key=lambda query: shuffled_order(self.ids[query]))
        return np.argsort(order)
