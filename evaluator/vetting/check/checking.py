"""`evaluator check` finds every problem and warning in some systems' folders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import groundtruth
from evaluator.matching.loading import load_runs
from evaluator.reading.fields import OK
from evaluator.reading.runs import Run
from evaluator.vetting.check.declarations import declared
from evaluator.vetting.check.layout import layout_problems, links_in, name_problems
from evaluator.vetting.check.result import CheckResult
from evaluator.vetting.check.suspicions import Suspicions
from evaluator.vetting.check.tuning import tuning_problems, tuning_warnings
from groundtruth.errors import InputError, suggest
from groundtruth.host.sources import sha256_of
from groundtruth.loading import Dataset
from submissions.formats import runfiles
from submissions.registry.folder import open_system
from submissions.registry.stored_runs import StoredRun, read_record, storable_datasets, stored_runs
from submissions.registry.trust import trust_of

UNVOUCHED = "self-reported"


def folders_at(addresses: Sequence[str]) -> list[Path]:
    """Find the folders or bundled systems that are named or, with none, every bundled one."""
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
    """List the folders, with those that lack a system.toml and the hidden ones that have one."""
    return sorted(
        path
        for path in parent.iterdir()
        if (path / "system.toml").exists() or (path.is_dir() and path.name[0] not in "._")
    )


def ranked_datasets() -> dict[str, Dataset]:
    """Map each DATASET@MAJOR that has a board to its newest minor version."""
    return {d.major_id: d for d in groundtruth.datasets() if d.ranks_predictions}


def as_run(stored: StoredRun, label: str) -> Run:
    # It is not `named`, so that reading it prints no warnings of its own.
    return Run(label, stored.system, str(stored.folder), stored.files, {}, named=False)


def check(folders: Sequence[Path]) -> list[CheckResult]:
    storable, bundled = storable_datasets(), runfiles.bundled_systems()
    ranked_names = {d.manifest.name for d in storable.values() if d.manifest.ranked}
    reports = {folder: CheckResult(folder) for folder in folders}
    names = [report.name for report in reports.values()]
    by_dataset: dict[str, list[StoredRun]] = defaultdict(list)
    for folder, report in reports.items():
        report.problems += name_problems(report, sorted({*bundled, *names}))
        if links := links_in(folder):
            report.problems += links
            continue
        table, problems = declared(folder)
        report.problems += [*problems, *layout_problems(folder, table, storable)]
        report.problems += tuning_problems(folder, table, ranked_names)
        report.warnings += tuning_warnings(folder, table, ranked_names)
        for run in stored_runs(folder):
            if run.dataset in storable and storable[run.dataset].is_here:
                by_dataset[run.dataset].append(run)
            elif run.dataset in storable:
                report.unread.append(storable[run.dataset].manifest.name)

    theirs = [run for name in bundled for run in stored_runs(runfiles.SYSTEMS / name)]
    for dataset, own in sorted(by_dataset.items()):
        known = [run for run in theirs if run.dataset == dataset]
        runs = [*own, *(run for run in known if run.system not in names)]
        _check_runs(runs, known, reports)
    return list(reports.values())


def _check_runs(
    runs: list[StoredRun], bundled: list[StoredRun], reports: dict[Path, CheckResult]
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
                # A dev twin is there to be tuned on, and a run of it holds no rank.
                if (borrowed or run.trust == UNVOUCHED) and suspicions.dataset.manifest.ranked:
                    found += suspicions.of_cheating(entry, _shares_oracle(run, suspicions.dataset))
                    report.problems += [f"{run.files[0]}: {r}" for r in suspicions.refusals(entry)]
                report.problems += borrowed
                report.warnings += [f"{run.files[0]}: {suspicion}" for suspicion in found]
    except InputError:
        # Each is read alone, so that one run's problems do not hide what is found in another.
        sound = [run for run in runs if _reads(run, reports.get(run.folder))]
        if sound == runs:
            raise
        if any(run.folder in reports for run in sound):
            _check_runs(sound, bundled, reports)


def _shares_oracle(run: StoredRun, dataset: Dataset) -> bool:
    try:
        return open_system(run.folder).config.shares_oracle_in(dataset.manifest.language)
    except InputError:
        return False  # An unsound system.toml is reported as a problem of its own.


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
    """Load and grade the runs, each labelled with its index in `runs`."""
    labelled = [replace(as_run(r, str(n)), records=_records(r)) for n, r in enumerate(runs)]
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
    """Read the valid run.json files. The check of the layout reports the others."""
    records = {}
    for file in run.files:
        with suppress(OSError, InputError):
            records[file] = read_record(runfiles.record_of(file)).model_dump()
    return records


def _borrowed_trust(run: StoredRun, bundled: list[StoredRun]) -> Iterator[str]:
    """Find copies of a vouched file. Trust goes by a file's bytes, so a copy would inherit it."""
    owners = [
        other for other in bundled if (other.system, other.version) != (run.system, run.version)
    ]
    for file in run.files:
        if (level := trust_of([file])) != UNVOUCHED:
            for owner in owners:
                if sha256_of(file) in map(sha256_of, owner.files):
                    yield (
                        f"{file}: is a copy of the run of {owner.system}@{owner.version}, whose "
                        f"trust ({level}) it would take. Submit a run of your own."
                    )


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
