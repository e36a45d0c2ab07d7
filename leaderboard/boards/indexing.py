"""What a system's indexes cost, from the run.json of its runs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from groundtruth.dataset.manifest import CorpusRecord
from leaderboard.boards.profiles import Profile
from leaderboard.boards.ranking import BoardRow, Ranking
from submissions.formats.record import CorpusRun, Machine


@dataclass(frozen=True)
class Cost:
    """Of one corpus or several. A total is None unless it is known for each."""

    seconds: float | None
    """From a cold start to the first answer."""
    size: float | None
    memory: int | None
    tried: bool
    failed: int
    """The corpora that it could not index."""


def board_cost(ranking: Ranking, showing: BoardRow) -> Cost:
    return total(costs_by_corpus(ranking.dataset.manifest.corpora, [(ranking, showing)]))


def common_corpora(rankings: list[Ranking]) -> list[CorpusRecord]:
    """Of the boards' sets of corpora, the one with the most runs; smallest corpus first."""
    runs: Counter[tuple[CorpusRecord, ...]] = Counter()
    for ranking in rankings:
        runs[tuple(ranking.dataset.manifest.corpora)] += len(ranking.showings)
    return sorted(runs.most_common(1)[0][0], key=lambda corpus: corpus.lines)


def costs_by_corpus(
    corpora: list[CorpusRecord], showings: list[tuple[Ranking, BoardRow]]
) -> list[Cost]:
    """The median over a system's runs on the very same files, on its usual machine."""
    machine = usual_machine([showing for _, showing in showings])
    builds = defaultdict(list)
    for ranking, showing in showings:
        # A script's memory and index are measured after edits, so it speaks only for itself.
        if len(showings) > 1 and ranking.dataset.task.scored_as == "script":
            continue
        digests = {corpus.name: corpus.digest for corpus in ranking.dataset.manifest.corpora}
        for record in showing.records:
            if record.machine == machine:
                for name, run in record.corpora.items():
                    builds[name, digests.get(name)].append(run)
    return [_typical(builds[corpus.name, corpus.digest]) for corpus in corpora]


def total(costs: list[Cost]) -> Cost:
    def summed(values: list[float | None]) -> float | None:
        return None if None in values else sum(filter(None, values))

    return Cost(
        summed([cost.seconds for cost in costs]),
        summed([cost.size for cost in costs]),
        max(filter(None, (cost.memory for cost in costs)), default=None),
        any(cost.tried for cost in costs),
        sum(cost.failed for cost in costs),
    )


def usual_machine(showings: list[BoardRow]) -> Machine | None:
    machines = Counter(r.machine.model_dump_json() for s in showings for r in s.records)
    return Machine.model_validate_json(machines.most_common(1)[0][0]) if machines else None


def machines(profiles: list[Profile]) -> list[Machine]:
    """Each one that any run was made on."""
    records = (r for profile in profiles for _, s in profile.showings for r in s.records)
    return list({record.machine.model_dump_json(): record.machine for record in records}.values())


def schema_tokens(showings: list[tuple[Ranking, BoardRow]]) -> int | None:
    builds = (run for _, s in showings for record in s.records for run in record.corpora.values())
    return max(filter(None, (run.schema_tokens for run in builds)), default=None)


def _typical(builds: list[CorpusRun]) -> Cost:
    built = [run for run in builds if run.outcome == "ok"]
    times = [seconds for run in built if (seconds := _cold_seconds(run)) is not None]
    sizes = [run.index_bytes for run in built if run.index_bytes is not None]
    return Cost(
        median(times) if times else None,
        median(sizes) if sizes else None,
        max(filter(None, (run.peak_memory_bytes for run in builds)), default=None),
        tried=bool(builds),
        failed=int(bool(builds) and not built),
    )


def _cold_seconds(run: CorpusRun) -> float | None:
    if run.index_seconds is None or run.ready_seconds is None:
        return None
    return run.index_seconds + run.ready_seconds
