"""`evaluator.score` finds runs, matches them to the gold, measures them and estimates scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from evaluator.matching.database import open_database
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.matching.qrels import grade_trec_runs
from evaluator.measures import Measure, parse_measure
from evaluator.measures.choosing import chosen_measures, fitted, usual_measures
from evaluator.reading.fields import MISSING
from evaluator.reading.runs import Address, Given, Run, bundled_runs, find_runs
from evaluator.scoring import depth
from evaluator.scoring.board import board_measures, on_one_machine, order
from evaluator.scoring.marks import marks_of
from evaluator.scoring.results import Score, Shown
from evaluator.scoring.score_output import render_scores, scores_html
from evaluator.scoring.selection import (
    Addresses,
    Datasets,
    Selection,
    listed,
    parsed_measures,
    select,
)
from evaluator.scoring.summary import By, Summary
from evaluator.scoring.wide import wide_rows
from evaluator.statistics.intervals import Estimate
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import first_few, warn
from groundtruth.host.escaping import printable
from groundtruth.loading import Dataset

if TYPE_CHECKING:
    import pyarrow as pa

NO_RUNS = "No system has a stored run. Name a file or folder of predictions."


class Scores(list[Score]):
    """This is a list of scores that shows itself as a table in a notebook."""

    def __init__(
        self, scores: Iterable[Score] = (), by: By | None = None, chosen: bool = False
    ) -> None:
        super().__init__(scores)
        self._by = by
        self._chosen = chosen
        self._datasets: dict[str, Dataset] = {}

    def to_arrow(self, wide: bool = False) -> pa.Table:
        """Make a table with one row for each system, dataset, group and measure.

        If `wide`, each measure is a column instead, and a query's row holds its request.
        """
        import pyarrow as pa

        if wide:
            return pa.Table.from_pylist(self._wide_rows())
        types = {
            pa.string(): "system dataset group measure",
            pa.float64(): "value low high neutral_share",
            pa.bool_(): "partial comparable busy",
        }
        type_of = {name: kind for kind, names in types.items() for name in names.split()}
        rows = [row for score in self for row in score.to_rows()]
        names = rows[0] if rows else type_of
        return pa.Table.from_pylist(rows, pa.schema((n, type_of.get(n, pa.int64())) for n in names))

    def to_markdown(self) -> str:
        return render_scores(self, "md", self._by, self._chosen)

    def to_latex(self) -> str:
        return render_scores(self, "latex", self._by, self._chosen)

    def _wide_rows(self) -> list[dict[str, Any]]:
        return wide_rows(self, self._by, self._datasets)

    def _repr_html_(self) -> str:
        return scores_html(self, self._by, self._chosen)


def score(
    *runs: Given,
    dataset: Datasets = (),
    board: Datasets = (),
    qrels: Address | None = None,
    measures: str | Iterable[str] = (),
    by: By | None = None,
    rank: bool = False,
    only_answered: bool = False,
    strip_prefix: Addresses = (),
) -> Scores:
    """Score files, folders, bundled systems or runs in memory; with none, rank the bundled ones.

    A run in memory is `{query_id: [symbol_id, ...]}`, `{query_id: {symbol_id: score}}` or a data
    frame, and `{name: run}` names one. The keywords are the options of `evaluator score`. There is
    one Score for each system, dataset and group. Bad input raises groundtruth.InputError, and
    warnings go to standard error.
    """
    asked = parsed_measures(measures)
    if by is not None and by not in get_args(By):
        raise InputError(f"{by}: cannot group by that. {suggest(by, get_args(By))}")
    if qrels and (not runs or by in ("corpus", "stratum")):
        raise InputError("--qrels needs a TREC run, and can group only --by query.")
    rank = rank or not runs
    if rank and only_answered:
        raise InputError(
            "--only-answered is not comparable, so it has no rank. Name runs, without --rank."
        )
    found = find_runs(runs, beside=bundled_runs() if rank and not qrels else ())
    if not found:
        raise InputError(NO_RUNS)
    graded_datasets = grade_all(found, select(dataset, board, found), qrels, strip_prefix)
    scores = Scores(by=by, chosen=bool(asked))
    shown: list[tuple[Graded, list[Measure]]] = []
    for graded, fit in fitted(graded_datasets, asked):
        measured = chosen_measures(fit, graded.headline) if fit else usual_measures(graded)
        always = _always_shown(graded, by, rank)
        shown.append((graded, measured + always))
        scores += _scores(graded, measured, always, by, rank, only_answered, bool(runs), bool(fit))
        if graded.dataset:
            scores._datasets[graded.name] = graded.dataset
    warn_of_machines(shown)
    return scores


def grade_all(
    runs: list[Run], chosen: Selection, qrels: Address | None, strip_prefix: Addresses
) -> list[Graded]:
    """Grade the runs against the datasets that they answer, or against qrels."""
    if qrels is None:
        graded = grade_runs(runs, chosen.added, listed(strip_prefix), chosen.major_ids)
        if chosen.boards:
            answers = {g.dataset.major_id: [e.run for e in g.entries] for g in graded if g.dataset}
            kept = {board.major_id for board in chosen.settled(answers)}
            graded = [g for g in graded if g.dataset and g.dataset.major_id in kept]
            _check_answered(runs, chosen, graded)
        return graded
    if chosen.boards:
        raise InputError("--qrels stands in place of a board. Drop --board.")
    if chosen.added or listed(strip_prefix):
        raise InputError(
            "--qrels matches document ids as they are. Drop --dataset and --strip-prefix."
        )
    with open_database() as database:
        return [grade_trec_runs(database, runs, Path(qrels))]


def _check_answered(runs: list[Run], chosen: Selection, graded: list[Graded]) -> None:
    present = {entry.run.label for one in graded for entry in one.entries}
    absent = [run.label for run in runs if run.named and run.label not in present]
    if absent or not graded:
        subject = f"{', '.join(absent)}: no answers to" if absent else "No stored run is scored on"
        raise InputError(
            printable(f"{subject} {chosen.names}. Give a run of that board, or name another board.")
        )


def ranked(
    graded: Graded, withheld: dict[tuple[str, str], str]
) -> tuple[list[GradedRun], dict[str, tuple[int, int]]]:
    """List the runs best first, and then those that have no place. Give the ranks beside them."""
    fair = [e for e in graded.entries if (e.run.label, graded.headline) not in withheld]
    ordered = order(replace(graded, entries=fair))
    placed = {entry.run.label for entry in ordered.entries}
    return ordered.entries + [e for e in graded.entries if e.run.label not in placed], ordered.ranks


def warn_of_gaps(graded: Graded, only_answered: bool) -> None:
    for entry in graded.entries:
        answered, total = int((entry.first.status != MISSING).sum()), len(graded.queries)
        if answered < total:
            treatment = (
                "Only those are scored, so the result is not comparable with a full run's."
                if only_answered
                else "The rest score 0; --only-answered leaves them out."
            )
            warn(
                f"{printable(entry.run.label)} on {printable(graded.name)}: a partial run, with "
                f"{answered:,} of {total:,} queries. {treatment}"
            )


def warn_of_machines(shown: list[tuple[Graded, list[Measure]]]) -> None:
    """Name, in one warning, the datasets whose times were taken on several machines."""
    mixed = [
        graded.name
        for graded, measures in shown
        if any(m.definition.is_time for m in measures) and not on_one_machine(graded.entries)
    ]
    if mixed:
        warn(
            f"{first_few(mixed)}: by their run.json, these runs are not all from one machine, "
            "so their latencies are not comparable."
        )


def _always_shown(graded: Graded, by: By | None, rank: bool) -> list[Measure]:
    """Return the measures that a board's table has, whichever were asked for."""
    is_board = rank and not by and graded.dataset
    return [parse_measure(name) for name in board_measures(graded) if is_board]


