"""The site shows a model judge's published verdicts, unless they are unfit or out of date."""

from dataclasses import dataclass
from pathlib import Path

import groundtruth
from evaluator.matching.loading import on_dataset
from evaluator.reading.runs import find_runs
from evaluator.with_model.judge.questions import PROMPTS_DIGEST
from evaluator.with_model.judge.report import JudgeReport, report_of
from evaluator.with_model.judge.verdicts import Header, predictions_digest, read_verdicts
from groundtruth.loading import Dataset
from submissions.formats.runfiles import stored_versions
from submissions.registry.folder import SystemFolder

PUBLISHED = Path(__file__).parents[2] / "evaluator/with_model/judge/published"


@dataclass(frozen=True)
class JudgeReports:
    shown: list[tuple[JudgeReport, Dataset]]
    withheld: list[tuple[Header, list[str]]]
    """A withheld report has its reasons but not its scores, so that no page can print them."""


def judge_reports(systems: list[SystemFolder]) -> JudgeReports:
    reports = JudgeReports([], [])
    released = {dataset.major_id: dataset for dataset in groundtruth.datasets()}
    for path in sorted([*PUBLISHED.glob("*.jsonl"), *PUBLISHED.glob("*.jsonl.gz")]):
        report = report_of(read_verdicts(path))
        major_id = report.header.dataset.rpartition(".")[0]
        reasons = [f"The judge is unfit: {fault}." for fault in report.faults]
        if reasons := reasons + _why_outdated(report.header, released.get(major_id), systems):
            reports.withheld.append((report.header, reasons))
        else:
            reports.shown.append((report, released[major_id]))
    return reports


def _why_outdated(
    header: Header, dataset: Dataset | None, systems: list[SystemFolder]
) -> list[str]:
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
        elif not judged.prose:  # traces are never stored, so prose cannot be checked
            runs = find_runs(stored_versions(folders[judged.name])[-1:])
            files = [file for run in runs for file in on_dataset(run, dataset.major_id).files]
            if predictions_digest(files) != judged.predictions_digest:
                reasons.append(f"The run of {judged.name} is not its newest stored one.")
    return reasons
