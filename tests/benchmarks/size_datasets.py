"""How many files and queries each board needs for a narrow interval, and how long they would run.

Run it from the root of the checkout: python -m tests.benchmarks.size_datasets

A trial draws files (clusters) of a released dataset with replacement, takes a few queries from
each, and gives the stored runs' scores on them to the evaluator's own interval. A board's width
is the median of its systems' 95% half-widths. The hours of indexing need the pinned corpora.

The simulated widths are a little narrow, as the first table shows, so take more files than it says.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from evaluator.measures.sample import Sample
from evaluator.reading.runs import bundled_runs
from evaluator.statistics.intervals import estimate
from evaluator.statistics.jackknife import Design
from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.languages import LANGUAGES
from leaderboard.boards.widths import MAIN_TASKS, OTHER_TARGET

PER_FILE = (2, 5)
"""Each board is sized once for each of these limits on the queries of one file."""
FEWEST_FILES = 20
"""With fewer, one file would give over 5% of its corpus's queries."""
MOST_LINES_TO_EMBED = 60_000
TRIALS = 60


@dataclass(frozen=True)
class Scored:
    corpora: list[list[np.ndarray]]
    """Each corpus is a list of files, and each file an array of its queries' positions."""
    samples: list[Sample]
    """There is one for each system."""

    @classmethod
    def of(cls, graded: Graded) -> "Scored":
        design = Design.of(graded.queries, pooled=graded.pooled)
        files = np.split(design.members, design.cluster_starts[1:])
        ends = [*design.corpus_starts[1:], len(files)]
        headline = parse_measure(graded.headline)
        return cls(
            [files[start:end] for start, end in zip(design.corpus_starts, ends, strict=True)],
            [headline.sample(entry.first) for entry in graded.entries],
        )


def width(samples: list[Sample], corpora: list[list[np.ndarray]]) -> float:
    files = [file for corpus in corpora for file in corpus]
    drawn = np.concatenate(files)
    starts = (np.cumsum([0, *map(len, groups[:-1])]) for groups in (files, corpora))
    # A query that is drawn twice must be two queries, since classes are balanced by position.
    copies = [
        replace(s, values=s.values[drawn], classes=None if s.classes is None else s.classes[drawn])
        for s in samples
    ]
    found = estimate(Design(np.arange(len(drawn)), *starts), copies)
    return float(np.median([(one.high - one.low) / 2 for one in found if one.high is not None]))


def simulate(scored: Scored, files: list[int], per_file: int | None) -> tuple[float, int]:
    """Give the median width and number of queries, for corpora with these numbers of files.

    Today's corpora stand in for the planned ones in turn. A file gives no more than it has today.
    """
    random = np.random.default_rng(0)
    widths, queries = [], []
    for trial in range(TRIALS):
        # A trial at today's sizes keeps each corpus in its place.
        first, corpora = trial * len(files), []
        for place, count in enumerate(files, first):
            own = scored.corpora[place % len(scored.corpora)]
            drawn = random.integers(len(own), size=count)
            corpora.append([random.permutation(own[file])[:per_file] for file in drawn])
        widths.append(width(scored.samples, corpora))
        queries.append(sum(len(file) for corpus in corpora for file in corpus))
    return float(np.median(widths)), int(np.median(queries))


def size(scored: Scored, corpora: int, per_file: int, target: float) -> tuple[int, int, float]:
    """Give the files of each corpus, the queries in all, and the width, once it meets `target`."""
    files = FEWEST_FILES
    while True:
        reached, queries = simulate(scored, [files] * corpora, per_file)
        if reached <= target:
            return files, queries, reached
        # A width falls with the root of the files. Each step stops short, so as not to overshoot.
        files = max(files + 1, int(files * (reached / target) ** 1.7))


@cache
def ranked_lines(language: str) -> dict[str, int]:
    return {
        name: sum(data.count(b"\n") for data in pinned_corpus(name).files.values())
        for name, pin in pins().items()
        if (pin.language, pin.split) == (language, "test")
    }


def plans(boards: dict[str, Graded]):
    """Yield each planned board's name, the board whose scores size it, its corpora and target."""
    others = dict(boards)
    for language in LANGUAGES:
        for task in (*MAIN_TASKS, "read"):
            name = f"{task}-{language}"
            graded = others.pop(name, None) or boards[f"{task}-python"]
            corpora = len(lines_to_index(language, task, boards))
            target = LANGUAGES[language].half_width if task in MAIN_TASKS else OTHER_TARGET
            yield name, graded, corpora, target
    for name, graded in others.items():
        yield name, graded, 1 if graded.pooled else len(set(graded.queries.corpus)), OTHER_TARGET


