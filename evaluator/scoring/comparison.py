"""`evaluator.compare` says whether systems really differ, and by how much."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from evaluator.matching.outcomes import Flags, Floats, Graded, GradedRun
from evaluator.measures import Measure, parse_measure
from evaluator.measures.choosing import chosen_measures, fitted
from evaluator.measures.sample import Sample
from evaluator.reading.fields import MISSING
from evaluator.reading.runs import Address, find_runs
from evaluator.scoring.figures import figure, interval, p_value
from evaluator.scoring.scores import Addresses, grade_all, listed, warn_of_gaps
from evaluator.statistics import paired
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.jackknife import Design, jackknife
from evaluator.statistics.significance import (
    ALPHA,
    Correction,
    PairedTest,
    adjusted_p,
    paired_tests,
    paired_values,
)
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable

if TYPE_CHECKING:
    import pyarrow as pa

CLUSTERED = "clustered"
TESTS = (CLUSTERED, "bootstrap", "t_test", "wilcoxon", "mcnemar")


@dataclass(frozen=True)
class Tally:
    """A tally counts where b is better than a, as good, and worse."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Comparison:
    """This compares system b with system a, on one measure of one dataset."""

    dataset: str
    measure: str
    a: str
    b: str
    queries: int
    value_a: float
    value_b: float
    difference: Estimate
    """This is b minus a, with its clustered interval."""
    bootstrap: Estimate
    """This is b minus a, with the percentile interval of the bootstrap."""
    p: dict[str, float]
    """Each test that fits the measure has a p-value."""
    p_adjusted: dict[str, float]
    correction: Correction
    cohens_d: float | None
    cliffs_delta: float
    by_query: Tally
    by_corpus: Tally | None
    comparable: bool
    """This is false if missing queries were left out, rather than scored 0."""

    @property
    def better(self) -> str | None:
        """Name the system that is really better by the clustered test, if either is."""
        if self.p_adjusted[CLUSTERED] >= ALPHA:
            return None
        lower_is_better = parse_measure(self.measure).definition.lower_is_better
        return self.b if (self.value_b > self.value_a) != lower_is_better else self.a

    @property
    def sentence(self) -> str:
        gap = figure(self.measure, self.difference.value, "+")
        span = interval(self.measure, self.difference, "+")
        evidence = f"{gap} (95% interval {span}, p {p_value(self.p_adjusted[CLUSTERED], '= ')})"
        if self.better:
            claim = f"{self.b} is {'better' if self.better == self.b else 'worse'} than {self.a}"
            return f"The difference is real: {claim} on {self.measure}, by {evidence}."
        if self.by_query.ties == self.queries:
            return f"There is no difference: {self.b} and {self.a} always tie on {self.measure}."
        return (
            f"The difference may be noise: {self.b} cannot be told from {self.a} on "
            f"{self.measure}, at {evidence}."
        )

    def to_json(self) -> dict[str, Any]:
        conclusion = {
            "real": self.better is not None,
            "better": self.better,
            "sentence": self.sentence,
        }
        return asdict(self) | conclusion

    def to_row(self) -> dict[str, Any]:
        keys = {"p": TESTS, "p_adjusted": TESTS, "by_corpus": ("wins", "ties", "losses")}
        row = {}
        for name, value in self.to_json().items():
            if name in keys or isinstance(value, dict):
                row |= {f"{name}_{key}": (value or {}).get(key) for key in keys.get(name, value)}
            else:
                row[name] = value
        return row


class Comparisons(list[Comparison]):
    def __init__(self, comparisons: Iterable[Comparison], baseline: str) -> None:
        super().__init__(comparisons)
        self.baseline = baseline

    @property
    def regressions(self) -> list[Comparison]:
        """List the comparisons in which a later system is really worse than the first."""
        return [c for c in self if c.a == self.baseline and c.better == self.baseline]

    def to_arrow(self) -> pa.Table:
        """Make a table with one row for each dataset, measure and pair."""
        import pyarrow as pa

        return pa.Table.from_pylist([comparison.to_row() for comparison in self])


