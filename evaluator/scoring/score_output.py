"""This module prints scores. JSON and CSV hold every measure, and the tables hold what fits."""

from collections.abc import Iterable
from itertools import groupby

from evaluator.measures import parse_measure
from evaluator.measures.columns import board_columns
from evaluator.scoring.figures import figure, interval, number, rank_range
from evaluator.scoring.results import Score, Scores
from groundtruth.host.printing import Column, Format, csv_text, json_text, section

_FORMS_NOTE = {
    "ranked": "file_: the right file is enough. exact_: windows earn nothing.",
    "set": "answerable: without the queries that have no answer. file_: the right file is enough.",
    "lines": "file_: the right file is enough.",
}
_COST_NOTE = "tokens: the mean of a reply, a proxy. failed: not ok, or missing; each scores 0."


def render_scores(scores: Scores, format: Format, by: str | None, chosen: bool) -> str:
    """`chosen` says that the user picked the measures, so that each is shown with its interval."""
    if format == "json":
        return json_text([score.to_json() for score in scores])
    if format == "csv":
        return csv_text([row for score in scores for row in score.to_rows()])
    datasets = groupby(scores, lambda score: score.dataset)
    return "\n\n".join(_section(list(rows), by, chosen, format == "md") for _, rows in datasets)


def _section(scores: list[Score], by: str | None, chosen: bool, as_markdown: bool) -> str:
    first = scores[0]
    title = first.dataset + (f", by {by}" if by else "")
    if not by and all(score.queries == first.queries for score in scores):
        title += f", {first.queries:,} queries"
    if not all(score.comparable for score in scores):
        title += " (only those answered: not comparable)"
    declining = _declining(scores)
    notes = _notes(scores, declining)
    if len(scores) == 1 and not by and not first.rank:
        estimates = first.measures.items()
        keys = [Column("measure", list(first.measures), numeric=False)]
        values = [
            Column("value", [figure(name, estimate.value) for name, estimate in estimates]),
            Column(
                "95% interval",
                [interval(n, e) if e.value is not None else "-" for n, e in estimates],
            ),
        ]
        statuses = ", ".join(f"{count:,} {status}" for status, count in first.status.items())
        notes.insert(0, f"{statuses}. Neutral hits: {number(first.neutral_share, '.1%')}.")
        return section(f"{_name(first)} on {title}", keys, values, notes, as_markdown)

    # A row of zeros would read as a tool that tried and failed.
    scores = [score for score in scores if score.system not in declining] or scores
    keys = [Column("system", [_name(score) for score in scores], numeric=False)]
    if any(score.rank for score in scores):
        keys.insert(0, Column("rank", [rank_range(score.rank) for score in scores], numeric=False))
        notes.insert(0, "A rank spans the systems that the evidence cannot tell apart.")
    if by:
        keys.append(Column(by, [str(score.group) for score in scores], numeric=False))
    headline = next(iter(first.measures))
    family = parse_measure(headline).definition.family
    if not chosen and family == "script":
        values = [_with_intervals(scores, headline)]
        values += [_plain(scores, name, name) for name in list(first.measures)[1:]]
        notes += _notes_on(first.measures)
    elif chosen or f"file_{headline}" not in first.measures:
        values = [_with_intervals(scores, name) for name in first.measures]
    else:
        quality, cost = _board_measures(family, headline), _cost_measures(scores)
        values = [_with_intervals(scores, headline)]
        values += [_plain(scores, heading, name) for heading, name in (quality | cost).items()]
        if not by:
            values.append(Column("neutral", [number(s.neutral_share, ".1%") for s in scores]))
        notes += [_FORMS_NOTE[family], *_notes_on(quality.values())]
        notes += [_COST_NOTE, *_notes_on(cost.values())]
    values.append(Column("failed", [f"{s.queries - s.status['ok']:,}" for s in scores]))
    if by != "query" and len({score.queries for score in scores}) > 1:
        values.insert(0, Column("queries", [f"{score.queries:,}" for score in scores]))
    return section(title, keys, values, notes, as_markdown)


def _board_measures(family: str, headline: str) -> dict[str, str]:
    """Map each heading to its measure. A set also shows its headline in two other forms."""
    measures = {c.terminal: c.measure for c in board_columns(family, headline) if c.terminal}
    if family != "set":
        return measures
    plain = {heading: name for heading, name in measures.items() if not name.startswith("file_")}
    return {"answerable": f"answerable_{headline}"} | plain | {"file_f1": "file_f1"} | measures


def _cost_measures(scores: list[Score]) -> dict[str, str]:
    saves = any(score.measures["saving"].value is not None for score in scores)
    return (
        {"tokens": "tokens"} | ({"saving": "saving"} if saves else {}) | {"p50 ms": "latency_p50"}
    )


def _notes_on(measures: Iterable[str]) -> list[str]:
    return [note for name in measures if (note := parse_measure(name).definition.note)]


def _plain(scores: list[Score], heading: str, name: str) -> Column:
    return Column(heading, [figure(name, score.measures[name].value) for score in scores])


def _with_intervals(scores: list[Score], name: str) -> Column:
    estimates = [score.measures[name] for score in scores]
    if all(estimate.low is None for estimate in estimates):
        return Column(name, [figure(name, estimate.value) for estimate in estimates])
    cells = [
        f"{figure(name, e.value)} ({figure(name, e.low)}-{figure(name, e.high)})" for e in estimates
    ]
    return Column(f"{name} (95% CI)", cells)


def _notes(scores: list[Score], declining: list[str]) -> list[str]:
    notes = []
    if any(score.partial for score in scores):
        fate = "score 0" if all(score.comparable for score in scores) else "are left out"
        notes.append(f"* A partial run: the queries that it lacks {fate}.")
    notes += [f"{system} does not offer this task, and is not ranked." for system in declining]
    for score in scores:
        if repeats := score.repeats:
            notes.append(
                f"{score.system}, {repeats.queries:,} queries asked {repeats.askings} times: "
                f"{repeats.measure} median {figure(repeats.measure, repeats.median)}, "
                f"IQR {figure(repeats.measure, repeats.iqr)}; {repeats.changed:,} answers changed; "
                f"p50 of the repeats {figure('latency_p50', repeats.latency_p50)} ms. "
                "The table holds the first answers."
            )
    return notes


def _declining(scores: list[Score]) -> list[str]:
    """List the systems that answered nothing but `unsupported`."""
    taking_part = {score.system for score in scores if _takes_part(score)}
    refusing = dict.fromkeys(score.system for score in scores if score.status["unsupported"])
    return [system for system in refusing if system not in taking_part]


def _takes_part(score: Score) -> bool:
    return score.status["unsupported"] + score.status["missing"] < score.queries


def _name(score: Score) -> str:
    return f"{score.system}*" if score.partial else score.system
