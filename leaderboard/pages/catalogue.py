"""The manual's pages of tasks and corpora are made from the current datasets' manifests."""

from typing import NamedTuple

import groundtruth
from groundtruth.dataset.declarations import own_code
from groundtruth.languages import LANGUAGES
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS, Task


class TaskEntry(NamedTuple):
    task: Task
    datasets: list[Dataset]
    strata: dict[str, list[int]]
    """Each stratum has its number of queries in each of the datasets."""
    twins: list[Dataset | None]
    own_languages: list[str]
    """These are the titles of the languages in which the task is built from a user's code."""


class CorpusEntry(NamedTuple):
    name: str
    language: str
    version: str | None
    licence: str | None
    files: int
    lines: int
    is_dev: bool
    tasks: list[str]
    calls: dict[str, int]
    """These are a manifest's figures under `call_graph`. A corpus with no call graph has none."""


def tasks() -> list[TaskEntry]:
    current, buildable = _current(), own_code()
    entries = []
    for task in TASKS.values():
        ranked = [d for d in current.values() if d.manifest.task == task.name and d.manifest.ranked]
        counts = {name: [_queries_of(name, dataset) for dataset in ranked] for name in task.strata}
        languages = [one.title for one in LANGUAGES.values() if one.supports(task.name)]
        entries.append(
            TaskEntry(
                task,
                ranked,
                {name: own for name, own in counts.items() if any(own) or not ranked},
                [current.get(f"{dataset.manifest.name}-dev") for dataset in ranked],
                languages if task.name in buildable else [],
            )
        )
    return entries


def corpora() -> list[CorpusEntry]:
    """List the corpora of the current datasets, as the newest edition of the rules reads them."""
    uses = [(c, d.manifest) for d in _current().values() for c in d.manifest.corpora]
    uses.sort(key=lambda use: use[0].edition)
    entries = []
    for name, corpus in {corpus.name: corpus for corpus, _ in uses}.items():
        manifests = [manifest for used, manifest in uses if used.name == name]
        graphs = [m.call_graph[name] for m in manifests if name in m.call_graph]
        used_by = {manifest.task for manifest in manifests}
        entries.append(
            CorpusEntry(
                name,
                LANGUAGES[corpus.language].title,
                corpus.version,
                corpus.licence,
                corpus.files,
                corpus.lines,
                not any(manifest.ranked for manifest in manifests),
                [task for task in TASKS if task in used_by],
                graphs[-1] if graphs else {},
            )
        )
    return sorted(entries, key=lambda entry: (entry.language, entry.is_dev, entry.name))


def _current() -> dict[str, Dataset]:
    return {dataset.manifest.name: dataset for dataset in groundtruth.datasets()}


def _queries_of(stratum: str, dataset: Dataset) -> int:
    return sum(strata.get(stratum, 0) for strata in dataset.manifest.counts.values())
