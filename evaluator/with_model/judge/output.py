"""This module prints a judge's report as text or JSON."""

from dataclasses import asdict
from typing import Any

from evaluator.scoring.figures import number, with_interval
from evaluator.with_model.judge.calibration import FLOORS, MOST_UNREADABLE
from evaluator.with_model.judge.report import MEASURES, JudgeReport
from groundtruth.host.printing import Column, Format, json_text, section

OUTCOMES = ("won", "tied", "lost", "unreadable")


def render_judgements(reports: list[JudgeReport], format: Format, by_query: bool) -> str:
    if format == "json":
        return json_text([_record(report) for report in reports])
    sections = []
    for report in reports:
        sections += [_agreement(report, format == "md"), _scores(report, format == "md")]
        if report.contests:
            sections.append(_wins(report, by_query, format == "md"))
    return "\n\n".join(sections)


def _record(report: JudgeReport) -> dict[str, Any]:
    header = report.header
    return {
        "dataset": header.dataset,
        "model": header.model,
        "labels": header.labels,
        "fit": not report.faults,
        "faults": report.faults,
        "calibration": asdict(report.calibration),
        "runs": asdict(report.runs),
        "systems": [asdict(system) for system in report.systems],
        "contests": [asdict(contest) for contest in report.contests],
    }


def _title(report: JudgeReport, what: str) -> str:
    header, mark = report.header, "UNFIT" if report.faults else "fit"
    return f"{what} on {header.dataset}, by {header.model} (model-labelled, {mark})"


def _agreement(report: JudgeReport, as_markdown: bool) -> str:
    columns = [Column("needs", [*map(str, FLOORS.values()), f"<= {MOST_UNREADABLE:.0%}", ""])]
    for heading, found in {"calibration": report.calibration, "runs": report.runs}.items():
        cells = [number(found.figures[name]) for name in FLOORS]
        cells += [f"{found.unreadable:,} of {found.verdicts:,}", f"{found.queries:,}"]
        columns.append(Column(heading, cells))
    keys = [Column("check", [*FLOORS, "unreadable", "queries"], numeric=False)]
    notes = [f"Unfit: {fault}." for fault in report.faults]
    return section(_title(report, "Agreement"), keys, columns, notes, as_markdown)


def _scores(report: JudgeReport, as_markdown: bool) -> str:
    columns, notes = [], []
    for judged in report.systems:
        cells = [with_interval(judged.measures[name], bounds_spec=".2f") for name in MEASURES]
        columns.append(Column(judged.system + " (prose)" * judged.prose, cells))
        if failed := [f"{n} {status}" for status, n in judged.status.items() if status != "ok"]:
            notes.append(f"{judged.system}: {', '.join(failed)}, scored 0.")
        if most := max(judged.left_out.values()):
            notes.append(
                f"{judged.system}: unreadable verdicts keep up to {most} of its "
                f"{report.runs.queries} queries out of a measure."
            )
    keys = [Column("measure", list(MEASURES), numeric=False)]
    return section(_title(report, "Scores"), keys, columns, notes, as_markdown)


def _wins(report: JudgeReport, by_query: bool, as_markdown: bool) -> str:
    pairs = {f"{contest.a} against {contest.b}": contest for contest in report.contests}
    if by_query:
        key = Column("query", list(report.contests[0].outcomes), numeric=False)
        columns = [Column(pair, [*c.outcomes.values()], numeric=False) for pair, c in pairs.items()]
    else:
        key = Column("pair", list(pairs), numeric=False)
        columns = [Column(name, [str(c.count(name)) for c in pairs.values()]) for name in OUTCOMES]
        shares = [with_interval(contest.share, bounds_spec=".2f") for contest in pairs.values()]
        columns.append(Column("share", shares))
    return section(_title(report, "Wins"), [key], columns, [], as_markdown)
