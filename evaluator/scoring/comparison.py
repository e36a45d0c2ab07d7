"""`evaluator.compare` says whether systems really differ, and by how much."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

import numpy as np

from evaluator.matching.outcomes import Flags, Floats, Graded
from evaluator.measures import Measure, parse_measure
from evaluator.measures.choosing import chosen_measures, fitted
from evaluator.measures.sample import Sample
from evaluator.reading.fields import MISSING
from evaluator.reading.runs import Address, Given, find_runs
from evaluator.scoring import depth
from evaluator.scoring.differences import TESTS, Comparison, Tally
from evaluator.scoring.gate import Change, Flips, flips_of
from evaluator.scoring.load import was_busy
from evaluator.scoring.marks import marks_of
from evaluator.scoring.paper import Compared, paper_table
from evaluator.scoring.scores import grade_all, warn_of_gaps, warn_of_machines
from evaluator.scoring.selection import Addresses, Datasets, parsed_measures, select
from evaluator.scoring.tables import Table
from evaluator.statistics import paired
from evaluator.statistics.intervals import Estimate, estimate
from evaluator.statistics.jackknife import Design, jackknife
from evaluator.statistics.significance import (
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


class Comparisons(list[Comparison]):
    """This is a list of comparisons that shows itself as a table in a notebook."""

    def __init__(self, comparisons: Iterable[Comparison], baseline: str) -> None:
        super().__init__(comparisons)
        self.baseline = baseline
        self.drops: list[Change] = []
        """In these, a later run is worse than the first by more than `max_drop`."""
        self.flips: list[Flips] = []
        """For each later run and dataset, these are the queries that differ from the first's."""
        self._compared: list[Compared] = []

    @property
    def regressions(self) -> list[Comparison]:
        """List the comparisons in which a later system is really worse than the first."""
        return [c for c in self if c.a == self.baseline and c.better == self.baseline]

    def to_arrow(self) -> pa.Table:
        """Make a table with one row for each dataset, measure and pair."""
        import pyarrow as pa

        return pa.Table.from_pylist([comparison.to_row() for comparison in self])

    def to_markdown(self) -> str:
        """Write each dataset's table of systems by measures, with marks for significance."""
        return "\n\n".join(table.text("md") for table in self._tables())

    def to_latex(self) -> str:
        """Write the same tables for LaTeX's booktabs package."""
        return "\n\n".join(table.text("latex") for table in self._tables())

    def _repr_html_(self) -> str:
        return "\n".join(table.html() for table in self._tables())

    def _tables(self) -> list[Table]:
        return [paper_table(compared, self) for compared in self._compared if self]


def compare(
    *runs: Given,
    dataset: Datasets = (),
    board: Datasets = (),
    qrels: Address | None = None,
    measures: str | Iterable[str] = (),
    correction: Correction = "holm",
    seed: int = 0,
    max_drop: float | None = None,
    only_answered: bool = False,
    strip_prefix: Addresses = (),
) -> Comparisons:
    """Compare each run with every earlier one, on the datasets that both answer.

    Runs are given as for `score`, and the keywords are the options of `evaluator compare`. The
    correction is over all the comparisons.
    """
    asked = parsed_measures(measures)
    if correction not in get_args(Correction):
        raise InputError(
            f"{correction}: no such correction. {suggest(correction, get_args(Correction))}"
        )
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    if max_drop is not None and not 0 <= max_drop < math.inf:
        raise InputError(f"--max-drop is {max_drop}. Give 0 or more, such as 0.02.")
    found = find_runs(runs)
    if len(found) < 2:
        raise InputError("A comparison needs two runs or more. Name the baseline, then the others.")
    chosen = select(dataset, board, found)
    result = Comparisons([], found[0].label)
    for graded, fit in fitted(grade_all(found, chosen, qrels, strip_prefix), asked):
        entries = [entry for entry in graded.entries if entry.takes_part]
        present = {entry.run.label for entry in entries}
        if absent := ", ".join(run.label for run in found if run.label not in present):
            if chosen.boards and max_drop is not None:
                remedy = "so --max-drop cannot check it. Give a run that answers this board."
                raise InputError(printable(f"{absent}: no answers to {graded.name}, {remedy}"))
            warn(printable(f"{graded.name}: leaving out {absent}, with no answers."))
        if len(entries) > 1:
            warn_of_gaps(graded, only_answered)
            measured = chosen_measures(fit, graded.headline)
            _add(result, replace(graded, entries=entries), measured, seed, only_answered, max_drop)
    if not result:
        raise InputError("No two of these runs answer the same queries. Run them on one dataset.")
    result[:] = _corrected(list(result), correction)
    if max_drop is not None:
        result.drops = _drops(result, asked, max_drop)
    return result