def lines_to_index(language: str, task: str, boards: dict[str, Graded]) -> list[int]:
    """Give each planned corpus's lines. Search leaves out the large ones that are new."""
    released = {corpus.name for corpus in boards[f"symbol-{language}"].dataset.manifest.corpora}
    lines = ranked_lines(language)
    limit = MOST_LINES_TO_EMBED if task == "search" else np.inf
    return [count for name, count in lines.items() if name in released or count <= limit]


def hours_per_query(graded: Graded) -> float:
    """Add up the mean latencies of the board's systems. A script's waits are not in them."""
    return sum(np.nanmean(entry.first.latency_ms) for entry in graded.entries) / 3_600_000


def index_hours_per_line(boards: dict[str, Graded], language: str) -> dict[str, float]:
    """Give each system's time to index and start, over the corpora that it built cold."""
    seconds, indexed = defaultdict(float), defaultdict(int)
    for graded in filter(None, (boards.get(f"{task}-{language}") for task in ("symbol", "search"))):
        lines = {corpus.name: corpus.lines for corpus in graded.dataset.manifest.corpora}
        records = [
            (entry.run.label, record) for entry in graded.entries for record in entry.records
        ]
        for system, record in records:
            for name, corpus in record["corpora"].items():
                if not corpus.get("warm"):
                    times = (corpus.get(key) or 0 for key in ("index_seconds", "ready_seconds"))
                    seconds[system] += sum(times)
                    indexed[system] += lines[name]
    return {system: seconds[system] / indexed[system] / 3600 for system in seconds}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*titles: str) -> None:
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def print_check(boards: dict[str, Graded]) -> None:
    """Compare with the real widths, of all queries and of a few from each of today's files."""
    few, random = PER_FILE[0], np.random.default_rng(1)
    head("board", "files", "queries", "real", "simulated", f"real, {few} a file", "simulated")
    for name, graded in boards.items():
        scored = Scored.of(graded)
        files = [len(corpus) for corpus in scored.corpora]
        thinned = (
            [[random.permutation(file)[:few] for file in corpus] for corpus in scored.corpora]
            for _ in range(9)
        )
        widths = [
            width(scored.samples, scored.corpora),
            simulate(scored, files, None)[0],
            np.median([width(scored.samples, corpora) for corpora in thinned]),
            simulate(scored, files, few)[0],
        ]
        row(name, sum(files), len(graded.queries), *(f"{one:.3f}" for one in widths))


def print_sizes(boards: dict[str, Graded]) -> None:
    titles = [(f"files each, at {most} a file", "queries", "width", "hours") for most in PER_FILE]
    head("board", "corpora", "target", *(title for group in titles for title in group))
    totals = dict.fromkeys(PER_FILE, 0.0)
    for name, graded, corpora, target in plans(boards):
        scored, cells = Scored.of(graded), []
        for per_file in PER_FILE:
            files, queries, reached = size(scored, corpora, per_file, target)
            hours = queries * hours_per_query(graded)
            totals[per_file] += hours
            cells += [files, queries, f"{reached:.3f}", f"{hours:.2f}"]
        title = name if name in boards else f"{name} (by Python's scores)"
        row(title, "pooled" if graded.pooled else corpora, target, *cells)
    row(
        "all", "", "", *(cell for hours in totals.values() for cell in ("", "", "", f"{hours:.1f}"))
    )


def print_indexing(boards: dict[str, Graded]) -> None:
    """Search has an index of its own, since its corpora have their doc comments blanked."""
    head("index of", "systems", "lines", "hours", "left out, as never built cold")
    for language in LANGUAGES:
        rates = index_hours_per_line(boards, language)
        for task in ("symbol", "search"):
            graded = boards.get(f"{task}-{language}") or boards[f"{task}-python"]
            systems = [entry.run.label for entry in graded.entries]
            lines = sum(lines_to_index(language, task, boards))
            hours = lines * sum(rates.get(system, 0) for system in systems)
            untimed = ", ".join(system for system in systems if system not in rates)
            row(f"{task}-{language}", len(systems), f"{lines:,}", f"{hours:.1f}", untimed)


def main():
    boards = {}
    for graded in grade_runs(bundled_runs()):
        entries = [entry for entry in graded.entries if entry.takes_part]
        if graded.dataset.manifest.ranked and len(entries) >= 3:
            boards[graded.name.partition("@")[0]] = replace(graded, entries=entries)
    print_check(boards)
    print_sizes(boards)
    print_indexing(boards)


if __name__ == "__main__":
    main()
