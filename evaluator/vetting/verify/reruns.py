"""This module chooses the stored runs to verify, and runs their system on some queries."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
from pydantic import ValidationError

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Flags, Graded, Outcomes
from evaluator.measures import parse_measure
from evaluator.measures.sample import Sample
from evaluator.reading.fields import MISSING, OK
from evaluator.reading.runs import find_runs
from evaluator.statistics.jackknife import Design
from evaluator.vetting.check.checking import UNVOUCHED, as_run, ranked_datasets
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.loading import Dataset
from submissions.formats.config import DESCRIPTIVE, SystemConfig
from submissions.formats.record import Selection
from submissions.registry.folder import CONFIG_FILE, SystemFolder
from submissions.registry.stored_runs import StoredRun, stored_runs
from submissions.runner.loop import run_system

Verdict = TypeVar("Verdict")


@dataclass(frozen=True)
class SampledRun:
    """This is one run on a dataset, of which only the queries in `ids` are looked at."""

    graded: Graded
    ids: Collection[str] = ()

    @property
    def outcomes(self) -> Outcomes:
        return self.graded.entries[0].first

    @cached_property
    def chosen(self) -> Flags:
        return np.array([query_id in self.ids for query_id in self.graded.queries.ids])

    @property
    def failures(self) -> int:
        return int((self.outcomes.status != OK)[self.chosen].sum())

    @cached_property
    def design(self) -> Design:
        """Each query weighs the same, since a sample may hold very few of some corpus."""
        return Design.of(self.graded.queries, self.chosen, pooled=True)

    @cached_property
    def headline(self) -> Sample:
        return parse_measure(self.graded.headline).sample(self.outcomes)


@dataclass(frozen=True)
class StoredAnswers:
    """This is what a system stored for one dataset."""

    dataset: Dataset
    run: StoredRun
    answers: SampledRun

    def answered(self, corpora: Sequence[str]) -> list[str]:
        """List the queries that it has a line for, in these corpora or, with none, in all."""
        queries = self.answers.graded.queries
        stated = self.answers.outcomes.status != MISSING
        return list(queries.ids[stated & np.isin(queries.corpus, _corpora(self.dataset, corpora))])


@dataclass(frozen=True)
class _Part(Dataset):
    """This dataset shows the runner only some of its queries."""

    ids: Collection[str]

    @cached_property
    def queries(self) -> pa.Table:
        whole = Dataset(self.folder, self.manifest).queries
        return whole.filter([query_id in self.ids for query_id in whole["query_id"].to_pylist()])


def stored_answers(
    system: SystemFolder, datasets: Sequence[str], corpora: Sequence[str]
) -> list[StoredAnswers]:
    """Grade a system's stored runs of the named datasets or, with none, of every board."""
    version = system.config.version
    if system.config.server is None:
        raise InputError(
            f"{system.path / CONFIG_FILE}: has no [server], so it cannot be run again, and stays "
            "self-reported. Add how to install and ask the tool."
        )
    runs = {run.dataset: run for run in stored_runs(system.path) if run.version == version}
    # A bare name means the newest version that the system has a run of.
    newest = {d.manifest.name: d for d in groundtruth.datasets() if d.major_id in runs}
    named = [newest.get(name) or groundtruth.load(name) for name in datasets]
    chosen = {dataset.major_id: dataset for dataset in named}
    if lacking := " or ".join(sorted(chosen.keys() - runs.keys())):
        raise InputError(f"{system.name}@{version}: has no stored run of {lacking}. Store one.")
    chosen = chosen or {name: d for name, d in ranked_datasets().items() if name in runs}
    known = {corpus.name for dataset in chosen.values() for corpus in dataset.manifest.corpora}
    for corpus in corpora:
        if known and not any(_corpora(dataset, [corpus]) for dataset in chosen.values()):
            raise InputError(f"--corpus {corpus}: is in none of its runs. {suggest(corpus, known)}")

    all_stored = []
    for name, dataset in chosen.items():
        if not _corpora(dataset, corpora):
            continue
        if not dataset.is_here:
            warn(f"skipping {name}. Build it first: groundtruth build {dataset.manifest.name}")
            continue
        graded, *_ = grade_runs([as_run(runs[name], "stored")], [dataset.folder])
        if graded.entries[0].takes_part:
            all_stored.append(StoredAnswers(dataset, runs[name], SampledRun(graded)))
    if not all_stored:
        raise InputError(
            f"{system.name}@{version}: has no stored answers to verify. Keep a run with: "
            f"submissions store {system.name}"
        )
    return all_stored


def judged_fairly(
    system: SystemFolder,
    runs: Sequence[StoredRun],
    judge: Callable[[dict[int, SystemFolder]], list[Verdict]],
    fails: Callable[[Verdict], object],
) -> list[Verdict]:
    """Judge each run under today's settings and, if it fails, under those that it records.

    `judge` is given the system to run for each place in `runs`. Today's settings come first,
    since today's adapter.py may need one that an earlier run lacks.
    """
    verdicts = judge(dict.fromkeys(range(len(runs)), system))
    earlier = {
        place: then
        for place, run in enumerate(runs)
        if fails(verdicts[place]) and (then := _with_settings_of(run, system))
    }
    for place, verdict in zip(earlier, judge(earlier) if earlier else [], strict=True):
        if not fails(verdict):
            verdicts[place] = verdict
    return verdicts


def _with_settings_of(run: StoredRun, system: SystemFolder) -> SystemFolder | None:
    """Give the system the other settings that a run records, if maintainers vouch for that run.

    Any other run is held to today's system.toml, which is what a reviewer reads and vouches for.
    """
    if not (record := next(iter(run.records().values()), None)):
        return None
    try:
        then = SystemConfig.model_validate(record.system)
    except ValidationError:
        return None
    keys = [key for key in SystemConfig.model_fields if key not in DESCRIPTIVE]
    changed = [key for key in keys if getattr(then, key) != getattr(system.config, key)]
    if not changed:
        return None
    said = f"{run.dataset}: was run with other settings than {CONFIG_FILE}'s ({', '.join(changed)})"
    if run.trust == UNVOUCHED:
        warn(f"{said}, and fails under today's. Store a new run.")
        return None
    warn(f"{said}, and fails under today's. It is asked again with those in its run.json.")
    return system.changed(**{key: getattr(then, key) for key in changed})


def rerun(parts: Sequence[tuple[SystemFolder, Dataset, Collection[str]]]) -> Iterator[SampledRun]:
    """Ask these queries of each dataset, in order. A corpus is indexed once for equal settings."""
    datasets: dict[str, tuple[SystemFolder, list[Dataset]]] = {}
    for system, dataset, ids in parts:
        _, alike = datasets.setdefault(system.setup_digest(), (system, []))
        alike.append(_Part(dataset.folder, dataset.manifest, ids))
    with tempfile.TemporaryDirectory(prefix="plumbrank-") as scratch:
        out = Path(scratch)
        for system, alike in datasets.values():
            run_system(system, alike, Selection(), out)
        for _, dataset, ids in parts:
            [run] = find_runs([out / f"{dataset.major_id}.jsonl"])
            [graded] = grade_runs([replace(run, named=False)], [dataset.folder])
            yield SampledRun(graded, ids)


def _corpora(dataset: Dataset, named: Sequence[str]) -> list[str]:
    """List the named corpora and those derived from them or, with none named, all."""
    return [
        corpus.name
        for corpus in dataset.manifest.corpora
        if not named or {corpus.name, *(corpus.derived or ())[1:]} & set(named)
    ]
