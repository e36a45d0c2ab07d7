"""A ranking holds all that the site says of one board. One pass over the runs makes them all."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import groundtruth
from evaluator.explain.causes import Failure
from evaluator.explain.runs import explainer_for
from evaluator.matching.grading import for_each_dataset, grade
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Floats, Graded, GradedRun, Outcomes, Queries
from evaluator.measures import parse_measure
from evaluator.measures.columns import BoardColumn, board_columns
from evaluator.reading.runs import Run, find_runs
from evaluator.scoring.board import Board, Standing, board_of
from evaluator.scoring.results import Score
from evaluator.scoring.summary import Summary
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.significance import PairedTest
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS
from leaderboard.boards.examples import FailedQuery, examples_of
from leaderboard.boards.losses import Loss, losses_of
from leaderboard.boards.verdicts import Verdict, verdict_of
from submissions.formats.record import RunRecord
from submissions.formats.runfiles import dataset_of, record_of, stored_versions
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import read_record
from submissions.registry.trust import trust_of

NOT_OFFERED = "not offered"
"""The class of the queries in a script's stratum that a system has no call for."""
_MANY_LEFT_OUT = 0.2


class Mark(NamedTuple):
    """A mark is a caution that goes with a run wherever the run is named."""

    sign: str
    meaning: str


ORACLE = Mark("\u2020", "built on the analyser that made the board's gold, so the gold favours it")
LEAVES_OUT = Mark(
    "*", "leaves out over a fifth of the queries, which it could not answer before the edit either"
)
SELF_REPORTED = Mark("\u2021", "self-reported: no maintainer has made or reproduced this run")
TUNED = Mark("\u00b6", "tuned on this dataset, by its own account, so the score may flatter it")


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
    failures: list[Failure]
    """The queries that are short of a full score."""
    examples: list[FailedQuery]
    scores: Floats
    """The headline of each query, in the order of the ranking's queries. NaN is left out."""
    outcomes: Outcomes
    warnings: list[str] = field(default_factory=list)
    """What `evaluator check` warns of, if the run is self-reported."""

    @cached_property
    def causes(self) -> Counter[str]:
        """The number of failed queries in each class."""
        return Counter(failure.cause for failure in self.failures)

    @property
    def not_offered(self) -> int:
        """The number of a script's queries that score 0 since the system has no call for them."""
        return self.causes[NOT_OFFERED]

    @property
    def self_reported(self) -> bool:
        return self.trust == "self-reported"

    @property
    def leaves_out_many(self) -> bool:
        """Whether the score leaves out so many of a script's queries that a reader must be told."""
        return (self.value("failed_before") or 0) > _MANY_LEFT_OUT

    @property
    def estimate(self) -> Estimate:
        """The headline measure, with its interval."""
        return next(iter(self.standing.overall.measures.values()))

    @property
    def score(self) -> float:
        return self.estimate.value or 0

    def value(self, measure: str) -> float | None:
        estimate = self.standing.overall.measures.get(measure)
        return estimate.value if estimate else None


