"""`evaluator review` says what a pull request would do to the boards, and runs none of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import parse_measure
from evaluator.scoring.board import order
from evaluator.scoring.results import Score
from evaluator.scoring.summary import Summary
from evaluator.vetting.check.checking import as_run, check, ranked_datasets, system_folders
from evaluator.vetting.check.declarations import declared
from evaluator.vetting.check.layout import entries_of, links_in
from evaluator.vetting.check.result import CheckResult
from groundtruth.errors import InputError
from groundtruth.host.sources import sha256_of
from submissions.formats import runfiles
from submissions.registry.stored_runs import StoredRun, stored_runs

_TRUST = "trust.toml"


@dataclass(frozen=True)
class FolderChange:
    """This is one system's folder that the pull request adds, changes or withdraws."""

    verb: str
    report: CheckResult
    declared: dict[str, Any]


@dataclass(frozen=True)
class BoardChange:
    dataset: str
    headline: str
    before: dict[str, Score]
    after: dict[str, Score]
    """The scores are by system, best first."""
    moved_by: list[str]
    """These are the systems whose predictions differ."""


@dataclass(frozen=True)
class Review:
    refusals: list[str]
    """These apply to the pull request as a whole."""
    changes: list[FolderChange]
    boards: list[BoardChange]
    edits_trust: bool = False

    @property
    def passes(self) -> bool:
        return not (self.refusals or any(change.report.problems for change in self.changes))


def review(checkout: Path) -> Review:
    """Compare a checkout's submissions with those of the plumbrank that is running."""
    proposed, base = checkout / "submissions" / "systems", runfiles.SYSTEMS
    if not proposed.is_dir():
        raise InputError(f"{checkout}: has no submissions/systems. Give the root of a clone.")
    trust = proposed.with_name(_TRUST)
    linked = [p for p in (proposed.parent, proposed, trust) if p.is_symlink()]
    if linked := linked or [p for p in proposed.iterdir() if p.is_symlink()]:
        return Review([f"{path}: is a link. Put the files here." for path in linked], [], [])
    if proposed.resolve() == base.resolve():
        raise InputError(
            f"{checkout}: is the plumbrank that is running, so nothing differs. Install the base "
            "branch apart from it, or use `evaluator check` and `evaluator score --rank`."
        )
    names = sorted({folder.name for side in (base, proposed) for folder in system_folders(side)})
    names = [name for name in names if _contents(base / name) != _contents(proposed / name)]
    present = [proposed / name for name in names if (proposed / name).is_dir()]
    reports = {report.folder.name: report for report in check(present)}
    changes = [_change(base / name, proposed / name, reports.get(name)) for name in names]

    edits_trust = _digest(trust) != _digest(base.with_name(_TRUST))
    refusals = []
    if reports and edits_trust:
        refusals.append(
            f"{trust}: is edited together with a submission. Only maintainers give trust, in a "
            "pull request of its own. Undo the edit."
        )
    result = Review(refusals, changes, [], edits_trust)
    return replace(result, boards=list(_boards(proposed, names))) if result.passes else result


def _change(old: Path, new: Path, report: CheckResult | None) -> FolderChange:
    table = declared(new)[0] if report and not links_in(new) else {}
    verb = "withdraws" if report is None else "changes" if old.is_dir() else "adds"
    report = report or CheckResult(new)
    earlier = declared(old)[0]
    report.problems += [
        f"{new}: its run of {name} cannot be checked, since that dataset is not built here. "
        f"Run: groundtruth build {name}"
        for name in dict.fromkeys(report.unread)
    ]
    if earlier:
        report.warnings.append(
            f"{new}: is on the boards already, from {earlier.get('submitter')}. A maintainer "
            "must see that this change is theirs or the maker's to make."
        )
    if table.get("baseline") and not earlier.get("baseline"):
        report.warnings.append(f"{new}: calls itself a baseline, which is for the benchmark's own.")
    return FolderChange(verb, report, table)


def _boards(proposed: Path, changed: list[str]) -> Iterator[BoardChange]:
    def newest(parent: Path, names: list[str]) -> list[StoredRun]:
        return [run for name in names for run in stored_runs(parent / name, newest_only=True)]

    before, after = newest(runfiles.SYSTEMS, runfiles.bundled_systems()), newest(proposed, changed)
    for major_id, dataset in ranked_datasets().items():
        old, new = (
            {r.system: r for r in side if r.dataset == major_id} for side in (before, after)
        )
        moved_by = [name for name in changed if _files(old.get(name)) != _files(new.get(name))]
        if not (moved_by and dataset.is_here):
            continue
        runs = [as_run(run, name) for name, run in old.items()]
        runs += [as_run(new[name], f"{name}/proposed") for name in moved_by if name in new]
        [graded] = grade_runs(runs)
        was = _standings(graded, [entry for entry in graded.entries if entry.run.label in old])
        now = _standings(graded, [e for e in graded.entries if e.run.label not in moved_by])
        if was != now:
            yield BoardChange(graded.name, graded.headline, was, now, moved_by)


def _standings(graded: Graded, entries: list[GradedRun]) -> dict[str, Score]:
    named = [replace(entry, run=replace(entry.run, label=entry.run.system)) for entry in entries]
    if not any(entry.takes_part for entry in named):
        return {}
    ordered = order(replace(graded, entries=named))
    measures = [parse_measure(graded.headline)]
    return {
        entry.run.label: replace(
            Summary(graded, entry, measures).overall(), rank=ordered.ranks.get(entry.run.label)
        )
        for entry in ordered.entries
    }


def _contents(folder: Path) -> dict[Path, str | None] | None:
    if not folder.is_dir():
        return None
    return {entry.relative_to(folder): _digest(entry) for entry in entries_of(folder)}


def _files(run: StoredRun | None) -> list[str | None]:
    return [_digest(file) for file in run.files] if run else []


def _digest(file: Path) -> str | None:
    """Hash a plain file, and give None for anything else."""
    return sha256_of(file) if file.is_file() and not file.is_symlink() else None
