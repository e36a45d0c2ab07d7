"""A board puts the systems of a dataset in order, with the ranks that the evidence supports."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import ANSWERABLE, parse_measure
from evaluator.measures.choosing import usual_measures
from evaluator.scoring.results import Score
from evaluator.scoring.summary import Summary
from evaluator.statistics.few_shared import share_few, unpaired
from evaluator.statistics.intervals import estimate
from evaluator.statistics.jackknife import Design
from evaluator.statistics.significance import PairedTest, corrected, paired_tests, rank_ranges
from groundtruth.loading import Dataset


@dataclass(frozen=True)
class Standing:
    """A standing is one system's rank and scores on a board."""

    system: str
    rank: tuple[int, int]
    """These are the best and the worst rank that the system may hold."""
    overall: Score
    answerable: Score
    """This is its score and its rank on the queries that have an answer."""
    by_corpus: dict[str, Score]
    by_stratum: dict[str, Score]
    """The strata are in the task's order."""
    records: list[dict[str, Any]]
    """These are the run.json of each shard that has one."""


@dataclass(frozen=True)
class Board:
    dataset: Dataset
    headline: str
    standings: list[Standing]
    """The best headline comes first, and equal scores are in order of name."""
    verdicts: list[PairedTest]
    """Each pair is tested on the headline, with Holm's correction. `a` stands above `b`."""
    not_offered: list[str]
    """These systems answered nothing but `unsupported`."""
    one_machine: bool
    """The latencies may be compared only if this is true."""


@dataclass(frozen=True)
class Order:
    """This lists the systems that take part, best first."""

    entries: list[GradedRun]
    ranks: dict[str, tuple[int, int]]
    verdicts: list[PairedTest]


def order(graded: Graded, prefix: str = "") -> Order:
    """Sort the systems and test each pair. A development dataset gets no ranks."""
    headline = parse_measure(prefix + graded.headline)
    design = Design.of(graded.queries, pooled=graded.pooled)
    entries = {entry.run.label: entry for entry in graded.entries if entry.takes_part}
    samples = {label: headline.sample(entry.first) for label, entry in entries.items()}
    scores = {label: estimate(design, [sample])[0] for label, sample in samples.items()}
    labels = sorted(entries, key=lambda label: (-round(scores[label].value or 0, 12), label))
    best_first = [entries[label] for label in labels]
    if graded.dataset and not graded.dataset.manifest.ranked:
        return Order(best_first, {}, [])
    tests = paired_tests(design, {label: samples[label] for label in labels})
    if graded.scored_as == "script":
        tests = [
            unpaired(test, scores[test.a], scores[test.b])
            if share_few(graded.queries, samples[test.a], samples[test.b])
            else test
            for test in tests
        ]
    verdicts = corrected(tests)
    return Order(best_first, rank_ranges(labels, verdicts), verdicts)


def on_one_machine(entries: list[GradedRun]) -> bool:
    """Say whether every run that states its latency is known to come from the same machine."""
    timed = [entry for entry in entries if (entry.first.latency_ms >= 0).any()]
    machines = [record.get("machine") for entry in timed for record in entry.records or [{}]]
    return len(machines) < 2 or all(machine and machine == machines[0] for machine in machines)


def board_of(graded: Graded, dataset: Dataset) -> Board:
    ordered = order(graded)
    answerable_ranks = order(graded, ANSWERABLE).ranks
    standings = []
    for entry in ordered.entries:
        summary = Summary(graded, entry, usual_measures(graded))
        rank = ordered.ranks[entry.run.label]
        standings.append(
            Standing(
                entry.run.label,
                rank,
                replace(summary.overall(), rank=rank),
                replace(summary.answerable(), rank=answerable_ranks[entry.run.label]),
                {str(score.group): score for score in summary.by("corpus")},
                {str(score.group): score for score in summary.by("stratum")},
                entry.records,
            )
        )
    not_offered = [entry.run.label for entry in graded.entries if not entry.takes_part]
    one_machine = on_one_machine(ordered.entries)
    return Board(dataset, graded.headline, standings, ordered.verdicts, not_offered, one_machine)