@dataclass(frozen=True)
class Ranking:
    """A ranking is one board. It has no rows if nothing has run on it, or its gold is not here."""

    dataset: Dataset
    rows: dict[str, BoardRow] = field(default_factory=dict)
    """Each system's row, best first."""
    verdicts: list[PairedTest] = field(default_factory=list)
    not_offered_by: list[str] = field(default_factory=list)
    """The systems that answered nothing but `unsupported`."""
    one_machine: bool = True
    older_scores: dict[tuple[str, str], Score] = field(default_factory=dict)
    """The scores of systems' older versions, by system and version."""
    awaiting_gold: list[str] = field(default_factory=list)
    """The systems whose run cannot be scored, since the gold is not on this machine."""
    superseded_by: Dataset | None = None
    """The current version of the dataset, if this board is of an older one."""
    queries: Queries = field(default_factory=lambda: Queries.of([]))

    @property
    def name(self) -> str:
        """The dataset's name as commands take it, where a bare name means the current version."""
        return self.dataset.major_id if self.superseded_by else self.dataset.manifest.name

    @property
    def page(self) -> str:
        return page_name(self.dataset)

    @property
    def language(self) -> str:
        return self.dataset.manifest.language

    @property
    def headline(self) -> str:
        return self.dataset.task.headline

    @property
    def has_runs(self) -> bool:
        return bool(self.rows or self.awaiting_gold)

    @property
    def headline_meaning(self) -> str:
        """The headline's definition as a clause, with its cutoff in place of k."""
        measure = parse_measure(self.headline)
        meaning = re.sub(r"\bk\b", str(measure.k or "k"), measure.definition.meaning)
        return meaning[0].lower() + meaning[1:]

    @property
    def results(self) -> list[tuple["Ranking", BoardRow]]:
        return [(self, row) for row in self.rows.values()]

    @cached_property
    def frontier(self) -> list[str]:
        """The systems that no other matches in score for fewer tokens; fewest tokens first."""
        best: list[BoardRow] = []
        for _, row in by_tokens(contenders(self.rows.values())):
            if round(row.score - (best[-1].score if best else 0), 9) > 0:
                best.append(row)
        return [row.system.name for row in best]

    @property
    def columns(self) -> list[BoardColumn]:
        """The measures that stand beside the headline."""
        first = next(iter(self.rows.values()))
        measured = first.standing.overall.measures.keys() - {self.headline, self.time_measure}
        columns = board_columns(self.dataset.task.scored_as, self.headline)
        return [column for column in columns if column.measure in measured]

    @cached_property
    def times_edits(self) -> bool:
        """Whether the board asks how soon after an edit a system is right."""
        return self.has_measure("time_p50")

    @property
    def time_measure(self) -> str:
        """The board's one time. A reply's latency would leave out the re-index after an edit."""
        return "time_p50" if self.times_edits else "latency_p50"

    def verdict(self, system: str, other: str) -> Verdict:
        """Say how a system stands against another on this board."""
        return self._verdicts[system, other]

    @cached_property
    def _verdicts(self) -> dict[tuple[str, str], Verdict]:
        return {
            (one, other): verdict_of(test, one, self.rows[one].score - self.rows[other].score)
            for test in self.verdicts
            for one, other in ((test.a, test.b), (test.b, test.a))
        }

    def marks(self, row: BoardRow) -> list[Mark]:
        applies = {
            ORACLE: self.shares_oracle(row.system),
            LEAVES_OUT: row.leaves_out_many,
            SELF_REPORTED: row.self_reported,
            TUNED: self.is_tuned(row.system),
        }
        return [mark for mark in applies if applies[mark]]

    def failed_queries(self, row: BoardRow) -> int:
        """Count the queries with no reply. A script's stratum that is not offered is left out."""
        overall, is_script = row.standing.overall, self.dataset.task.scored_as == "script"
        excused = sum(_strata_not_offered(row.standing).values()) if is_script else 0
        return overall.queries - overall.status["ok"] - excused

    def has_measure(self, measure: str) -> bool:
        return any(row.value(measure) is not None for row in self.rows.values())

    def is_tuned(self, system: SystemFolder) -> bool:
        return self.dataset.manifest.name in system.config.tuned_on_ranked

    def shares_oracle(self, system: SystemFolder) -> bool:
        return self.dataset.task.uses_call_graph and system.config.shares_oracle_in(self.language)


def contenders(rows: Iterable[BoardRow]) -> list[BoardRow]:
    """The rows that may lead. A self-reported run may only where no run is better vouched for."""
    rows = list(rows)
    return [row for row in rows if not row.self_reported] or rows


def by_tokens(rows: Iterable[BoardRow]) -> list[tuple[float, BoardRow]]:
    """The rows that state their tokens, each with that number, fewest first."""
    costs = [(tokens, row) for row in rows if (tokens := row.value("tokens")) is not None]
    return sorted(costs, key=lambda cost: cost[0])


def page_name(dataset: Dataset) -> str:
    """Version 1's page is NAME and a later one's is NAME@MAJOR, so no address changes meaning."""
    return dataset.major_id.removesuffix("@1")


def rankings_of(systems: list[SystemFolder], own: Sequence[Dataset] = ()) -> list[Ranking]:
    """Rank the systems on each major version of each released dataset, or on a user's own."""
    datasets = {d.major_id: d for d in own or groundtruth.datasets() if d.ranks_predictions}
    superseded = {major_id for major_id, d in datasets.items() if not own and d.is_superseded}
    by_name = {system.name: system for system in systems}
    runs = [run for system in systems for run in _runs_of(system, superseded)]

    def is_scored(file: Path) -> bool:
        dataset = datasets.get(dataset_of(file) or "")
        # An earlier trial may have left runs of other datasets.
        return dataset.is_here if dataset else not own

    def rank(loaded: LoadedRuns) -> Ranking | None:
        return _ranking(loaded, by_name, bool(own)) if loaded.dataset.major_id in datasets else None

    readable = [replace(run, files=tuple(filter(is_scored, run.files))) for run in runs]
    scored = for_each_dataset(rank, readable, [dataset.folder for dataset in own])
    rankings = {ranking.dataset.major_id: ranking for ranking in scored if ranking}
    for major_id, dataset in datasets.items():
        stored = [run.label for run in runs if major_id in map(dataset_of, run.files)]
        waiting = [label for label in stored if label in by_name]
        rankings.setdefault(major_id, Ranking(dataset, awaiting_gold=waiting))
        if major_id in superseded:
            successor = groundtruth.load(dataset.manifest.name)
            rankings[major_id] = replace(rankings[major_id], superseded_by=successor)
    return sorted(rankings.values(), key=_board_order)


