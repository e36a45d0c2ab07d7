"""This module grades TREC runs against TREC or BEIR qrels, by trec_eval's rules."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import duckdb
import numpy as np

from evaluator.matching.database import Database, read_steps
from evaluator.matching.outcomes import (
    Graded,
    GradedRun,
    Integers,
    Outcomes,
    Queries,
    Ranking,
    RightHits,
)
from evaluator.reading import trec
from evaluator.reading.as_trec import as_trec
from evaluator.reading.fields import MISSING, OK
from evaluator.reading.memory import MemorySource
from evaluator.reading.runs import Run
from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable
from groundtruth.host.reading.problems import Problems, quoted
from groundtruth.host.reading.source import Source, open_source

QRELS = read_steps(__file__, "qrels.sql")

_ROWS_AT_ONCE = 500_000
_IRREGULAR = (duckdb.InvalidInputException, duckdb.ConversionException)


def grade_trec_runs(database: Database, runs: list[Run], qrels: Path) -> Graded:
    judgements = open_source(qrels, database.scratch_file(), Problems())
    problems = Problems()
    sources = [_sources(database, run, problems) for run in runs]
    # Looking the runs over takes one core, so the qrels load meanwhile.
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(_topics_and_answers, database, judgements)
        regular = [
            [trec.with_one_delimiter(source, database.scratch_file()) for source in own]
            for own in sources
        ]
        queries, ideal = loading.result()
    entries = []
    for run, own, files in zip(runs, sources, regular, strict=True):
        _load_run(database, own, files)
        entries.append(GradedRun(run, _outcomes(database, run, own, ideal)))
    return Graded(qrels.name, None, "ndcg@10", queries, entries)


def _sources(database: Database, run: Run, problems: Problems) -> list[Source]:
    given = [open_source(file, database.scratch_file(), problems) for file in run.files]
    if run.in_memory is not None:
        given = [MemorySource(run.label, run.in_memory, problems)]
    return [as_trec(source, database.scratch_file()) for source in given]


def _topics_and_answers(database: Database, qrels: Source) -> tuple[Queries, RightHits]:
    _load_qrels(database, qrels)
    topics = np.asarray(database.run(QRELS["topics"]).fetchnumpy()["topic"])
    answers = database.run(QRELS["answers"]).fetchnumpy()
    size = len(topics)
    nothing = np.full(size, None)
    return (
        Queries(topics, nothing, nothing, np.zeros(size, int), np.arange(size)),
        RightHits.ideal(size, np.asarray(answers["query"]), np.asarray(answers["grade"])),
    )


def _load_qrels(database: Database, source: Source) -> None:
    """Load a regular file directly, and any other through a copy checked line by line."""
    file, delimiter = trec.with_one_delimiter(source, database.scratch_file())
    with suppress(*_IRREGULAR):
        database.run(QRELS["load_qrels"], file=database.admit(file), delimiter=delimiter)
        if _holds(database, QRELS["qrels_are_sound"]):
            return
    file = trec.checked_qrels(source, database.scratch_file())
    database.run(QRELS["load_qrels"], file=str(file), delimiter=" ")


def _load_run(database: Database, sources: list[Source], regular: list[tuple[Path, str]]) -> None:
    """Load a run as qrels are loaded. Afterwards each topic's rows are together, best first."""

    def load(files: list[Path], delimiter: str) -> None:
        database.run(QRELS["load_run"], files=list(map(database.admit, files)), delimiter=delimiter)
        database.run(QRELS["stretches"])

    sound = False
    with suppress(*_IRREGULAR):
        load([file for file, _ in regular], delimiter=regular[0][1])
        sound = _holds(database, QRELS["run_is_sound"])
    if not sound:
        load([trec.checked_run(source, database.scratch_file()) for source in sources], " ")
    database.run(QRELS["rises"])
    if not _holds(database, QRELS["run_is_ordered"]):
        for step in ("sort_run", "stretches", "rises"):
            database.run(QRELS[step])


def _outcomes(database: Database, run: Run, sources: list[Source], ideal: RightHits) -> Outcomes:
    size = ideal.queries
    stretches = {k: np.asarray(v) for k, v in database.run(QRELS["lengths"]).fetchnumpy().items()}
    if repeated := _repeated(database, stretches["first_row"], int(stretches["hits"].sum())):
        raise trec.refuse_repeats(sources, repeated)
    judged = stretches["query"] >= 0
    [(unjudged, example)] = database.run(QRELS["unjudged"]).fetchall()
    if not judged.any():
        raise InputError(
            f"{run.address}: none of its topics, such as {quoted(example)}, is in the qrels. "
            "Give the qrels of these topics, with ids spelt alike."
        )
    if unjudged:
        warn(
            f"{printable(run.label)}: skipping {unjudged:,} of its topics, such as "
            f"{quoted(example)}, which the qrels lack."
        )
    database.run(QRELS["found"])
    found = database.run(QRELS["right_hits"]).fetchnumpy()
    query, rank, grade = (np.asarray(found[name]) for name in ("query", "rank", "grade"))
    order = np.argsort(query.astype(np.int64) << 32 | rank)
    length = np.zeros(size, int)
    length[stretches["query"][judged]] = stretches["hits"][judged]
    right = RightHits(size, query[order], rank[order], grade[order])
    unknown, none = np.full(size, np.nan), np.zeros(size, int)
    return Outcomes(
        status=np.where(length > 0, OK, MISSING),
        tokens=unknown,
        latency_ms=unknown,
        hits=length,
        neutral_hits=none,
        rankings={"": Ranking(right, ideal, length, np.zeros(size, bool))},
        fingerprint=none,
        rewards_silence=False,
    )


def _repeated(database: Database, first_rows: Integers, rows: int) -> list[tuple[str, str]]:
    """Find documents that a topic lists twice. Sorted hashes find them faster than SQL does."""

    def within(bounds: tuple[int, int]) -> list[tuple[str, str]]:
        start, stop = bounds
        with database.branch() as own:
            hashes = np.sort(own.run(QRELS["keys"], start=start, stop=stop).fetchnumpy()["key"])
            if (hashes[1:] != hashes[:-1]).all():
                return []
            return own.run(QRELS["repeated"], start=start, stop=stop).fetchall()

    cuts = first_rows[np.flatnonzero(np.diff(first_rows // _ROWS_AT_ONCE, prepend=-1))].tolist()
    with ThreadPoolExecutor(2) as threads:
        return next(filter(None, threads.map(within, pairwise([*cuts, rows]))), [])


def _holds(database: Database, step: str) -> bool:
    return bool(database.run(step).fetchall()[0][0])
