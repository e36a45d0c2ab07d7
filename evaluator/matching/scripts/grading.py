"""This module turns the attempts at a script dataset into their outcomes."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from evaluator.matching.loading import Attempt, LoadedRuns
from evaluator.matching.outcomes import Outcomes, Ranking, RightHits, ScriptVerdict
from evaluator.matching.scripts.states import States
from evaluator.matching.scripts.verdicts import JUDGES
from groundtruth.dataset.tables import Gold, Query, Symbol
from groundtruth.errors import InputError


class Script:
    """This holds a script dataset's rows, in the order of the loaded queries."""

    def __init__(self, loaded: LoadedRuns) -> None:
        self._dataset = dataset = loaded.dataset
        rows = {row["query_id"]: Query(**row) for row in dataset.stored_queries.to_pylist()}
        self.queries = [rows[query_id] for query_id in loaded.queries.ids]
        self.states = States(Symbol(**row) for row in dataset.symbols.to_pylist())
        self.gold: dict[str, list[Gold]] = defaultdict(list)
        for row in dataset.gold.to_pylist():
            self.gold[row["query_id"]].append(Gold(**row))
        prefixes = [query.stratum.partition("_")[0] for query in self.queries]
        self._classes = np.array(prefixes, object) if dataset.task.balanced else None

    def outcomes(self, attempt: Attempt) -> Outcomes:
        verdicts = self._verdicts(attempt)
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
            fingerprint=np.array([hash(replace(v, ms=None)) for v in verdicts]),
            verdicts=verdicts,
            classes=self._classes,
        )

    def _verdicts(self, attempt: Attempt) -> list[ScriptVerdict]:
        task = self._dataset.task
        statuses = defaultdict(set)
        for number, reply in attempt.replies.items():
            statuses[self.queries[number].operation].add(reply.status)
        # A tool with no call for callers had none before the edit either. A stray refusal scores 0.
        lacking = {operation for operation, seen in statuses.items() if seen == {"unsupported"}}
        verdicts = []
        for number, query in enumerate(self.queries):
            reply = attempt.replies.get(number)
            if reply and query.operation in lacking and len(lacking) < len(statuses):
                verdicts.append(ScriptVerdict("failed before"))
                continue
            gold = self.gold[query.query_id]
            try:
                observed = reply.observed if reply else None
                verdicts.append(JUDGES[task.operation](query, gold, self.states, observed))
            except (StopIteration, LookupError, ValueError) as error:
                raise InputError(
                    f"{self._dataset.folder}: the gold of {query.query_id} is missing, or is not "
                    "among the symbols. Build or export the dataset again."
                ) from error
        return verdicts
