"""This module spares a stored run from being read and graded again when nothing has changed."""

from dataclasses import dataclass, replace

from evaluator.matching import cache
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Graded, GradedRun, Outcomes, Queries
from evaluator.reading.runs import Run
from groundtruth.loading import Dataset
from submissions.formats import runfiles


@dataclass(frozen=True)
class _Grades:
    """These are one run's grades on one dataset. They depend on no other run."""

    queries: Queries
    first: Outcomes
    repeats: list[Outcomes]
    files: list[str]
    """These are the names of the files that hold the first answers."""


class KeptGrades:
    """This serves one pass over some runs."""

    def __init__(self) -> None:
        self._keys = cache.Keys()
        self._found: dict[tuple[str, str], tuple[Dataset, _Grades]] = {}
        self._missed: dict[tuple[str, str], str] = {}

    def has(self, run: Run, dataset: Dataset) -> bool:
        """Look for the grades of a stored run's files that are named for a dataset."""
        slot = dataset.major_id, run.label
        if slot not in self._found and slot not in self._missed:
            key = _key(self._keys, run, dataset)
            if grades := cache.recall(key):
                self._found[slot] = dataset, grades
            else:
                self._missed[slot] = key
        return slot in self._found

    def keep(self, loaded: LoadedRuns, graded: Graded) -> None:
        """Keep what was missed, unless a file has changed since, or a warning would be lost."""
        keys, fresh = cache.Keys(), {}
        for entry in graded.entries:
            key = self._missed.get((loaded.dataset.major_id, entry.run.label))
            attempt = loaded.attempts[entry.run.label, 1]
            if key and not attempt.warned_of and key == _key(keys, entry.run, loaded.dataset):
                names = [file.name for file in attempt.files]
                fresh[key] = _Grades(graded.queries, entry.first, entry.repeats, names)
        cache.keep(fresh)

    def beside(self, fresh: list[Graded], runs: list[Run]) -> list[Graded]:
        """Join the grades that were found to the others, in order of dataset and then of run."""
        if self._missed:
            cache.trim()
        boards = {graded.dataset.major_id: graded for graded in fresh if graded.dataset}
        by_label = {run.label: run for run in runs}
        place = {label: number for number, label in enumerate(by_label)}
        for (major_id, label), (dataset, grades) in self._found.items():
            run = by_label[label]
            records = {file.name: record for file, record in run.records.items()}
            own = [records[name] for name in grades.files if name in records]
            empty = Graded(dataset.id, dataset, dataset.task.headline, grades.queries, [])
            board = boards.get(major_id, empty)
            entries = [*board.entries, GradedRun(run, grades.first, grades.repeats, own)]
            entries.sort(key=lambda entry: place[entry.run.label])
            boards[major_id] = replace(board, entries=entries)
        return [boards[major_id] for major_id in sorted(boards)]


def _key(keys: cache.Keys, run: Run, dataset: Dataset) -> str:
    files = [file for file in run.files if runfiles.dataset_of(file) == dataset.major_id]
    asked = [run.records.get(file, {}).get("queries_digest") for file in files]
    # Only a named run is warned of, and it must not find the grades that an unnamed one left.
    return keys.of(dataset, files, "grades", asked, run.named)
