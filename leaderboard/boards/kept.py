"""This module spares a board from being worked out again when none of its runs has changed."""

from collections.abc import Callable
from importlib.metadata import version
from typing import TypeVar

from evaluator.matching import cache
from evaluator.matching.grading import for_each_dataset
from evaluator.matching.loading import LoadedRuns, MixedFileError
from evaluator.reading.runs import Run
from groundtruth.loading import Dataset
from submissions.formats.runfiles import dataset_of, record_of
from submissions.registry.trust import trust_of

T = TypeVar("T")

_SCIPY = version("scipy")


def for_each_board(work: Callable[[LoadedRuns], T], runs: list[Run]) -> list[T]:
    """Do as `for_each_dataset` does with stored runs, in no order, and cache each result.

    `work` may depend only on the dataset, and on its runs with their records and their trust.
    """
    keys = cache.Keys()
    looked_up: dict[str, tuple[str, T | None]] = {}

    def is_kept(_: Run, dataset: Dataset) -> bool:
        if dataset.major_id not in looked_up:
            key = _key(keys, dataset, runs)
            looked_up[dataset.major_id] = key, cache.recall(key)
        return looked_up[dataset.major_id][1] is not None

    def work_and_keep(loaded: LoadedRuns) -> T:
        result, (key, _) = work(loaded), looked_up[loaded.dataset.major_id]
        if key == _key(cache.Keys(), loaded.dataset, runs):
            cache.keep({key: result})
        return result

    try:
        fresh = for_each_dataset(work_and_keep, runs, spare=is_kept)
    except MixedFileError:
        return for_each_dataset(work, runs)
    if fresh:
        cache.trim()
    return fresh + [result for _, result in looked_up.values() if result is not None]


def _key(keys: cache.Keys, dataset: Dataset, runs: list[Run]) -> str:
    own = [(run, f) for run in runs for f in run.files if dataset_of(f) == dataset.major_id]
    files = [path for _, file in own for path in (file, record_of(file))]
    facts = [(run.label, run.system, run.address, file, run.records.get(file)) for run, file in own]
    levels = [trust_of([file]) for _, file in own]
    return keys.of(dataset, files, "board", facts, levels, _SCIPY)
