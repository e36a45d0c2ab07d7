"""This module prints failures and the details of a query, in the four formats."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields
from itertools import groupby, takewhile
from typing import Any

from evaluator.explain.causes import CAUSES, Failure
from evaluator.explain.detail import Match, QueryDetail
from evaluator.explain.replay import OUTCOMES, ReplayCase
from groundtruth.host.console import query_count
from groundtruth.host.escaping import printable
from groundtruth.host.printing import Column, Format, csv_text, json_text, section

_EXAMPLES = 3
_REPLY_LENGTH = 10_000


def render_failures(
    failures: Sequence[Failure | ReplayCase], format: Format, cause: str | None
) -> str:
    """List the failures of one `cause`. With none, count each class and give a few examples."""
    failures = [failure for failure in failures if cause in (None, failure.cause)]
    if format in ("json", "csv"):
        records = list(map(_record, failures))
        if format == "json":
            return json_text(records)
        # A replay's cases have more fields than other failures, and a table has one header.
        blank = dict.fromkeys(max(records, key=len, default={}))
        header = ",".join(_record(Failure(*[""] * len(fields(Failure)))))
        return csv_text([blank | record for record in records]) or header
    if not failures:
        return f"No query failed{f' by {cause}' if cause else ''}."
    as_markdown = format == "md"
    if cause:
        return _listing(failures, as_markdown)
    runs = groupby(failures, lambda failure: (failure.dataset, failure.system))
    return "\n\n\n".join(_overview(list(own), as_markdown) for _, own in runs)


def render_details(query_details: list[QueryDetail], format: Format) -> str:
    if format == "json":
        failures = [detail.failure and _record(detail.failure) for detail in query_details]
        return json_text(
            [asdict(s) | {"failure": f} for s, f in zip(query_details, failures, strict=True)]
        )
    if format == "csv":
        return csv_text([row for detail in query_details for row in _csv_rows(detail)])
    text = "\n\n\n".join(
        "\n".join(map(printable, _detail_lines(detail))) for detail in query_details
    )
    # Indented, it is a code block that no fence in a reply can close.
    return (
        "\n".join(f"    {line}".rstrip() for line in text.split("\n")) if format == "md" else text
    )


def _csv_rows(detail: QueryDetail) -> list[dict[str, Any]]:
    """A query with no hit still has a row, for its status and its class."""
    failure = detail.failure
    verdict = {
        "status": detail.status,
        "class": failure and failure.cause,
        "reason": failure and failure.reason,
    }
    no_match = dict.fromkeys(field.name for field in fields(Match))
    matches = [asdict(match) for match in detail.matches] or [no_match]
    return [{"system": detail.system} | match | verdict for match in matches]


def _record(failure: Failure | ReplayCase) -> dict[str, str | None]:
    return {"class" if key == "cause" else key: value for key, value in asdict(failure).items()}


def _overview(failures: list[Failure | ReplayCase], as_markdown: bool) -> str:
    if cases := [case for case in failures if isinstance(case, ReplayCase)]:
        return _replay(cases, as_markdown)
    counts = Counter(failure.cause for failure in failures)
    columns = [
        Column("queries", [f"{counts[cause]:,}" for cause in CAUSES]),
        Column("meaning", list(CAUSES.values()), numeric=False),
    ]
    notes = []
    for cause in filter(counts.get, CAUSES):
        examples = [failure for failure in failures if failure.cause == cause][:_EXAMPLES]
        notes += [f"{cause}: {f.query_id} ({f.question}): {f.reason}" for f in examples]
    notes.append("List a whole class with --class NAME, and see one query with --query ID.")
    title = f"{failures[0].system} on {failures[0].dataset}: {len(failures):,} failed queries"
    return section(
        title, [Column("class", list(CAUSES), numeric=False)], columns, notes, as_markdown
    )


def _replay(cases: list[ReplayCase], as_markdown: bool) -> str:
    """Tabulate what has become of the cases, by the class with which they were logged."""
    groups = {name: [c for c in cases if c.logged_class == name] for name in [*CAUSES, None]}
    rows = {name or "none logged": own for name, own in groups.items() if own} | {"all": cases}
    columns = [Column("cases", [f"{len(own):,}" for own in rows.values()])]
    for outcome, heading in OUTCOMES.items():
        counts = (sum(case.outcome == outcome for case in own) for own in rows.values())
        columns.append(Column(heading, [f"{count:,}" for count in counts]))
    failing = [case for case in cases if case.cause]
    notes = [
        f"{c.logged_class or 'none logged'} -> {c.cause}: {c.query_id} ({c.question}): {c.reason}"
        for name in groups
        for c in [case for case in failing if case.logged_class == name][:_EXAMPLES]
    ]
    notes.append("List every case with --format csv, and see one with --query ID.")
    resolved = f"{len(cases) - len(failing):,} of {len(cases):,} cases resolved"
    title = f"{cases[0].system} on {cases[0].dataset}: {resolved}"
    keys = [Column("logged class", list(rows), numeric=False)]
    return section(title, keys, columns, notes, as_markdown)


def _listing(failures: Sequence[Failure | ReplayCase], as_markdown: bool) -> str:
    """Make one row for each query and reason, with the systems that share it."""
    systems: dict[tuple[str, ...], list[str]] = {}
    for f in sorted(failures, key=lambda failure: failure.query_id):
        systems.setdefault((f.query_id, f.stratum, f.question, f.reason), []).append(f.system)
    rows = [(*key, ", ".join(names)) for key, names in systems.items()]
    headings = ("query", "stratum", "question", "reason", "systems")
    columns = [
        Column(heading, list(cells), numeric=False)
        for heading, cells in zip(headings, zip(*rows, strict=True), strict=True)
    ]
    title = f"{failures[0].cause}: {query_count(len({failure.query_id for failure in failures}))}"
    return section(title, columns, [], [], as_markdown)


def _detail_lines(detail: QueryDetail) -> list[str]:
    failure = detail.failure
    lines = [
        f"{detail.system} on {detail.query_id} ({detail.stratum})",
        *f"Question: {detail.question.strip()}".expandtabs(4).replace("\n", "\n  ").splitlines(),
        f"Status: {detail.status}",
        f"Failed: {failure.cause}: {failure.reason}" if failure else "Answered rightly.",
    ]
    if detail.missed:
        lines += ["", "Not found:", *(f"  {symbol_id}" for symbol_id in detail.missed)]
    if wrong := _wrong_hits(detail):
        lines += ["", "Wrong:", *wrong]
    lines += ["", "Gold:"]
    for row in detail.gold:
        why = f": {row.why}" if row.why else ""
        lines.append(
            f"  {row.label:7}  {row.symbol_id}, lines {row.start_line}-{row.end_line}{why}"
        )
    is_script = detail.scored_as == "script"
    if not is_script and not any(row.label == "right" for row in detail.gold):
        lines.append("  There is no answer, so the right reply is no hits.")
    heading = "Answers:" if is_script else "Hits:"
    lines += ["", heading if detail.matches else f"{heading} none"]
    for hit, matches in groupby(detail.matches, lambda match: (match.hit, match.given)):
        outcomes = (_outcome(match, detail.scored_as == "ranked") for match in matches)
        lines += ["  {}. {}".format(*hit), *(f"       {outcome}" for outcome in outcomes)]
    if detail.calls is None:
        lines += ["", "Raw reply: no reply log with this query is beside the predictions."]
    for call in detail.calls or ():
        reply = str(call.get("reply", ""))
        lines += [
            "",
            f"Request: {json.dumps(call.get('request'), ensure_ascii=False)}",
            "Raw reply, as structured content:" if "text" in call else "Raw reply:",
        ]
        lines += [f"  {line}" for line in reply[:_REPLY_LENGTH].expandtabs(4).splitlines()]
        if len(reply) > _REPLY_LENGTH:
            lines.append(
                f"  ... and {len(reply) - _REPLY_LENGTH:,} more characters, in --format json"
            )
    return [
        *lines,
        "",
        (
            'To dispute the label, open the issue form "Dispute a label or a run", '
            "and propose this entry:"
        ),
        "",
        *detail.erratum.split("\n"),
    ]


def _wrong_hits(detail: QueryDetail) -> list[str]:
    """List the hits that cost the query its score. In a ranking, those after the answer do not."""
    matches = detail.matches if detail.failure else []
    if detail.scored_as == "ranked" and not detail.missed:
        matches = takewhile(lambda match: match.label != "right", matches)
    return [
        f"  {m.hit}. {m.given}: {m.stands_for or m.read_as}{' (a decoy)' * (m.label == 'decoy')}"
        for m in matches
        if m.label in ("wrong", "decoy") and m.rank is not None
    ]


def _outcome(match: Match, ranked: bool) -> str:
    if not match.label:
        return match.read_as
    fate = "removed" if match.label == "neutral" else "a repeat, so it takes no rank"
    target = f" -> {match.stands_for}" if match.stands_for else ""
    if not ranked:
        repeat = ", a repeat" if match.rank is None and match.label != "neutral" else ""
        return f"{match.read_as}{target}: {match.label}{repeat}"
    return f"{match.read_as}{target}: {match.label}, {f'rank {match.rank}' if match.rank else fate}"
