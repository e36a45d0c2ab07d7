"""This module asks queries that nobody has seen, to find a system tuned to the public ones."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import groundtruth
from evaluator.statistics.intervals import Estimate, estimate, independent_difference, independent_p
from evaluator.statistics.significance import ALPHA, adjusted_p
from evaluator.vetting.verify.reruns import SampledRun, judged_fairly, rerun, stored_answers
from groundtruth.errors import InputError, needs_extra
from groundtruth.host.console import progress, warn
from groundtruth.host.sampling import SeededRandom
from groundtruth.loading import STORED_FIELDS, Dataset
from submissions.registry.folder import SystemFolder

_FEWEST = 20
_PLACE_IN_SCRIPT = ("query_id", "scene", "position")


@dataclass(frozen=True)
class Drop:
    dataset: str
    measure: str
    queries: int
    """Each side has this many queries."""
    public: float
    fresh: float
    drop: Estimate
    p: float
    failures: tuple[int, int]
    """These count the public and the fresh queries that are not ok."""

    @property
    def real(self) -> bool:
        return self.p < ALPHA and self.public > self.fresh


def drops(
    system: SystemFolder,
    datasets: Sequence[str],
    corpora: Sequence[str],
    size: int | None,
    seed: int,
) -> list[Drop]:
    """Compare the stored answers with a run on fresh queries. Holm's method corrects each p."""
    with tempfile.TemporaryDirectory(prefix="plumbrank-") as scratch:
        runs, public, parts = [], [], []
        for stored in stored_answers(system, datasets, corpora):
            dataset = stored.dataset
            if dataset.manifest.imported or dataset.manifest.task == "replay":
                warn(f"{dataset.id}: its queries are given, not drawn, so none are fresh.")
                continue
            if dataset.is_superseded:
                warn(f"{dataset.id}: is superseded and no longer built, so no queries are fresh.")
                continue
            fresh = _build(dataset, seed, Path(scratch, dataset.major_id))
            pairs = SeededRandom(str(seed)).shuffled(
                _pairs(dataset, fresh, set(stored.answered(corpora)))
            )[:size]
            if len(pairs) < _FEWEST:
                warn(f"{dataset.id}: only {len(pairs)} fresh queries, too few to show a drop.")
                continue
            runs.append(stored.run)
            public.append(replace(stored.answers, ids={old for old, _ in pairs}))
            parts.append((fresh, {new for _, new in pairs}))
        if not parts:
            raise InputError(
                f"--seed {seed}: gives too few fresh queries. Name a larger dataset, or leave out "
                "--corpus and --sample."
            )

        def judge(systems: dict[int, SystemFolder]) -> list[Drop]:
            again = rerun([(systems[place], *parts[place]) for place in systems])
            return [_drop(public[place], new) for place, new in zip(systems, again, strict=True)]

        found = judged_fairly(system, runs, judge, lambda drop: drop.real)
    adjusted = adjusted_p(np.array([drop.p for drop in found]), "holm")
    return [replace(drop, p=float(p)) for drop, p in zip(found, adjusted, strict=True)]


def _build(dataset: Dataset, seed: int, folder: Path) -> Dataset:
    with needs_extra("build"):
        from groundtruth.building.build import build_from_folder, build_pinned, write_contents

        manifest = dataset.manifest
        with progress(f"building {manifest.name} with seed {seed}"):
            if repo := manifest.given.get("repo"):
                contents = build_from_folder(
                    manifest.task, Path(repo), seed, language=manifest.language
                )
            else:
                contents = build_pinned(manifest.declared_id, seed)
    write_contents(contents, folder)
    return groundtruth.load(folder)


def _pairs(public: Dataset, fresh: Dataset, answered: set[str]) -> list[tuple[str, str]]:
    """Pair public with fresh query ids, by corpus and stratum, leaving out the shared questions.

    A second draw repeats many public queries, which would hide a drop. Small strata repeat most,
    so merely leaving those out would change the mix, and show a drop where there is none.
    """
    old, new = _questions(public), _questions(fresh)
    shared = set(old.values()) & set(new.values())
    cells: dict[tuple[str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, (dataset, questions) in enumerate([(public, old), (fresh, new)]):
        for query in dataset.queries.to_pylist():
            query_id = query["query_id"]
            if questions[query_id] not in shared and (dataset is fresh or query_id in answered):
                cells[query["corpus"], query["stratum"]][side].append(query_id)
    return [pair for olds, news in cells.values() for pair in zip(olds, news, strict=False)]


def _questions(dataset: Dataset) -> dict[str, tuple]:
    """Map each query's id to what it asks: its corpus, its request, and its steps in a script."""
    queries = {query["query_id"]: query for query in dataset.queries.to_pylist()}
    steps = dataset.steps.to_pylist() if dataset.steps else []
    by_query, by_scene = defaultdict(list), defaultdict(list)
    for step in steps:
        action = tuple(step[key] for key in step if key not in _PLACE_IN_SCRIPT)
        scene = queries.get(step["query_id"], {}).get("corpus"), step["scene"]
        # The queries after an edit share it, though only one of them holds its step.
        if dataset.task.operation == "refresh" and step["path"]:
            by_scene[scene].append(action)
        by_query[step["query_id"]].append((action, by_scene[scene]))
    asked = [key for key in ("corpus", *STORED_FIELDS) if key != "query_id"]
    return {
        query_id: (*map(query.get, asked), *((own, *edits) for own, edits in by_query[query_id]))
        for query_id, query in queries.items()
    }


def _drop(public: SampledRun, fresh: SampledRun) -> Drop:
    old, new = _score(public), _score(fresh)
    drop = independent_difference(old, new)
    graded, failures = public.graded, (public.failures, fresh.failures)
    scores = old.value or 0.0, new.value or 0.0
    return Drop(
        graded.name, graded.headline, len(public.ids), *scores, drop, independent_p(drop), failures
    )


def _score(run: SampledRun) -> Estimate:
    """Estimate the headline. An unknown bound is taken to be as wide as it can be."""
    [score] = estimate(run.design, [run.headline])
    return Estimate(score.value or 0.0, score.low or 0.0, 1.0 if score.high is None else score.high)
