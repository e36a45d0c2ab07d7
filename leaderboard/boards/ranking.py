"""A ranking holds all that the site says of one board. One pass over the runs makes them all."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import groundtruth
from evaluator.explain.causes import Explainer, Failure
from evaluator.explain.scripts import ScriptExplainer
from evaluator.matching.database import open_database
from evaluator.matching.grading import grade
from evaluator.matching.outcomes import Entry, Graded
from evaluator.matching.staging import Stage, stage_runs
from evaluator.measures import parse_measure
from evaluator.measures.columns import BoardColumn, board_columns
from evaluator.reading.runs import Run, find_runs
from evaluator.scoring.board import Standing, board_of
from evaluator.scoring.summary import Summary
from evaluator.statistics.results import Score
from evaluator.statistics.verdicts import Verdict
from groundtruth.dataset.dataset import Dataset
from groundtruth.tasks import TASKS
from leaderboard.boards.examples import FailedQuery, examples_of
from leaderboard.boards.losses import Loss, losses_of
from submissions.formats.record import RunRecord
from submissions.formats.runfiles import record_of, stored_versions
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import read_record
from submissions.registry.trust import trust_of


@dataclass(frozen=True)
class BoardRow:
    """A row holds one system's results on one board."""

    system: SystemFolder
    standing: Standing
    version: str
    predictions: list[Path]
    trust: str
    records: list[RunRecord]
    losses: list[Loss]
    causes: Counter[str]
    """The number of failed queries in each class."""
    examples: list[FailedQuery]

    @property
    def score(self) -> float:
        return next(iter(self.standing.overall.measures.values())).value or 0

    @property
    def unbeaten(self) -> bool:
        return self.standing.rank[0] == 1

    def value(self, measure: str) -> float | None:
        estimate = self.standing.overall.measures.get(measure)
        return estimate.value if estimate else None


@dataclass(frozen=True)
class Ranking:
    """A board. It has no rows if nothing has run on it, or if its gold is not at hand."""

    dataset: Dataset
    rows: dict[str, BoardRow] = field(default_factory=dict)
    """Each system's row, best first."""
    verdicts: list[Verdict] = field(default_factory=list)
    not_offered_by: list[str] = field(default_factory=list)
    """The systems that answered nothing but `unsupported`."""
    one_machine: bool = True
    older_scores: dict[tuple[str, str], Score] = field(default_factory=dict)
    """The scores of systems' older versions, by system and version."""
    awaiting_gold: list[str] = field(default_factory=list)
    """The systems whose run cannot be scored, since the gold is not on this machine."""

    @property
    def name(self) -> str:
        return self.dataset.manifest.name

    @property
    def language(self) -> str:
        return self.dataset.manifest.language

    @property
    def headline(self) -> str:
        return self.dataset.task.headline

    @cached_property
    def leaders(self) -> list[BoardRow]:
        """The rows of the systems that no paired test puts behind another."""
        return [row for row in self.rows.values() if row.unbeaten]

    @cached_property
    def frontier(self) -> list[str]:
        """The systems that no other matches in score for fewer tokens; fewest tokens first."""
        stated = [s for s in self.rows.values() if s.value("tokens") is not None]
        best: list[BoardRow] = []
        for row in sorted(stated, key=lambda s: s.value("tokens") or 0):
            if round(row.score - (best[-1].score if best else 0), 9) > 0:
                best.append(row)
        return [row.system.name for row in best]

    @property
    def columns(self) -> list[BoardColumn]:
        """The measures that stand beside the headline."""
        measured = self.leaders[0].standing.overall.measures.keys() - {self.headline}
        columns = board_columns(self.dataset.task.scored_as, self.headline)
        return [column for column in columns if column.measure in measured]

    def failed_queries(self, row: BoardRow) -> int:
        """Count the queries with no reply. A script's stratum that is not offered is left out."""
        overall, strata = row.standing.overall, row.standing.by_stratum.values()
        not_offered = sum(s.queries for s in strata if s.status["unsupported"] == s.queries)
        excused = not_offered if self.dataset.task.scored_as == "script" else 0
        return overall.queries - overall.status["ok"] - excused

    def has_measure(self, measure: str) -> bool:
        return any(row.value(measure) is not None for row in self.rows.values())

    def shares_oracle(self, system: SystemFolder) -> bool:
        return self.dataset.task.uses_call_graph and system.config.shares_oracle_in(self.language)


