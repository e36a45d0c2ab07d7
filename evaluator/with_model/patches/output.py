"""This module prints the report of an agent's arms, as tables or records."""

from dataclasses import asdict
from typing import Any

from evaluator.scoring.figures import number, p_value, with_interval
from evaluator.statistics.discordant import POWER
from evaluator.with_model.patches.report import ArmDifference, PatchReport, PatchScore
from groundtruth.host.printing import Column, Format, csv_text, json_text, section

_SCORERS = {
    "local": "Scored locally, on release archives: this is not a SWE-bench Verified score.",
    "harness": "Imported verdicts of SWE-bench's official harness.",
}


def render_report(report: PatchReport, format: Format) -> str:
    shared = {"scorer": report.scorer, "model": report.model}
    records = [shared | asdict(arm) | {"left_out": len(report.left_out)} for arm in report.arms]
    if format == "json":
        return json_text(records)
    if format == "csv":
        rows = [_flat(record) for record in records]
        keys = dict.fromkeys(key for row in reversed(rows) for key in row)
        return csv_text([{key: row.get(key) for key in keys} for row in rows])
    as_markdown = format == "md"
    changes = [(arm.name, arm.change) for arm in report.arms if arm.change]
    parts = [_arms(report, as_markdown)]
    if changes:
        parts.append(_changes(report.arms[0].name, changes, as_markdown))
    if any(change.transfer for _, change in changes):
        parts.append(_transfers(changes, as_markdown))
    return "\n\n".join(parts)


def _arms(report: PatchReport, as_markdown: bool) -> str:
    arms = report.arms
    columns = [
        Column("resolved", [str(arm.status["resolved"]) for arm in arms]),
        Column("share", [with_interval(arm.resolved) for arm in arms]),
        *(
            Column(status, [str(arm.status[status]) for arm in arms])
            for status in ("unresolved", "empty", "error", "missing")
        ),
    ]
    if any(arm.tokens.value is not None for arm in arms):
        columns += [
            Column("tokens a task", [with_interval(arm.tokens, ",.0f") for arm in arms]),
            Column("seconds a task", [with_interval(arm.seconds, ",.1f") for arm in arms]),
            Column("indexing", [number(a.index_seconds, ",.1f") for a in arms]),
            Column("tool calls", [number(arm.tool_calls, ",") for arm in arms]),
            Column("system errors", [number(a.system_errors, ",") for a in arms]),
        ]
    title = f"{arms[0].instances} instances" + (f", {report.model}" if report.model else "")
    notes = [
        _SCORERS[report.scorer],
        "In brackets are 95% intervals.",
        *filter(None, map(_gap, arms)),
    ]
    if report.left_out:
        notes.append(
            f"No arm counts the {len(report.left_out)} more on which the harness's environment "
            "failed for some arm."
        )
    return section(title, [_names([arm.name for arm in arms])], columns, notes, as_markdown)


def _gap(arm: PatchScore) -> str | None:
    if not (missing := arm.status["missing"]):
        return None
    return f"{arm.name} has no patch for {missing} of them, which count as not resolved."


def _changes(first: str, named: list[tuple[str, ArmDifference]], as_markdown: bool) -> str:
    changes = [change for _, change in named]
    columns = [
        Column("share", [with_interval(change.resolved, "+.3f") for change in changes]),
        Column("gained", [str(change.gained) for change in changes]),
        Column("lost", [str(change.lost) for change in changes]),
        Column("p", [p_value(change.p_adjusted) for change in changes]),
        Column("detectable", [number(c.smallest_detectable) for c in changes]),
    ]
    if any(change.tokens.value is not None for change in changes):
        columns += [
            Column("tokens a task", [with_interval(change.tokens, "+,.0f") for change in changes]),
            Column(
                "seconds a task", [with_interval(change.seconds, "+,.1f") for change in changes]
            ),
        ]
    notes = [
        "p is McNemar's exact test" + (", with Holm's correction." if len(changes) > 1 else "."),
        f"detectable is the smallest true difference that this sample would show {POWER:.0%} of "
        "the time.",
    ]
    names = _names([name for name, _ in named])
    return section(f"Change against {first}", [names], columns, notes, as_markdown)


def _transfers(named: list[tuple[str, ArmDifference]], as_markdown: bool) -> str:
    transfers = [(name, change.transfer) for name, change in named if change.transfer]
    columns = [
        Column("earlier half", [with_interval(t.earlier, "+.3f") for _, t in transfers]),
        Column("later half", [with_interval(t.later, "+.3f") for _, t in transfers]),
        Column("growth", [with_interval(t.growth, "+.3f") for _, t in transfers]),
    ]
    title = "That change in share, along each repository's order"
    return section(title, [_names([name for name, _ in transfers])], columns, [], as_markdown)


def _names(names: list[str]) -> Column:
    return Column("arm", names, numeric=False)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}_")
        elif key not in ("change", "transfer"):
            flat[prefix + key] = value
    return flat
