"""This module splits each system's release run into the fewest shards that GitHub will finish."""

import gzip
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import groundtruth
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import stored_runs
from submissions.runner.plan import default_datasets

MOST_JOBS = 256
# A job may take six hours. One is kept for installing, and a runner may be half as fast as the
# machine of the stored runs.
SECONDS_A_SHARD = 5 * 3600 / 2
# These stand in where no stored run says how long a system takes.
_SECONDS_A_QUERY, _SECONDS_A_LINE = 1.0, 0.001


@dataclass(frozen=True)
class Part:
    """A part is one dataset's queries on one corpus."""

    index: str
    """Parts that name the same index build it once in a shard."""
    index_seconds: float
    queries: int
    seconds_a_query: float


Work = Sequence[Sequence[Part]]
"""The work has the parts of each dataset, in the order in which the runner cuts them."""


def work_of(system: SystemFolder) -> Work:
    """Estimate from the stored runs. What they lack is taken to be as slow as its like."""
    asking, indexing = _times_of(system)
    datasets = default_datasets(system.config)
    lines = {corpus.name: corpus.lines for d in datasets for corpus in d.manifest.corpora}
    timed = [(lines[name], seconds) for name, seconds in indexing.items() if name in lines]
    work = []
    for dataset in datasets:
        task, parts = dataset.task.name, []
        slowest = max((asking.get(task) or {}).values(), default=_SECONDS_A_QUERY)
        for corpus in sorted(dataset.manifest.corpora, key=lambda corpus: corpus.lines):
            # A script changes the files, so it needs an index of its own.
            owner = dataset.id if dataset.task.scored_as == "script" else ""
            parts.append(
                Part(
                    f"{owner} {corpus.name} {corpus.digest}",
                    indexing.get(corpus.name, index_seconds(corpus.lines, timed)),
                    sum(dataset.manifest.counts.get(corpus.name, {}).values()),
                    asking.get(task, {}).get(corpus.name, slowest),
                )
            )
        work.append(parts)
    return work


def index_seconds(lines: int, timed: Sequence[tuple[int, float]]) -> float:
    """Estimate an index from the lines and seconds of others, by the slowest of a like size.

    A much smaller corpus spends its time on starting the tool, so its rate would mislead.
    """
    like = min(lines, max((size for size, _ in timed), default=0)) / 10
    rates = (seconds / size for size, seconds in timed if size >= like)
    return lines * max(rates, default=_SECONDS_A_LINE)


def _times_of(system: SystemFolder) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """Return the seconds of a query by task and corpus, and those of an index by corpus."""
    tasks = {dataset.major_id: dataset.task.name for dataset in groundtruth.datasets()}
    times = defaultdict(lambda: defaultdict(list))
    indexing: dict[str, float] = {}
    for run in stored_runs(system.path, newest_only=True):
        for file, record in run.records().items():
            # A run that was left half a core would have taken half the time by itself.
            shares = {
                name: min(1, max(record.machine.cores - (corpus.other_busy_cores or 0), 0.1))
                for name, corpus in record.corpora.items()
            }
            for name, corpus in record.corpora.items():
                seconds = (corpus.index_seconds or 0) + (corpus.ready_seconds or 0)
                indexing[name] = max(seconds * shares[name], indexing.get(name, 0))
            if file.name.endswith(".jsonl.gz"):
                for line in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()):
                    waited = (line.get("observed") or {}).get("settled_ms") or 0
                    seconds = ((line.get("latency_ms") or 0) + waited) / 1000
                    name = line["query_id"].split(":")[1]
                    times[tasks.get(run.dataset)][name].append(seconds * shares.get(name, 1))
    means = {task: {name: fmean(all) for name, all in own.items()} for task, own in times.items()}
    return means, indexing


def seconds_of(work: Work, shard: int, shards: int) -> float:
    """Estimate one shard, which takes that stretch of each dataset's queries."""
    asking, indexes = 0.0, {}
    for parts in work:
        total, first = sum(part.queries for part in parts), 0
        start, end = total * (shard - 1) // shards, total * shard // shards
        for part in parts:
            if (queries := min(end, first + part.queries) - max(start, first)) > 0:
                asking += queries * part.seconds_a_query
                indexes[part.index] = part.index_seconds
            first += part.queries
    return asking + sum(indexes.values())


def matrix_of(works: dict[str, Work]) -> list[dict[str, str]]:
    """Return a job for each shard of each system."""
    jobs = []
    for system, work in works.items():
        for shards in range(1, MOST_JOBS - len(jobs) + 1):
            numbers = range(1, shards + 1)
            if all(seconds_of(work, number, shards) <= SECONDS_A_SHARD for number in numbers):
                jobs += [{"system": system, "shard": f"{number}/{shards}"} for number in numbers]
                break
        else:
            raise SystemExit(
                f"{system}: its run does not fit in what is left of {MOST_JOBS} jobs of six hours. "
                "Give the slowest systems a matrix of their own in release.yml."
            )
    return jobs
