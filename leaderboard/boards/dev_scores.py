"""Stored runs of the dev twins are scored for tool makers to compare with, and never ranked."""

from dataclasses import replace
from typing import NamedTuple

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.measures import parse_measure
from evaluator.reading.runs import find_runs
from evaluator.scoring.results import Score
from evaluator.scoring.summary import Summary
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS
from leaderboard.boards.ranking import run_folders
from submissions.formats.runfiles import dataset_of
from submissions.registry.folder import SystemFolder
from submissions.registry.trust import trust_of


class DevScores(NamedTuple):
    dataset: Dataset
    scores: dict[str, Score]
    """Each system that offers the task has its headline and its tokens."""
    self_reported: set[str]
    is_timed: bool


def dev_scores(systems: list[SystemFolder]) -> list[DevScores]:
    """Score the newest version of each system, on the dev twins that it has a run of."""
    twins = {d.major_id for d in groundtruth.datasets() if not d.manifest.ranked and d.is_here}
    runs = [
        replace(run, label=system.name, files=files, bundled=True, named=False)
        for system in systems
        for run in find_runs(run_folders(system)[:1])
        if (files := tuple(file for file in run.files if dataset_of(file) in twins))
    ]
    found = []
    for graded in grade_runs(runs, boards=twins) if runs else ():
        measures = [parse_measure(name) for name in (graded.headline, "tokens")]
        entries = [entry for entry in graded.entries if entry.takes_part]
        if entries and (dataset := graded.dataset):
            scores = {e.run.label: Summary(graded, e, measures).overall() for e in entries}
            trust = {e.run.label: trust_of(e.run.files_of(dataset.major_id)) for e in entries}
            claims = {name for name in trust if trust[name] == "self-reported"}
            found.append(DevScores(dataset, scores, claims, measures[0].definition.is_timed))
    return sorted(found, key=lambda twin: list(TASKS).index(twin.dataset.task.name))