def _scores(
    graded: Graded,
    measures: list[Measure],
    always: list[Measure],
    by: By | None,
    rank: bool,
    only_answered: bool,
    named: bool,
    chosen: bool,
) -> Iterator[Score]:
    warn_of_gaps(graded, only_answered)
    computed = list(dict.fromkeys(measures + always))
    depth.warn_of_short_lists(graded, measures)
    beside_others = rank or len(graded.entries) > 1
    withheld = _withheld(graded, measures, rank, beside_others, chosen)
    entries, ranks = ranked(graded, withheld) if rank else (graded.entries, {})
    is_dev = graded.dataset and not graded.dataset.manifest.ranked
    if rank and named and is_dev and any(entry.takes_part for entry in entries):
        warn(f"{graded.name} is for development, and is never ranked.")
    for entry in entries:
        label = entry.run.label
        summary = Summary(graded, entry, computed, only_answered)
        marks = marks_of(graded, entry) if beside_others else ()
        reasons = {name: reason for (own, name), reason in withheld.items() if own == label}
        for found in summary.by(by) if by else [replace(summary.overall(), rank=ranks.get(label))]:
            figures = found.measures | dict.fromkeys(reasons, Estimate(None))
            yield replace(
                found,
                measures={measure.name: figures[measure.name] for measure in measures},
                shown=Shown(marks, reasons, {m.name: figures[m.name] for m in always}),
            )


def _withheld(
    graded: Graded, measures: list[Measure], rank: bool, beside_others: bool, chosen: bool
) -> dict[tuple[str, str], str]:
    """Warn of figures that are too deep. A run that stands alone keeps them."""
    headline = [parse_measure(graded.headline)] if rank else []
    reasons = depth.withheld(graded, headline + measures)
    # The usual measures are many, so one of them speaks for the rest.
    said = {key: r for key, r in reasons.items() if chosen or key[1] in (graded.headline, "mrr")}
    others = dict.fromkeys(name for _, name in reasons if name not in {n for _, n in said})
    fate = "not ranked or compared" if beside_others else "not comparable"
    for sentence in depth.explained(said or reasons):
        also = f" The same holds for {', '.join(others)}." if said and others else ""
        warn(printable(f"{graded.name}: {fate} for {sentence}{also}"))
    return reasons if beside_others else {}
