"""`evaluator.score` finds runs, matches them to the gold, measures them and estimates scores."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from evaluator.matching.database import open_database
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded
from evaluator.matching.qrels import grade_trec_runs
from evaluator.measures import Measure, parse_measure
from evaluator.measures.choosing import chosen_measures, fitted, usual_measures
from evaluator.reading.fields import MISSING
from evaluator.reading.runs import Address, Run, bundled_runs, find_runs
from evaluator.scoring.board import on_one_machine, order
from evaluator.scoring.results import Score, Scores
from evaluator.scoring.summary import By, Summary
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable

Addresses = Address | Iterable[Address]

NO_RUNS = "No system has a stored run. Name a file or folder of predictions."


def score(
    *runs: Address,
    dataset: Addresses = (),
    qrels: Address | None = None,
    measures: str | Iterable[str] = (),
    by: By | None = None,
    rank: bool = False,
    only_answered: bool = False,
    strip_prefix: Addresses = (),
) -> Scores:
    """Score files, folders or bundled systems; with none, rank every bundled system.

    The keywords are the options of `evaluator score`. There is one Score for each system, dataset
    and group. Bad input raises groundtruth.InputError, and warnings go to standard error.
    """
    asked = [parse_measure(name) for name in listed(measures)]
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
    graded_datasets = grade_all(found, dataset, qrels, strip_prefix)
    scores = Scores()
    for graded, fit in fitted(graded_datasets, asked):
        measured = chosen_measures(fit, graded.headline) if fit else usual_measures(graded)
        scores += _scores(graded, measured, by, rank, only_answered, named=bool(runs))
    return scores


def grade_all(
    runs: list[Run], dataset: Addresses, qrels: Address | None, strip_prefix: Addresses
) -> list[Graded]:
    """Grade the runs against the datasets that they answer, or against qrels."""
    if qrels is None:
        return grade_runs(runs, listed(dataset), listed(strip_prefix))
    if listed(dataset) or listed(strip_prefix):
        raise InputError(
            "--qrels matches document ids as they are. Drop --dataset and --strip-prefix."
        )
    with open_database() as database:
        return [grade_trec_runs(database, runs, Path(qrels))]


def listed(given: Addresses) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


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


def _scores(
    graded: Graded,
    measures: list[Measure],
    by: By | None,
    rank: bool,
    only_answered: bool,
    named: bool,
) -> Iterator[Score]:
    warn_of_gaps(graded, only_answered)
    timed = any(measure.definition.is_time for measure in measures)
    if timed and not on_one_machine(graded.entries):
        warn(
            f"{graded.name}: by their run.json, these runs are not all from one machine, "
            "so their latencies are not comparable."
        )
    entries, ranks = graded.entries, {}
    if rank:
        ordered = order(graded)
        entries = ordered.entries + [entry for entry in entries if not entry.takes_part]
        ranks = ordered.ranks
        if named and ordered.entries and not ranks:
            warn(f"{graded.name} is for development, and is never ranked.")
    for entry in entries:
        summary = Summary(graded, entry, measures, only_answered)
        if by:
            yield from summary.by(by)
        else:
            yield replace(summary.overall(), rank=ranks.get(entry.run.label))
