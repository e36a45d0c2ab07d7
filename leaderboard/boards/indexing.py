"""The cost of a system's indexes is read from the run.json of its runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from evaluator.scoring.load import is_busy
from groundtruth.loading import CorpusRecord
from leaderboard.boards.profiles import Profile
from leaderboard.boards.ranking import BoardRow, Ranking
from submissions.formats.record import CorpusRun, Machine


@dataclass(frozen=True)
class IndexCost:
    """The cost of indexing one corpus or several. A total is None unless each part is known."""

    seconds: float | None
    """The time from a cold start to the first answer."""
    size: float | None
    memory: int | None
    """The peak of resident memory, mapped files included."""
    allocated: int | None
    mapped: int | None
    """The peaks of memory without mapped files, and of those files. They need not add up."""
    tried: bool
    failed: int
    """The number of corpora that the system could not index."""
    busy: bool
    """Whether some of the time was taken while other processes kept the machine busy."""


def board_cost(ranking: Ranking, row: BoardRow) -> IndexCost:
    return total(costs_by_corpus(ranking.dataset.manifest.corpora, [(ranking, row)]))


def common_corpora(rankings: list[Ranking]) -> list[CorpusRecord]:
    """The set of corpora that the most runs were made on, smallest corpus first."""
    runs: Counter[tuple[CorpusRecord, ...]] = Counter()
    for ranking in rankings:
        runs[tuple(ranking.dataset.manifest.corpora)] += len(ranking.rows)
    return sorted(runs.most_common(1)[0][0], key=lambda corpus: corpus.lines)


def costs_by_corpus(
    corpora: list[CorpusRecord], results: list[tuple[Ranking, BoardRow]]
) -> list[IndexCost]:
    """For each corpus, the median cost of a system's runs on those files on its usual machine."""
    machine = usual_machine([row for _, row in results])
    builds = defaultdict(list)
    for ranking, row in results:
        # A script's memory and index are measured after edits, so they are never pooled.
        if len(results) > 1 and ranking.dataset.task.scored_as == "script":
            continue
        digests = {corpus.name: corpus.digest for corpus in ranking.dataset.manifest.corpora}
        for record in row.records:
            if record.machine == machine:
                for name, run in record.corpora.items():
                    builds[name, digests.get(name)].append(run)
    return [_median_cost(builds[corpus.name, corpus.digest], machine) for corpus in corpora]


def total(costs: list[IndexCost]) -> IndexCost:
    def summed(values: list[float | None]) -> float | None:
        return None if None in values else sum(filter(None, values))

    return IndexCost(
        summed([cost.seconds for cost in costs]),
        summed([cost.size for cost in costs]),
        _peak(cost.memory for cost in costs),
        _peak(cost.allocated for cost in costs),
        _peak(cost.mapped for cost in costs),
        any(cost.tried for cost in costs),
        sum(cost.failed for cost in costs),
        any(cost.busy for cost in costs),
    )


def usual_machine(rows: list[BoardRow]) -> Machine | None:
    used = [record.machine for row in rows for record in row.records]
    return max(used, key=used.count, default=None)


def machines(profiles: list[Profile]) -> list[Machine]:
    """The distinct machines on which these systems were run."""
    records = (r for profile in profiles for _, row in profile.results for r in row.records)
    return list({record.machine.model_dump_json(): record.machine for record in records}.values())


def splits_memory(rankings: list[Ranking]) -> bool:
    """Whether any run on these boards tells the memory that it allocated from its mapped files."""
    records = (record for r in rankings for row in r.rows.values() for record in row.records)
    return any(run.peak_allocated_bytes for record in records for run in record.corpora.values())


def schema_tokens(results: list[tuple[Ranking, BoardRow]]) -> int | None:
    records = (record for _, row in results for record in row.records)
    builds = (run for record in records for run in record.corpora.values())
    return max(filter(None, (run.schema_tokens for run in builds)), default=None)


def _median_cost(builds: list[CorpusRun], machine: Machine | None) -> IndexCost:
    """Times from a quiet machine come first, then those of unknown load, then the busy ones."""
    built = [run for run in builds if run.outcome == "ok"]
    by_load = defaultdict(list)
    for run in built:
        if (seconds := _cold_seconds(run)) is not None:
            by_load[is_busy(run.other_busy_cores, machine and machine.cores)].append(seconds)
    times = by_load[False] or by_load[None] or by_load[True]
    sizes = [run.index_bytes for run in built if run.index_bytes is not None]
    return IndexCost(
        median(times) if times else None,
        median(sizes) if sizes else None,
        _peak(run.peak_memory_bytes for run in builds),
        _peak(run.peak_allocated_bytes for run in builds),
        _peak(run.peak_mapped_bytes for run in builds),
        tried=bool(builds),
        failed=int(bool(builds) and not built),
        busy=bool(times) and times is by_load[True],
    )


def _peak(sizes: Iterable[int | None]) -> int | None:
    return max(filter(None, sizes), default=None)


def _cold_seconds(run: CorpusRun) -> float | None:
    if run.index_seconds is None or run.ready_seconds is None:
        return None
    return run.index_seconds + run.ready_seconds