def rankings_of(systems: list[SystemFolder], own: Sequence[Dataset] = ()) -> list[Ranking]:
    """One for the newest version of each ranked dataset, or else for each of a user's own."""
    datasets = {d.manifest.name: d for d in own or groundtruth.datasets() if d.ranks_predictions}
    by_name = {system.name: system for system in systems}
    runs = [run for system in systems for run in _runs_of(system)]
    at_hand = [dataset for dataset in datasets.values() if dataset.is_here]
    absent = [dataset for dataset in datasets.values() if dataset not in at_hand]
    waiting = {file for run in runs for dataset in absent for file in _files(run, dataset)}
    if own:  # An earlier trial may have left runs of other datasets.
        current = {file for run in runs for dataset in own for file in _files(run, dataset)}
        waiting = {file for run in runs for file in run.files} - current
    readable = [replace(run, files=tuple(f for f in run.files if f not in waiting)) for run in runs]
    rankings = {
        name: Ranking(
            dataset,
            awaiting_gold=[r.label for r in runs if r.label in by_name and _files(r, dataset)],
        )
        for name, dataset in datasets.items()
    }

    def ranked(stage: Stage) -> Ranking:
        with closing(stage):
            return _ranking(stage, by_name)

    # With two boards at once, DuckDB matches one while Python works out the other's intervals.
    with (
        open_database() as database,
        stage_runs(database, readable, [dataset.folder for dataset in own]) as stages,
        ThreadPoolExecutor(2) as pool,
    ):
        boards = [stage for stage in stages if stage.dataset in at_hand]
        rankings |= {ranking.name: ranking for ranking in pool.map(ranked, boards)}
    return sorted(rankings.values(), key=_board_order)


def run_folders(system: SystemFolder) -> list[Path]:
    """The folder of each of a system's versions that has runs, newest first."""
    return [folder for folder in stored_versions(system.path)[::-1] if any(folder.glob("[!.]*"))]


def _runs_of(system: SystemFolder) -> list[Run]:
    """The newest first, labelled with the system's name; then each older one, as NAME@VERSION."""
    folders = run_folders(system)
    labels = [system.name, *(f"{system.name}@{folder.name}" for folder in folders[1:])]
    return [
        replace(run, label=label, system=system.name, bundled=True, named=False)
        for label, folder in zip(labels, folders, strict=False)
        for run in find_runs([folder])
    ]


def _files(run: Run, dataset: Dataset) -> list[Path]:
    return [file for file in run.files if file.name.startswith(f"{dataset.major_id}.")]


def _board_order(ranking: Ranking) -> tuple[int, bool, str]:
    manifest = ranking.dataset.manifest
    return list(TASKS).index(manifest.task), manifest.imported, manifest.name


def _ranking(stage: Stage, systems: dict[str, SystemFolder]) -> Ranking:
    everything = grade(stage)
    graded = replace(everything, entries=[e for e in everything.entries if e.run.label in systems])
    board = board_of(graded, stage.dataset)
    entries = {entry.run.label: entry for entry in graded.entries if entry.takes_part}
    failures = _failures(stage, graded, entries)
    losses, examples = losses_of(graded, board), examples_of(graded, stage.dataset, failures)
    rows = {}
    for standing in board.standings:
        name = standing.system
        run, files = entries[name].run, _scored_files(stage, name)
        rows[name] = BoardRow(
            systems[name],
            standing,
            Path(run.address).name,
            files,
            trust_of(files),
            [read_record(record_of(file)) for file in files if file in run.records],
            losses[name],
            Counter(failure.cause for failure in failures[name]),
            examples[name],
        )
    older_scores = {
        (entry.run.system, Path(entry.run.address).name): _headline_score(everything, entry)
        for entry in everything.entries
        if entry.run.label not in systems and entry.takes_part
    }
    return Ranking(
        stage.dataset, rows, board.verdicts, board.not_offered, board.one_machine, older_scores
    )


def _failures(stage: Stage, graded: Graded, entries: dict[str, Entry]) -> dict[str, list[Failure]]:
    if graded.scored_as != "script":
        explainer = Explainer(stage, graded)
        return {name: list(explainer.failures(entry)) for name, entry in entries.items()}
    # A script's own verdicts, such as "stale", say more than the classes of retrieval do.
    scripts = ScriptExplainer(stage, graded)
    return {
        name: [
            replace(failure, cause=entry.first.verdicts[stage.numbers[failure.query_id]].name)
            for failure in scripts.failures(entry)
        ]
        for name, entry in entries.items()
    }


def _scored_files(stage: Stage, label: str) -> list[Path]:
    """The files that a score was computed from, whatever they are named."""
    return sorted({reply.file for reply in stage.askings[label, 1].replies.values()})


def _headline_score(graded: Graded, entry: Entry) -> Score:
    return Summary(graded, entry, [parse_measure(graded.headline)]).overall()
