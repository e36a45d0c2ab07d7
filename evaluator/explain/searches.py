"""This module says why a search failed: which answer came late or never, and how near it was."""

from collections import defaultdict
from typing import NamedTuple

from evaluator.explain.evidence import EXPLAIN, FEWEST_NEEDS
from evaluator.matching.database import Database

_NEED_EVERY_ANSWER = {"recall", "all_found", "ndcg"}
_BLIND_TO_ORDER = {"recall", "all_found"}


class _GoldAnswer(NamedTuple):
    """This is a row of the SQL step `answers`."""

    symbol_id: str
    rank: int | None
    position: int | None
    hits_up_to: int | None
    hits_to_decoy: int | None
    near_position: int | None
    file_ever_returned: bool
    needed_by: int


class SearchFaults:
    def __init__(self, database: Database, headline: str) -> None:
        self._database = database
        self._measure, _, cutoff = headline.partition("@")
        self._cutoff = int(cutoff) if cutoff else None
        self._by_attempt: dict[int, dict[int, list[_GoldAnswer]]] = {}

    def first_hit_decides(self, label: str | None) -> bool:
        """Say whether a first hit with this label is enough to fail a query."""
        if self._measure == "discrimination":
            return label == "decoy"
        return self._measure not in _BLIND_TO_ORDER

    def cause(
        self, attempt: int, query: int, gave: str, *, signals_gap: bool, no_hits: bool
    ) -> tuple[str, str] | None:
        """Give None if the query has no answer. `no_hits` means that its corpus got no hit."""
        if not (answers := self._answers(attempt)[query]):
            return None
        due = self._due(answers)
        owed = answers[:1]
        if self._measure in _NEED_EVERY_ANSWER:
            owed = [answer for answer in answers if not answer.rank or answer.rank > due]
        if not owed:
            return "bad_ranking", "it has every answer, but a lesser one before a better"
        # The answer that the reply came least near to is the most that is wrong with it.
        worst = owed[-1]
        tally = ""
        if self._measure in _NEED_EVERY_ANSWER and answers[1:]:
            tally = f"it has {len(answers) - len(owed)} of {len(answers)} answers in place; "
        cause, reason = _cause_of(worst, due, gave, no_hits or (signals_gap and _never_seen(worst)))
        return cause, tally + reason

    def missed(self, attempt: int, query: int) -> list[str]:
        return [answer.symbol_id for answer in self._answers(attempt)[query] if not answer.rank]

    def _due(self, answers: list[_GoldAnswer]) -> int:
        """Give the last rank at which an answer costs nothing."""
        if self._measure == "discrimination":
            return answers[0].hits_to_decoy or 0
        if self._measure == "ndcg":
            return min(len(answers), self._cutoff or len(answers))
        return self._cutoff or 1

    def _answers(self, attempt: int) -> dict[int, list[_GoldAnswer]]:
        """Map each query to its answers, best placed first."""
        if attempt not in self._by_attempt:
            found = self._by_attempt[attempt] = defaultdict(list)
            for query, *row in self._database.run(EXPLAIN["answers"], attempt=attempt).fetchall():
                found[query].append(_GoldAnswer(*row))
        return self._by_attempt[attempt]


def _never_seen(answer: _GoldAnswer) -> bool:
    """An empty reply alone says nothing of the index: a search may just have matched no word."""
    return not answer.file_ever_returned and answer.needed_by >= FEWEST_NEEDS


def _cause_of(answer: _GoldAnswer, due: int, gave: str, unindexed: bool) -> tuple[str, str]:
    name = answer.symbol_id
    if answer.hits_up_to and answer.hits_up_to <= due:
        return "bad_packaging", (
            f"hit {answer.position} shows {name}, but other code in the windows puts it at rank "
            f"{answer.rank}"
        )
    if answer.rank:
        return "bad_ranking", f"{name} is in hit {answer.position}, at rank {answer.rank}"
    if answer.near_position:
        return "bad_packaging", (
            f"hit {answer.near_position} gives the file of {name}, or lines that overlap it, "
            "but does not name it"
        )
    if unindexed:
        return "missing_index_coverage", f"no hit of the whole run is in the file of {name}"
    return "bad_retrieval", f"it lacks {name}, and gave {gave}"
