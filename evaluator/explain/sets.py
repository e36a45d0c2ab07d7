"""This module says why a set failed: what it lacks, what is wrong in it, and who agrees."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from evaluator.explain.evidence import FEWEST_NEEDS, is_majority, rows_of_all
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.reading.fields import OK


class _Wrong(NamedTuple):
    """This is a row of the SQL step `wrong_claims`."""

    target: str | None
    path: str
    is_decoy: bool
    beside_answer: bool


class _Missed(NamedTuple):
    """This is a row of the SQL step `missed_answers`."""

    symbol_id: str
    file_misread: bool
    file_ever_returned: bool
    needed_by: int


class SetFaults:
    def __init__(self, loaded: LoadedRuns, graded: Graded) -> None:
        self._entries = graded.entries
        self._votes = cache(self._count_votes)
        self._wrong: dict[tuple[str, int], list[_Wrong]] = defaultdict(list)
        self._missed: dict[tuple[str, int], list[_Missed]] = defaultdict(list)
        for label, (query, *row) in rows_of_all("wrong_claims", loaded, graded):
            self._wrong[label, query].append(_Wrong._make(row))
        for label, (query, *row) in rows_of_all("missed_answers", loaded, graded):
            self._missed[label, query].append(_Missed._make(row))

    def cause(self, entry: GradedRun, query: int) -> tuple[str, str]:
        """Give the class and the reason for an `ok` reply whose F1 is under 1."""
        wrong, missed = self._wrong[entry.run.label, query], self._missed[entry.run.label, query]
        if agreed := self.agreed_on(entry, query):
            votes, voters = self._votes(query)
            others = f", and most give {len(agreed) - 1:,} more" if agreed[1:] else ""
            agreement = f"{votes[agreed[0]]} of {voters} systems give {agreed[0]}{others}"
            return "benchmark_blind_spot", agreement
        answers = int(entry.first.rankings[""].answers[query])
        tally = _tally(answers, wrong, missed)
        if not missed and all(claim.beside_answer for claim in wrong):
            return "bad_packaging", f"its windows show other code too: {tally}"
        if missed and all(answer.file_misread for answer in missed):
            return "bad_packaging", f"the right files, with the wrong lines: {tally}"
        silent = not entry.first.hits[query]
        if missed and all(
            not answer.file_ever_returned and (silent or answer.needed_by >= FEWEST_NEEDS)
            for answer in missed
        ):
            return "missing_index_coverage", f"the run never gives a file that it lacks: {tally}"
        return "bad_retrieval", tally

    def missed(self, entry: GradedRun, query: int) -> list[str]:
        return [answer.symbol_id for answer in self._missed[entry.run.label, query]]

    def agreed_on(self, entry: GradedRun, query: int) -> list[str]:
        """List this reply's wrong definitions that most systems give too, most votes first."""
        votes, voters = self._votes(query)
        targets = _targets(self._wrong[entry.run.label, query])
        agreed = [target for target in targets if is_majority(votes[target], voters)]
        return sorted(agreed, key=lambda target: (-votes[target], target))

    def _count_votes(self, query: int) -> tuple[Counter[str], int]:
        # Two versions of one system have one vote: that of the first named.
        ballots = {
            entry.run.system: _targets(self._wrong[entry.run.label, query])
            for entry in reversed(self._entries)
            if entry.first.status[query] == OK
        }
        return Counter(target for ballot in ballots.values() for target in ballot), len(ballots)


def _targets(wrong: list[_Wrong]) -> set[str]:
    return {claim.target for claim in wrong if claim.target}


def _tally(answers: int, wrong: list[_Wrong], missed: list[_Missed]) -> str:
    found = answers - len(missed)
    facts = [f"it found {found:,} of {answers:,}" if answers else "there is no answer"]
    if missed:
        facts.append(f"it lacks {missed[0].symbol_id}")
    if wrong:
        decoy = "the decoy " if wrong[0].is_decoy else ""
        facts.append(f"{len(wrong):,} wrong, such as {decoy}{wrong[0].target or wrong[0].path}")
    return "; ".join(facts)