def run_folders(system: SystemFolder) -> list[Path]:
    """The folder of each of a system's versions that has runs, newest first."""
    return [folder for folder in stored_versions(system.path)[::-1] if any(folder.glob("[!.]*"))]


def _runs_of(system: SystemFolder, superseded: set[str]) -> Iterator[Run]:
    """Label the runs that stand on a board with the system's name, and the rest NAME@VERSION.

    A current board takes the system's newest version. A superseded one is not run again, so it
    takes the newest version that ran it.
    """
    for age, folder in enumerate(run_folders(system)):
        for found in find_runs([folder]):
            run = replace(found, system=system.name, bundled=True, named=False)
            shown = tuple(f for f in run.files if age == 0 or dataset_of(f) in superseded)
            older = tuple(f for f in run.files if f not in shown)
            superseded = superseded - {dataset_of(file) for file in shown}
            yield replace(run, label=system.name, files=shown)
            yield replace(run, label=f"{system.name}@{folder.name}", files=older)


def _board_order(ranking: Ranking) -> tuple[int, bool, str]:
    manifest = ranking.dataset.manifest
    return list(TASKS).index(manifest.task), manifest.imported, page_name(ranking.dataset)


def _ranking(loaded: LoadedRuns, systems: dict[str, SystemFolder], is_trial: bool) -> Ranking:
    everything = grade(loaded)
    graded = replace(everything, entries=[e for e in everything.entries if e.run.label in systems])
    board = board_of(graded, loaded.dataset)
    entries = {entry.run.label: entry for entry in graded.entries}
    failures = _failures(loaded, graded, board)
    losses, examples = losses_of(graded, board), examples_of(graded, loaded.dataset, failures)
    rows = {}
    for standing in board.standings:
        name = standing.system
        run, outcomes, files = entries[name].run, entries[name].first, loaded.files_of(name)
        rows[name] = BoardRow(
            systems[name],
            standing,
            Path(run.address).name,
            files,
            "run by you" if is_trial else trust_of(files),
            [read_record(record_of(file)) for file in files if file in run.records],
            losses[name],
            failures[name],
            examples[name],
            parse_measure(graded.headline).sample(outcomes).values,
            outcomes,
        )
    older_scores = {
        (entry.run.system, Path(entry.run.address).name): _headline_score(everything, entry)
        for entry in everything.entries
        if entry.run.label not in systems and entry.takes_part
    }
    return Ranking(
        loaded.dataset,
        rows,
        board.verdicts,
        board.not_offered,
        board.one_machine,
        older_scores,
        queries=graded.queries,
    )


def _failures(loaded: LoadedRuns, graded: Graded, board: Board) -> dict[str, list[Failure]]:
    explainer = explainer_for(loaded, graded)
    lacked = {standing.system: _strata_not_offered(standing) for standing in board.standings}

    def failures(entry: GradedRun) -> Iterator[Failure]:
        for failure in explainer.failures(entry):
            # A script's own verdicts, such as "stale", say more than the classes of retrieval do.
            if graded.scored_as == "script":
                verdict = entry.first.verdicts[loaded.numbers[failure.query_id]]
                is_lacked = verdict.name == "failed" and failure.stratum in lacked[entry.run.label]
                failure = replace(failure, cause=NOT_OFFERED if is_lacked else verdict.name)
            yield failure

    return {entry.run.label: list(failures(entry)) for entry in graded.entries if entry.takes_part}


def _strata_not_offered(standing: Standing) -> dict[str, int]:
    """The strata in which every reply is `unsupported`, each with its number of queries."""
    strata = standing.by_stratum.items()
    return {name: s.queries for name, s in strata if s.status["unsupported"] == s.queries}


def _headline_score(graded: Graded, entry: GradedRun) -> Score:
    return Summary(graded, entry, [parse_measure(graded.headline)]).overall()
