"""Running matching.sql on a staged dataset, and turning its tables into outcomes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from evaluator.matching.conventions import check_conventions
from evaluator.matching.database import Database
from evaluator.matching.outcomes import (
    FORMS,
    FORMS_OF,
    MISSING,
    STATUSES,
    Entry,
    Floats,
    Graded,
    Outcomes,
    Overlap,
    Ranking,
    RightHits,
    ScoredAs,
    kind_of,
)
from evaluator.matching.scripts.grading import Script
from evaluator.matching.staging import Asking, Stage, stage_runs
from evaluator.reading.runs import Address, Run
from groundtruth.errors import InputError
from groundtruth.tasks import Task

PIECE_LINES = 50

Columns = dict[str, Any]
Matched = tuple[Columns, list[Columns]]
"""The right hits, and the overlap with the gold in each form that has one."""


def grade_runs(
    database: Database,
    runs: list[Run],
    datasets: Iterable[Address] = (),
    strip_prefixes: Iterable[str] = (),
) -> Iterator[Graded]:
    def graded(stage: Stage) -> Graded:
        with closing(stage):
            return grade(stage)

    with (
        stage_runs(database, runs, datasets, strip_prefixes) as stages,
        ThreadPoolExecutor(2) as pool,
    ):
        # A named run may be warned of, and warnings must come in one order.
        yield from (map if any(run.named for run in runs) else pool.map)(graded, stages)


def grade(stage: Stage) -> Graded:
    """Match every asking of a dataset. The tables stay in the stage's database."""
    dataset = stage.dataset
    if dataset.task.scored_as == "script":
        script = Script(stage)
        outcomes = {key: script.outcomes(asking) for key, asking in stage.askings.items()}
    else:
        outcomes = _matched(stage)
    entries = []
    for (label, repeat), asking in stage.askings.items():
        if (label, 1) not in outcomes:
            raise InputError(
                f"{asking.run.address}: has a repeat of {dataset.major_id} but no first answers. "
                "Give the whole folder of the run."
            )
        if repeat == 1:
            repeats = [outcomes[key] for key in sorted(outcomes) if key[0] == label][1:]
            entries.append(Entry(asking.run, outcomes[label, 1], repeats, asking.records))
    return Graded(dataset.id, dataset, dataset.task.headline, stage.queries, entries)


def _matched(stage: Stage) -> dict[tuple[str, int], Outcomes]:
    dataset = stage.dataset
    database = stage.loaded()
    echoes = dataset.task.symbol_echoes_question
    database.run("matching.hits", file=stage.hits_file, symbol_echoes_question=echoes)
    check_conventions(database, stage)
    right, overlaps = _MATCHERS[kind_of(dataset.task)](database, dataset.task)

    lengths, neutral, answers, grep = (
        database.run(f"matching.{step}").fetchnumpy()
        for step in ("lengths", "neutral_hits", "answers", "grep_tokens")
    )
    size = len(stage.queries)
    ideals = [
        RightHits.ideal(size, of_form["query"], of_form["grade"])
        for of_form in (_rows(answers, form=form) for form in range(len(FORMS)))
    ]
    outcomes = {
        key: _outcomes(
            asking, ideals, *(_rows(t, asking=asking.number) for t in (right, lengths, neutral))
        )
        for key, asking in stage.askings.items()
    }
    for key, asking in stage.askings.items():
        own = [_rows(table, asking=asking.number) for table in overlaps]
        outcomes[key] = _of_task(outcomes[key], dataset.task, own, np.asarray(grep["tokens"]))
    return outcomes


def _match_ranks(database: Database, task: Task) -> Matched:
    database.run("matching.parts", piece=PIECE_LINES)
    for step in ("shown", "claims", "kept"):
        database.run(f"matching.{step}")
    return database.run("matching.right_hits").fetchnumpy(), []


def _match_sets(database: Database, task: Task) -> Matched:
    as_files = {"answers_are_files": task.answers_are_files}
    database.run("sets.files", **as_files)
    database.run("matching.parts", piece=PIECE_LINES)
    database.run("sets.shown")
    database.run("sets.claims", **as_files, outside_is_neutral=task.outside_is_neutral)
    database.run("matching.kept")
    sizes = [database.run("sets.sizes", form=form).fetchnumpy() for form in (0, 1)]
    return database.run("sets.right_hits").fetchnumpy(), sizes


def _match_lines(database: Database, task: Task) -> Matched:
    right, (_, files) = _match_sets(database, task)
    return right, [database.run("lines.overlap").fetchnumpy(), files]


_MATCHERS: dict[ScoredAs, Callable[[Database, Task], Matched]] = {
    "ranked": _match_ranks,
    "set": _match_sets,
    "lines": _match_lines,
}


def _of_task(
    outcomes: Outcomes, task: Task, overlaps: list[Columns], grep_tokens: Floats
) -> Outcomes:
    """With the task's forms alone, and with what only its measures need."""
    size = len(grep_tokens)
    rankings = {form: outcomes.rankings[form] for form in FORMS_OF[kind_of(task)]}
    for form, rows in zip(FORMS, overlaps, strict=False):
        counts = (
            np.bincount(rows["query"], rows[name], size).astype(np.float64)
            for name in ("found", "given", "owed", "neutral")
        )
        rankings[form] = replace(rankings[form], overlap=Overlap(*counts))
    return replace(outcomes, rankings=rankings, grep_tokens=grep_tokens)


def _outcomes(
    asking: Asking, ideals: list[RightHits], right: Columns, lengths: Columns, neutral: Columns
) -> Outcomes:
    size = ideals[0].queries

    def spread(queries: Any, values: Any, default: float) -> Any:
        column = np.full(size, default)
        column[queries] = np.asarray(values, column.dtype)
        return column

    rankings = {}
    for number, form in enumerate(FORMS):
        hits, lists = _rows(right, form=number), _rows(lengths, form=number)
        rankings[form] = Ranking(
            RightHits(size, hits["query"], hits["rank"], hits["grade"]),
            ideals[number],
            spread(lists["query"], lists["length"], 0),
            spread(lists["query"], lists["misled"], False),
        )
    asked, replies = list(asking.replies), asking.replies.values()
    return Outcomes(
        status=spread(asked, [STATUSES.index(reply.status) for reply in replies], MISSING),
        tokens=spread(asked, [reply.tokens for reply in replies], np.nan),
        latency_ms=spread(asked, [reply.latency_ms for reply in replies], np.nan),
        hits=spread(asked, [reply.hits for reply in replies], 0),
        neutral_hits=spread(neutral["query"], neutral["hits"], 0),
        rankings=rankings,
        fingerprint=spread(asked, [reply.fingerprint for reply in replies], 0),
    )


def _rows(table: Columns, **wanted: int) -> Columns:
    """The rows with one value in a column by which the table is sorted."""
    [(key, value)] = wanted.items()
    start, end = np.searchsorted(table[key], [value, value + 1])
    return {name: column[start:end] for name, column in table.items()}
