"""This module runs matching.sql on loaded runs, and turns its tables into outcomes."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from evaluator.matching.conventions import check_conventions
from evaluator.matching.database import MATCHING, PIECE_LINES, Database, read_steps
from evaluator.matching.kept import KeptGrades
from evaluator.matching.loading import LoadedRuns, MixedFileError, Spare, load_runs
from evaluator.matching.outcomes import (
    FORMS,
    FORMS_OF,
    Graded,
    GradedRun,
    Outcomes,
    Overlap,
    Ranking,
    RightHits,
    ScoredAs,
    kind_of,
    scattered,
)
from evaluator.matching.scripts.grading import Script
from evaluator.reading.runs import Address, Run
from groundtruth.errors import InputError
from groundtruth.loading import Dataset
from groundtruth.tasks import Task

SETS = read_steps(__file__, "sets.sql")
LINES = read_steps(__file__, "lines.sql")

T = TypeVar("T")
Columns = dict[str, Any]
Matched = tuple[Columns, list[Columns]]
"""This holds the right hits, and the overlap with the gold in each form that has one."""


def grade_runs(
    runs: list[Run],
    datasets: Iterable[Address | Dataset] = (),
    strip_prefixes: Iterable[str] = (),
    boards: Collection[str] | None = None,
) -> list[Graded]:
    """Grade the runs on each dataset that they answer. Those of stored runs are cached."""
    kept, chosen = KeptGrades(), (list(datasets), list(strip_prefixes), boards)

    def grade_and_keep(loaded: LoadedRuns) -> Graded:
        graded = grade(loaded)
        kept.keep(loaded, graded)
        return graded

    try:
        return kept.beside(for_each_dataset(grade_and_keep, runs, *chosen, kept.has), runs)
    except MixedFileError:
        return for_each_dataset(grade, runs, *chosen)


def for_each_dataset(
    work: Callable[[LoadedRuns], T],
    runs: list[Run],
    datasets: Iterable[Address | Dataset] = (),
    strip_prefixes: Iterable[str] = (),
    boards: Collection[str] | None = None,
    spare: Spare | None = None,
) -> list[T]:
    """Load the runs, and call `work` on each dataset that they answer, in order of name.

    Two calls run at once, so that DuckDB matches one dataset while Python works on another.
    """

    def work_and_close(loaded: LoadedRuns) -> T:
        with closing(loaded):
            return work(loaded)

    with (
        load_runs(runs, datasets, strip_prefixes, boards, spare) as all_loaded,
        ThreadPoolExecutor(2) as pool,
    ):
        # A named run may be warned of, and warnings must come in one order.
        each = map if any(run.named for run in runs) else pool.map
        return list(each(work_and_close, all_loaded))


def grade(loaded: LoadedRuns) -> Graded:
    """Match every attempt at a dataset. The SQL tables stay in `loaded.database()`."""
    dataset = loaded.dataset
    outcomes = Script(loaded).outcomes() if dataset.task.scored_as == "script" else _matched(loaded)
    entries = []
    for (label, repeat), attempt in loaded.attempts.items():
        if (label, 1) not in outcomes:
            raise InputError(
                f"{attempt.run.address}: has a repeat of {dataset.major_id} but no first answers. "
                "Give the whole folder of the run."
            )
        if repeat == 1:
            repeats = [outcomes[key] for key in sorted(outcomes) if key[0] == label][1:]
            entries.append(GradedRun(attempt.run, outcomes[label, 1], repeats, attempt.records))
    return Graded(dataset.id, dataset, dataset.task.headline, loaded.queries, entries)


def with_hits(loaded: LoadedRuns) -> Database:
    """Load the hits beside the gold, and check that they follow its conventions."""
    database = loaded.database()
    echoes = loaded.dataset.task.symbol_echoes_question
    database.run(MATCHING["hits"], file=loaded.hits_file, symbol_echoes_question=echoes)
    check_conventions(database, loaded)
    return database


def _matched(loaded: LoadedRuns) -> dict[tuple[str, int], Outcomes]:
    dataset = loaded.dataset
    database = with_hits(loaded)
    right, overlaps = _MATCHERS[kind_of(dataset.task)](database, dataset.task)

    lengths, neutral, answers, grep = (
        database.run(MATCHING[step]).fetchnumpy()
        for step in ("lengths", "neutral_hits", "answers", "grep_tokens")
    )
    size = len(loaded.queries)
    ideals = [
        RightHits.ideal(size, of_form["query"], of_form["grade"])
        for of_form in (_rows(answers, form=form) for form in range(len(FORMS)))
    ]
    outcomes = {}
    for key, attempt in loaded.attempts.items():
        own = [_rows(table, attempt=attempt.number) for table in (right, lengths, *overlaps)]
        rankings = _rankings(dataset.task, ideals, *own)
        ignored = _rows(neutral, attempt=attempt.number)
        outcomes[key] = replace(
            attempt.outcomes(size, rankings),
            neutral_hits=scattered(size, ignored["query"], ignored["hits"], 0),
            grep_tokens=np.asarray(grep["tokens"]),
        )
    return outcomes


def _match_ranks(database: Database, task: Task) -> Matched:
    database.run(MATCHING["parts"], piece=PIECE_LINES)
    for step in ("shown", "claims", "kept"):
        database.run(MATCHING[step])
    return database.run(MATCHING["right_hits"]).fetchnumpy(), []


def _match_sets(database: Database, task: Task) -> Matched:
    as_files = {"answers_are_files": task.answers_are_files}
    database.run(SETS["files"], **as_files)
    database.run(MATCHING["parts"], piece=PIECE_LINES)
    database.run(SETS["shown"])
    database.run(SETS["claims"], **as_files, outside_is_neutral=task.outside_is_neutral)
    database.run(MATCHING["kept"])
    sizes = [database.run(SETS["sizes"], form=form).fetchnumpy() for form in (0, 1)]
    return database.run(SETS["right_hits"]).fetchnumpy(), sizes


def _match_lines(database: Database, task: Task) -> Matched:
    right, (_, files) = _match_sets(database, task)
    return right, [database.run(LINES["overlap"]).fetchnumpy(), files]


_MATCHERS: dict[ScoredAs, Callable[[Database, Task], Matched]] = {
    "ranked": _match_ranks,
    "set": _match_sets,
    "lines": _match_lines,
}


def _rankings(
    task: Task, ideals: list[RightHits], right: Columns, lengths: Columns, *overlaps: Columns
) -> dict[str, Ranking]:
    """Make one attempt's ranking in each form that the task has."""
    size, rankings = ideals[0].queries, {}
    for number, form in enumerate(FORMS_OF[kind_of(task)]):
        hits, lists = _rows(right, form=number), _rows(lengths, form=number)
        rankings[form] = Ranking(
            RightHits(size, hits["query"], hits["rank"], hits["grade"]),
            ideals[number],
            scattered(size, lists["query"], lists["length"], 0),
            scattered(size, lists["query"], lists["misled"], False),
            _overlap(size, overlaps[number]) if overlaps else None,
        )
    return rankings


def _overlap(size: int, rows: Columns) -> Overlap:
    names = ("found", "given", "owed", "neutral")
    return Overlap(*(np.bincount(rows["query"], rows[n], size).astype(np.float64) for n in names))


def _rows(table: Columns, **wanted: int) -> Columns:
    """Select the rows with one value in a column by which the table is sorted."""
    [(key, value)] = wanted.items()
    start, end = np.searchsorted(table[key], [value, value + 1])
    return {name: column[start:end] for name, column in table.items()}
