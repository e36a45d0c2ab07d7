"""This module turns a system's outcomes into scores, overall or by corpus, stratum or query."""

import math
from typing import Literal

import numpy as np

from evaluator.matching.outcomes import Flags, Graded, GradedRun, Integers
from evaluator.measures import Measure, parse_measure
from evaluator.measures.sample import Sample
from evaluator.reading.fields import MISSING, STATUSES
from evaluator.scoring.load import was_busy
from evaluator.scoring.results import Repeats, Score
from evaluator.statistics.intervals import Estimate, estimate
from evaluator.statistics.jackknife import Design

By = Literal["corpus", "stratum", "query"]


class Summary:
    def __init__(
        self, graded: Graded, entry: GradedRun, measures: list[Measure], only_answered: bool = False
    ) -> None:
        self._graded = graded
        self._entry = entry
        self._samples = {measure.name: measure.sample(entry.first) for measure in measures}
        self._answered: Flags = entry.first.status != MISSING
        self._counted = self._answered if only_answered else np.ones_like(self._answered)
        self._busy = was_busy(entry.records)
        self._partial = not self._answered.all()
        self._comparable = bool(self._counted.all())

    def overall(self) -> Score:
        return self._estimated(None, self._counted, repeats=self._repeats())

    def answerable(self) -> Score:
        """Score only the queries that have an answer."""
        return self._estimated("answerable", self._counted & self._entry.first.answerable)

    def by(self, by: By) -> list[Score]:
        queries = self._graded.queries
        if by == "query":
            return self._of_each_query()
        column = queries.corpus if by == "corpus" else queries.stratum
        groups = sorted(set(column[self._counted]))
        if by == "stratum" and self._graded.dataset:
            listed = [s for s in self._graded.dataset.task.strata if s in groups]
            groups = listed + [group for group in groups if group not in listed]
        return [
            self._estimated(group, self._counted & (column == group), pooled=True)
            for group in groups
        ]

    def _estimated(
        self, group: str | None, chosen: Flags, pooled: bool = False, repeats: Repeats | None = None
    ) -> Score:
        design = Design.of(self._graded.queries, chosen, pooled=pooled or self._graded.pooled)
        return self._score(
            group, design.members, estimate(design, [*self._samples.values()]), repeats
        )

    def _of_each_query(self) -> list[Score]:
        values = np.array([sample.of_each_query() for sample in self._samples.values()]).T
        return [
            self._score(
                self._graded.queries.ids[query],
                np.array([query]),
                [
                    Estimate(None if math.isnan(value) else value)
                    for value in values[query].tolist()
                ],
            )
            for query in np.flatnonzero(self._counted)
        ]

    def _score(
        self,
        group: str | None,
        members: Integers,
        estimates: list[Estimate],
        repeats: Repeats | None = None,
    ) -> Score:
        outcomes = self._entry.first
        counts = np.bincount(outcomes.status[members], minlength=len(STATUSES))
        hits = int(outcomes.hits[members].sum())
        return Score(
            system=self._entry.run.label,
            dataset=self._graded.name,
            group=group,
            queries=len(members),
            status=dict(zip(STATUSES, counts.tolist(), strict=True)),
            measures=dict(zip(self._samples, estimates, strict=True)),
            neutral_share=int(outcomes.neutral_hits[members].sum()) / hits if hits else None,
            partial=self._partial,
            comparable=self._comparable,
            repeats=repeats,
            busy=self._busy,
        )

    def _repeats(self) -> Repeats | None:
        first, later = self._entry.first, self._entry.repeats
        if not later:
            return None
        always = np.all([outcomes.status != MISSING for outcomes in (first, *later)], axis=0)
        headline = parse_measure(self._graded.headline)
        samples: list[Sample] = [headline.sample(outcomes) for outcomes in (first, *later)]
        design = Design.of(self._graded.queries, always, pooled=self._graded.pooled)
        scores = [e.value for e in estimate(design, samples)]
        low, median, high = (
            np.percentile(np.array(scores), [25, 50, 75]).tolist() if always.any() else [None] * 3
        )
        changed = np.any([outcomes.fingerprint != first.fingerprint for outcomes in later], axis=0)
        latency = parse_measure("latency_p50")
        times = np.concatenate([latency.sample(outcomes).values[always] for outcomes in later])
        times = times[~np.isnan(times)]
        return Repeats(
            askings=len(scores),
            queries=int(always.sum()),
            measure=headline.name,
            median=median,
            iqr=None if low is None or high is None else high - low,
            changed=int((changed & always).sum()),
            latency_p50=float(np.median(times)) if len(times) else None,
        )
