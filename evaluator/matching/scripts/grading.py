"""This module turns the attempts at a script dataset into their outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from evaluator.matching.loading import Attempt, LoadedRuns
from evaluator.matching.outcomes import Outcomes, Ranking, RightHits, ScriptVerdict, fingerprint_of
from evaluator.matching.scripts.states import Pair, States, pairs_shown
from evaluator.matching.scripts.verdicts import judge_change, judge_edit, judge_note, proven
from groundtruth.errors import InputError
from groundtruth.loading import Gold, Query, Symbol


class Script:
    """This holds a script dataset's rows, in the order of the loaded queries."""

    def __init__(self, loaded: LoadedRuns) -> None:
        self._loaded = loaded
        self._dataset = dataset = loaded.dataset
        rows = {row["query_id"]: Query(**row) for row in dataset.stored_queries.to_pylist()}
        self.queries = [rows[query_id] for query_id in loaded.queries.ids]
        self.states = States(Symbol(**row) for row in dataset.symbols.to_pylist())
        self.gold: dict[str, list[Gold]] = defaultdict(list)
        for row in dataset.gold.to_pylist():
            self.gold[row["query_id"]].append(Gold(**row))
        prefixes = [query.stratum.partition("_")[0] for query in self.queries]
        self._classes = np.array(prefixes, object) if dataset.task.balanced else None

    def outcomes(self) -> dict[tuple[str, int], Outcomes]:
        attempts = self._loaded.attempts
        pairs = {pair for attempt in attempts.values() for pair in self._pairs(attempt)}
        shown = pairs_shown(self._loaded, list(pairs)) if pairs else set()
        return {key: self._outcomes(attempt, shown) for key, attempt in attempts.items()}

    def _pairs(self, attempt: Attempt) -> Iterator[Pair]:
        """Pair each observed hit with the definitions of its query's gold in the same file."""
        for number, reply in attempt.replies.items():
            query, observed = self.queries[number], reply.observed
            answers = filter(None, [observed.before, *observed.answers] if observed else [])
            hits = {hit for answer in answers for hit in answer.hits}
            for row in self.gold[query.query_id] if hits else []:
                file = self.states.file(query.corpus, row.path, row.state)
                places = [place for place in file if place.symbol_id == row.symbol_id]
                yield from product([hit for hit in hits if hit[0] == row.path], places)

    def _outcomes(self, attempt: Attempt, shown: set[Pair]) -> Outcomes:
        verdicts = self._verdicts(attempt, shown)
        size = len(verdicts)
        right = np.flatnonzero([verdict.name == "right" for verdict in verdicts])
        # For the measures of cost, a query has one answer, which a right verdict ranks first.
        ones = np.ones(size, np.int64)
        ranking = Ranking(
            RightHits.ideal(size, right, ones[right]),
            RightHits.ideal(size, np.arange(size), ones),
            length=ones,
            misled=ones == 0,
        )
        return replace(
            attempt.outcomes(size, {"": ranking}),
            hits=ones * 0,
            fingerprint=np.array([fingerprint_of(repr(replace(v, ms=None))) for v in verdicts]),
            verdicts=verdicts,
            classes=self._classes,
        )

    def _verdicts(self, attempt: Attempt, shown: set[Pair]) -> list[ScriptVerdict]:
        timed = self._dataset.task.timed
        judge = {
            "refresh": partial(judge_change, states=self.states, shown=shown, counts_all=timed),
            "edit": judge_edit,
            "recall": judge_note,
        }[self._dataset.task.operation]
        statuses = defaultdict(set)
        for number, reply in attempt.replies.items():
            statuses[self.queries[number].operation].add(reply.status)
        # Version 1 leaves out the probes of a call that a tool lacks. A stray refusal scores 0.
        lacking = {operation for operation, seen in statuses.items() if seen == {"unsupported"}}
        verdicts = []
        for number, query in enumerate(self.queries):
            reply = attempt.replies.get(number)
            if not timed and reply and query.operation in lacking and len(lacking) < len(statuses):
                verdicts.append(ScriptVerdict("failed before"))
                continue
            gold = self.gold[query.query_id]
            try:
                observed = reply.observed if reply else None
                verdicts.append(judge(query, gold, observed))
            except (StopIteration, LookupError, ValueError) as error:
                raise InputError(
                    f"{self._dataset.folder}: the gold of {query.query_id} is missing, or is not "
                    "among the symbols. Build or export the dataset again."
                ) from error
        for numbers in self._edits.values() if timed else ():
            for number, verdict in zip(
                numbers, proven([verdicts[n] for n in numbers]), strict=True
            ):
                verdicts[number] = verdict
        return verdicts

    @cached_property
    def _edits(self) -> dict[tuple[str, int], list[int]]:
        """List each edit's probes, by corpus and by the state that the edit leads to."""
        edits = defaultdict(list)
        for number, query in enumerate(self.queries):
            edits[query.corpus, max(row.state for row in self.gold[query.query_id])].append(number)
        return edits