def _add(
    result: Comparisons,
    graded: Graded,
    measures: list[Measure],
    seed: int,
    only_answered: bool,
    max_drop: float | None,
) -> None:
    """Add what the runs show on one dataset."""
    if reasons := depth.explained(depth.withheld(graded, measures)):
        raise InputError(*(printable(f"{graded.name}: cannot compare {r}") for r in reasons))
    depth.warn_of_short_lists(graded, measures)
    entries = graded.entries
    counted = np.all([(e.first.status != MISSING) | (not only_answered) for e in entries], axis=0)
    design = Design.of(graded.queries, counted, pooled=graded.pooled)
    values = {}
    busy = ", ".join(entry.run.label for entry in entries if was_busy(entry.records))
    for measure in measures:
        if busy and measure.definition.is_timed:
            warn(
                printable(
                    f"{graded.name}: other processes kept the machine busy while {busy} ran, so a "
                    f"difference in {measure.name} may come from that. Run again when it is quiet."
                )
            )
        samples = {entry.run.label: measure.sample(entry.first) for entry in entries}
        is_mean = all(sample.per is None and not sample.quantile for sample in samples.values())
        if not is_mean and max_drop is None:
            raise InputError(
                f"{measure.name} is not a mean over queries, so it has no paired test. "
                "Read its interval in `evaluator score`, or check it with --max-drop."
            )
        if not counted.any():
            return
        if is_mean:
            result += _compared(graded, samples, measure, seed, counted)
        estimates = estimate(design, list(samples.values()))
        values[measure.name] = {label: e.value for label, e in zip(samples, estimates, strict=True)}
    warn_of_machines([(graded, measures)])
    marks = {entry.run.label: marks_of(graded, entry) for entry in entries}
    result._compared.append(
        Compared(graded.name, int(counted.sum()), bool(counted.all()), marks, values)
    )
    if entries[0].run.label == result.baseline:
        shares = (m for m in measures if m.definition.family != "cost" and not m.definition.is_time)
        quality = next(shares, parse_measure(graded.headline))
        result.flips += [flips_of(graded, entries[0], b, quality, counted) for b in entries[1:]]


def _drops(result: Comparisons, asked: list[Measure], max_drop: float) -> list[Change]:
    """List what is worse by more than `max_drop`. Refuse a check that could never fail."""
    baseline = result.baseline
    # Where there is a paired test, its values are those of the queries that both runs have.
    tested = {
        (c.dataset, c.measure, c.b): (c.value_a, c.value_b) for c in result if c.a == baseline
    }
    changes = []
    for compared in result._compared:
        for measure, values in compared.values.items():
            old = values.get(baseline)
            for label in values:
                if old is not None and label != baseline:
                    pair = tested.get((compared.dataset, measure, label), (old, values[label]))
                    changes.append(Change(compared.dataset, measure, baseline, label, *pair))
    checked = {change.measure for change in changes}
    unchecked = [measure.name for measure in asked if measure.name not in checked]
    if unchecked or not changes:
        raise InputError(
            printable(
                f"{baseline}: has no {', '.join(unchecked) or 'score'} for --max-drop to start "
                "from. Give a baseline that has one on the same dataset."
            )
        )
    if max_drop >= 1 and not any(change.is_relative for change in changes):
        raise InputError(
            f"--max-drop is {max_drop:g}, but these measures lie between 0 and 1, so none could "
            f"fail. For {max_drop:g} points, write {max_drop / 100:g}."
        )
    return [change for change in changes if change.drop > max_drop]


def _compared(
    graded: Graded, samples: dict[str, Sample], measure: Measure, seed: int, counted: Flags
) -> Iterator[Comparison]:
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