def compare(
    *runs: Address,
    dataset: Addresses = (),
    qrels: Address | None = None,
    measures: str | Iterable[str] = (),
    correction: Correction = "holm",
    seed: int = 0,
    only_answered: bool = False,
    strip_prefix: Addresses = (),
) -> Comparisons:
    """Compare each run with every earlier one, on the datasets that both answer.

    The keywords are the options of `evaluator compare`. The correction is over all the comparisons.
    """
    asked = [parse_measure(name) for name in listed(measures)]
    if correction not in get_args(Correction):
        raise InputError(
            f"{correction}: no such correction. {suggest(correction, get_args(Correction))}"
        )
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    found = find_runs(runs)
    if len(found) < 2:
        raise InputError("A comparison needs two runs or more. Name the baseline, then the others.")
    comparisons = []
    for graded, fit in fitted(grade_all(found, dataset, qrels, strip_prefix), asked):
        entries = [entry for entry in graded.entries if entry.takes_part]
        present = {entry.run.label for entry in entries}
        if absent := [run.label for run in found if run.label not in present]:
            warn(printable(f"{graded.name}: leaving out {', '.join(absent)}, with no answers."))
        if len(entries) > 1:
            warn_of_gaps(graded, only_answered)
            for measure in chosen_measures(fit, graded.headline):
                comparisons += _compared(graded, entries, measure, seed, only_answered)
    if not comparisons:
        raise InputError("No two of these runs answer the same queries. Run them on one dataset.")
    return Comparisons(_corrected(comparisons, correction), found[0].label)


def _compared(
    graded: Graded, entries: list[GradedRun], measure: Measure, seed: int, only_answered: bool
) -> Iterator[Comparison]:
    samples = {entry.run.label: measure.sample(entry.first) for entry in entries}
    if any(sample.per is not None or sample.quantile for sample in samples.values()):
        raise InputError(
            f"{measure.name} is not a mean over queries, so it has no paired test. "
            "Read its interval in `evaluator score`."
        )
    counted = np.all([(e.first.status != MISSING) | (not only_answered) for e in entries], axis=0)
    if not counted.any():
        return
    for test in paired_tests(Design.of(graded.queries, counted, pooled=graded.pooled), samples):
        a, b = samples[test.a], samples[test.b]
        if test.difference.value is None:
            warn(printable(f"{test.a} and {test.b} have no query with {measure.name} in common."))
            continue
        both = counted & ~np.isnan(b.values - a.values)
        yield replace(
            _described(graded, counted, both, measure, test, (a, b), seed),
            comparable=bool(counted.all()),
        )


def _described(
    graded: Graded,
    counted: Flags,
    both: Flags,
    measure: Measure,
    test: PairedTest,
    pair: tuple[Sample, Sample],
    seed: int,
) -> Comparison:
    design = Design.of(graded.queries, both, pooled=graded.pooled)
    corpora = Design.of(graded.queries, both)
    a, b = paired_values(Design.of(graded.queries, counted, pooled=graded.pooled), *pair)
    value_a, value_b = jackknife(design, np.array([a, b])).mean.tolist()
    low, high, bootstrap_p = paired.bootstrap(design, b - a, seed)
    a, b = (sample.values for sample in pair)
    sums, counts = map(corpora.by_corpus, corpora.by_cluster((b - a)[None]))
    a, b = a[design.members], b[design.members]
    p = (test.p, bootstrap_p, paired.t_test(a, b), paired.wilcoxon(a, b), paired.mcnemar(a, b))
    sign = -1 if measure.definition.lower_is_better else 1
    return Comparison(
        dataset=graded.name,
        measure=measure.name,
        a=test.a,
        b=test.b,
        queries=len(a),
        value_a=value_a,
        value_b=value_b,
        difference=test.difference,
        bootstrap=Estimate(test.difference.value, low, high),
        p={name: value for name, value in zip(TESTS, p, strict=True) if value is not None},
        p_adjusted={},
        correction="holm",
        cohens_d=paired.cohens_d(a, b),
        cliffs_delta=paired.cliffs_delta(a, b),
        by_query=_tally(sign * (b - a)),
        by_corpus=_tally(sign * sums / counts) if graded.dataset else None,
        comparable=True,
    )


def _tally(gains: Floats) -> Tally:
    signs = np.sign(np.round(gains, 12))
    return Tally(*(int((signs == sign).sum()) for sign in (1, 0, -1)))


def _corrected(comparisons: list[Comparison], correction: Correction) -> Iterator[Comparison]:
    adjusted = {
        test: iter(
            adjusted_p(np.array([c.p[test] for c in comparisons if test in c.p]), correction)
        )
        for test in TESTS
    }
    for comparison in comparisons:
        p_adjusted = {test: float(next(adjusted[test])) for test in comparison.p}
        yield replace(comparison, p_adjusted=p_adjusted, correction=correction)
