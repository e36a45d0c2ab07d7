"""`evaluator check`: every problem and suspicion of some systems' folders."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

import groundtruth
from evaluator.matching.loading import load_runs
from evaluator.matching.outcomes import OK
from evaluator.reading.runs import Run
from evaluator.vetting.check.declarations import declared
from evaluator.vetting.check.layout import (
    StoredRun,
    layout_problems,
    links_in,
    name_problems,
    stored_runs,
)
from evaluator.vetting.check.result import CheckResult
from evaluator.vetting.check.suspicions import Suspicions
from groundtruth.dataset.dataset import Dataset
from groundtruth.errors import InputError, suggest
from submissions.formats import runfiles
from submissions.formats.record import RunRecord
from submissions.registry.trust import trust_of

UNVOUCHED = "self-reported"


def folders_at(addresses: Sequence[str]) -> list[Path]:
    """Folders, or the names of bundled systems; with none, every folder of those."""
    if not addresses:
        return system_folders(runfiles.SYSTEMS)
    folders: dict[Path, Path] = {}
    for address in addresses:
        path = Path(address)
        if path.name == "system.toml" and path.is_file():
            path = path.parent
        elif address in runfiles.bundled_systems() and not (path / "system.toml").exists():
            path = runfiles.SYSTEMS / address
        if path.is_file():
            raise InputError(f"{address}: is a file. Give the folder that holds system.toml.")
        if not path.is_dir():
            known = runfiles.bundled_systems()
            hint = suggest(address, known) if known and path.name == address else "Check the path."
            raise InputError(f"{address}: no such folder or system. {hint}")
        folders.setdefault(path.resolve(), path)
    return list(folders.values())


def system_folders(parent: Path) -> list[Path]:
    """With those that lack a system.toml, and the hidden ones that have one."""
    return sorted(
        path
        for path in parent.iterdir()
        if (path / "system.toml").exists() or (path.is_dir() and path.name[0] not in "._")
    )


def ranked_datasets() -> dict[str, Dataset]:
    """By DATASET@MAJOR, each in its newest minor version."""
    return {d.major_id: d for d in groundtruth.datasets() if d.ranks_predictions}


def check(folders: Sequence[Path]) -> list[CheckResult]:
    ranked, bundled = ranked_datasets(), runfiles.bundled_systems()
    reports = {folder: CheckResult(folder) for folder in folders}
    names = [report.name for report in reports.values()]
    sharing_oracle = set()
    by_dataset: dict[str, list[StoredRun]] = defaultdict(list)
    for folder, report in reports.items():
        report.problems += name_problems(report, sorted({*bundled, *names}))
        if links := links_in(folder):
            report.problems += links
            continue
        table, problems = declared(folder)
        report.problems += [*problems, *layout_problems(folder, table, ranked)]
        if table.get("shares_oracle"):
            sharing_oracle.add(folder)
        for run in stored_runs(folder):
            if run.dataset in ranked and ranked[run.dataset].is_here:
                by_dataset[run.dataset].append(run)
            elif run.dataset in ranked:
                report.unread.append(ranked[run.dataset].manifest.name)

    theirs = [run for name in bundled for run in stored_runs(runfiles.SYSTEMS / name)]
    for dataset, own in sorted(by_dataset.items()):
        known = [run for run in theirs if run.dataset == dataset]
        runs = [*own, *(run for run in known if run.system not in names)]
        _check_runs(runs, known, reports, sharing_oracle)
    return list(reports.values())


def _check_runs(
    runs: list[StoredRun],
    bundled: list[StoredRun],
    reports: dict[Path, CheckResult],
    sharing_oracle: set[Path],
) -> None:
    """Read the runs of one dataset. Those with no report are there to be compared with."""
    try:
        with _suspicions_of(runs) as suspicions:
            for entry in suspicions.graded.entries:
                run = runs[int(entry.run.label)]
                if run.folder not in reports or not entry.takes_part:
                    continue
                report, found = reports[run.folder], list(suspicions.of_mistakes(entry))
                # Files with nothing but failures have no latencies to tell them apart.
                borrowed = list(_borrowed_trust(run, bundled)) * bool(OK in entry.first.status)
                if borrowed or trust_of(run.files) == UNVOUCHED:
                    found += suspicions.of_cheating(entry, run.folder in sharing_oracle)
                report.problems += borrowed
                report.warnings += [f"{run.files[0]}: {suspicion}" for suspicion in found]
    except InputError:
        # Each is read alone, so that one run's problems do not hide what is found in another.
        sound = [run for run in runs if _reads(run, reports.get(run.folder))]
        if sound == runs:
            raise
        if any(run.folder in reports for run in sound):
            _check_runs(sound, bundled, reports, sharing_oracle)


def _reads(run: StoredRun, report: CheckResult | None) -> bool:
    try:
        with _suspicions_of([run]):
            return True
    except InputError as error:
        if report:
            report.problems += map(_for_a_stored_run, error.problems)
        return False


@contextmanager
def _suspicions_of(runs: list[StoredRun]) -> Iterator[Suspicions]:
    """Each run is labelled with its place in `runs`."""
    labelled: list[Run] = [run.as_run(str(n), _records(run)) for n, run in enumerate(runs)]
    with load_runs(labelled) as all_loaded:
        for loaded in all_loaded:
            if loaded.dataset.major_id != runs[0].dataset:
                reply = next(iter(next(iter(loaded.attempts.values())).replies.values()))
                raise InputError(
                    f"{reply.file}:{reply.line}: the query is of {loaded.dataset.major_id}, but "
                    f"the file is named for {runs[0].dataset}. Keep one dataset a file."
                )
        yield Suspicions(all_loaded[0])


def _records(run: StoredRun) -> dict[Path, dict[str, Any]]:
    """The sound ones. The layout's check reports the others."""
    records = {}
    for file in run.files:
        try:
            stated = json.loads(runfiles.record_of(file).read_bytes())
            records[file] = RunRecord.model_validate(stated).model_dump()
        except (OSError, ValueError, ValidationError, RecursionError):
            continue
    return records


def _borrowed_trust(run: StoredRun, bundled: list[StoredRun]) -> Iterator[str]:
    """Trust goes by a file's bytes, so a copy of a vouched file would carry it along."""
    owners = [
        other for other in bundled if (other.system, other.version) != (run.system, run.version)
    ]
    for file in run.files:
        if (level := trust_of([file])) != UNVOUCHED:
            for owner in owners:
                if _digest(file) in map(_digest, owner.files):
                    yield (
                        f"{file}: is a copy of the run of {owner.system}@{owner.version}, whose "
                        f"trust ({level}) it would take. Submit a run of your own."
                    )


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _for_a_stored_run(problem: str) -> str:
    """The boards take a stored run as it is, so no option of `evaluator score` is a remedy."""
    for option, remedy in {
        "Score with --strip-prefix": "Remove it from each path.",
        "Make it relative to the corpus root, or": "Make it relative to the corpus root.",
        "Run the system again, or give": "Run the system again.",
        "Give its folder with --dataset": "Submit runs of released datasets only.",
    }.items():
        if option in problem:
            return problem.rpartition(option)[0] + remedy
    return problem
