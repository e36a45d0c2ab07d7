"""The verdict files that the site shows, and why it shows no figure of the others."""

from dataclasses import dataclass
from pathlib import Path

from evaluator.reading.runs import find_runs
from evaluator.with_model.judge.judging import files_of
from evaluator.with_model.judge.questions import PROMPTS_DIGEST
from evaluator.with_model.judge.report import Report, report_of
from evaluator.with_model.judge.verdicts import Header, predictions_digest, read_verdicts
from groundtruth import loading as catalog
from submissions.formats.runfiles import stored_versions
from submissions.registry.folder import SystemFolder

PUBLISHED = Path(__file__).parents[2] / "evaluator/with_model/judge/published"


@dataclass(frozen=True)
class Hearings:
    shown: list[Report]
    kept_off: list[tuple[Header, list[str]]]
    """With the reasons, and without the scores, so that no page can print them."""


def hearings_of(systems: list[SystemFolder]) -> Hearings:
    hearings = Hearings([], [])
    for path in sorted([*PUBLISHED.glob("*.jsonl"), *PUBLISHED.glob("*.jsonl.gz")]):
        report = report_of(read_verdicts(path))
        reasons = [f"The judge is unfit: {fault}." for fault in report.faults]
        if reasons := reasons + _outdated(report.header, systems):
            hearings.kept_off.append((report.header, reasons))
        else:
            hearings.shown.append(report)
    return hearings


def _outdated(header: Header, systems: list[SystemFolder]) -> list[str]:
    newest = {dataset.manifest.name: dataset for dataset in catalog.datasets()}
    dataset = newest.get(header.dataset.rpartition("@")[0])
    if not (dataset and dataset.manifest.ranked):
        return ["Its dataset has no board."]
    if dataset.manifest.gold_digest != header.gold_digest:
        return ["The gold has changed since."]
    if header.prompts_digest != PROMPTS_DIGEST:
        return ["The judge's prompts have changed since."]
    folders = {system.name: system.path for system in systems}
    reasons = []
    for judged in header.systems:
        if judged.name not in folders:
            reasons.append(f"{judged.name} is not a bundled system.")
        elif not judged.prose:  # traces are never stored, so prose has no run to be held to
            runs = find_runs(stored_versions(folders[judged.name])[-1:])
            files = [file for run in runs for file in files_of(run, dataset)]
            if predictions_digest(files) != judged.predictions_digest:
                reasons.append(f"The run of {judged.name} is not its newest stored one.")
    return reasons
