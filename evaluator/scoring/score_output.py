"""This module prints scores. JSON and CSV hold every measure, and the tables hold what fits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from evaluator.measures import parse_measure
from evaluator.measures.columns import board_columns
from evaluator.scoring.board import CHARGED, IN_THE_END, LEAST_WHOLE, TO_RIGHT, WHOLE
from evaluator.scoring.depth import explained
from evaluator.scoring.figures import figure, interval, number, rank_range
from evaluator.scoring.marks import BUSY, PARTIAL, legend, signs
from evaluator.scoring.results import Score
from evaluator.scoring.tables import Table
from groundtruth.host.console import query_count
from groundtruth.host.printing import Column, csv_text, json_text

_FORMS_NOTE = {
    "ranked": "file_: the right file is enough. exact_: windows earn nothing.",
    "set": "answerable: without the queries that have no answer. file_: the right file is enough.",
    "lines": "file_: the right file is enough.",
}
_COST_NOTE = "tokens: the mean of a reply, a proxy. failed: not ok, or missing; each scores 0."
_RANK_NOTE = "A rank spans the systems that the evidence cannot tell apart."
_TOKENS_NOTE = (
    f"Systems that show at least {LEAST_WHOLE:.0%} of the definitions whole come first, in order "
    f"of {CHARGED}. The others follow, in order of score."
)
_OF_A_QUERY = (
    {"tokens": "tokens", "p50 ms": "latency_p50"},
    "tokens: the mean of a reply, a proxy. p50 ms: the median time of a query.",
)
_AFTER_AN_EDIT = (
    {"in the end": IN_THE_END, "p50 ms to right": TO_RIGHT},
    "in the end: the share right at the deadline. p50 ms to right: the median time from the write "
    "to a lasting right answer, the refresh included.",
)
_MOST_ROWS_IN_A_NOTEBOOK = 300


def render_scores(scores: Sequence[Score], format: str, by: str | None, chosen: bool) -> str:
    """`chosen` says that the user picked the measures, so that each is shown with its interval."""
    if format == "json":
        return json_text([score.to_json() for score in scores])
    if format == "csv":
        return csv_text([row for score in scores for row in score.to_rows()])
    texts = []
    for rows in _by_dataset(scores):
        if format == "table" and rows[0].shown.on_board:
            texts.append(_board(rows, chosen).narrow())
        else:
            texts.append(_table(rows, by, chosen).text(format))
    return "\n\n".join(texts)


def scores_html(scores: Sequence[Score], by: str | None, chosen: bool) -> str:
    shown = _by_dataset(scores[:_MOST_ROWS_IN_A_NOTEBOOK])
    tables = [_board(r, chosen) if r[0].shown.on_board else _table(r, by, chosen) for r in shown]
    more = len(scores[_MOST_ROWS_IN_A_NOTEBOOK:])
    rest = [f"<p>{more:,} more scores are not shown. to_arrow() holds them all.</p>"] * bool(more)
    return "\n".join([*(table.html() for table in tables), *rest])


def _by_dataset(scores: Sequence[Score]) -> list[list[Score]]:
    return [list(rows) for _, rows in groupby(scores, lambda score: score.dataset)]


def _board(scores: list[Score], chosen: bool) -> Table:
    """A board has the headline, then any measures that were asked for, then tokens and time."""
    first, declining = scores[0], _declining(scores)
    notes = _notes(scores, declining)
    rows = [
        replace(score, measures=score.measures | score.shown.on_board)
        for score in [score for score in scores if score.system not in declining] or scores
    ]
    headline = next(iter(first.shown.on_board))
    others = [name for name in first.measures if name not in first.shown.on_board]
    keys = [Column("system", [_name(score) for score in rows], numeric=False)]
    if any(score.rank for score in rows):
        keys.insert(0, Column("rank", [rank_range(score.rank) for score in rows], numeric=False))
        notes.insert(0, _RANK_NOTE)
    values = [_with_intervals(rows, name) for name in [headline, *(others if chosen else [])]]
    if CHARGED in first.shown.on_board:
        values += [_plain(rows, WHOLE, WHOLE), _with_intervals(rows, CHARGED)]
        notes += [_TOKENS_NOTE] * any(score.rank for score in rows) + _notes_on([CHARGED])
    is_timed = TO_RIGHT in first.shown.on_board
    beside, note = _AFTER_AN_EDIT if is_timed else _OF_A_QUERY
    values += [_plain(rows, heading, name) for heading, name in beside.items()]
    failed = {s.system: s.queries - s.status["ok"] - s.status["missing"] for s in rows}
    if counts := [f"{system} {count:,}" for system, count in failed.items() if count]:
        notes.append(f"Queries that failed or were not offered: {', '.join(counts)}.")
    notes.append(note)
    if chosen:
        notes += _notes_on(others)
    elif others:
        notes.append(f"-m adds a measure, such as {' or '.join(others[:2])}.")
    title = f"{first.dataset}, {query_count(first.queries)}"
    return Table(title, keys, values, _withheld_notes(rows, values) + notes)


def _table(scores: list[Score], by: str | None, chosen: bool) -> Table:
    first = scores[0]
    title = first.dataset + (f", by {by}" if by else "")
    if not by and all(score.queries == first.queries for score in scores):
        title += f", {query_count(first.queries)}"
    if not all(score.comparable for score in scores):
        title += " (only those answered: not comparable)"
    declining = _declining(scores)
    notes = _notes(scores, declining)
    if len(scores) == 1 and not by and not first.rank:
        estimates = first.measures.items()
        keys = [Column("measure", list(first.measures), numeric=False)]
        values = [
            Column("value", [_figure(first, name) for name in first.measures]),
            Column(
                "95% interval",
                [interval(n, e) if e.value is not None else "-" for n, e in estimates],
            ),
        ]
        statuses = ", ".join(f"{count:,} {status}" for status, count in first.status.items())
        notes.insert(0, f"{statuses}. Neutral hits: {number(first.neutral_share, '.1%')}.")
        return Table(f"{_name(first)} on {title}", keys, values, notes)

    # A row of zeros would read as a tool that tried and failed.
    scores = [score for score in scores if score.system not in declining] or scores
    keys = [Column("system", [_name(score) for score in scores], numeric=False)]
    if any(score.rank for score in scores):
        keys.insert(0, Column("rank", [rank_range(score.rank) for score in scores], numeric=False))
        notes.insert(0, _RANK_NOTE)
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
    return Table(title, keys, values, _withheld_notes(scores, values) + notes)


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
    return Column(heading, [_figure(score, name) for score in scores])


def _figure(score: Score, name: str) -> str:
    value = score.measures[name].value
    return BUSY.sign * (value is not None and _is_busy_time(score, name)) + figure(name, value)


def _is_busy_time(score: Score, name: str) -> bool:
    return bool(score.busy) and parse_measure(name).definition.is_timed


def _with_intervals(scores: list[Score], name: str) -> Column:
    estimates = [score.measures[name] for score in scores]
    if all(estimate.low is None for estimate in estimates):
        return _plain(scores, name, name)
    cells = [
        f"{_figure(score, name)} ({figure(name, e.low)}-{figure(name, e.high)})"
        if e.value is not None
        else "-"
        for score, e in zip(scores, estimates, strict=True)
    ]
    return Column(f"{name} (95% CI)", cells)


def _notes(scores: list[Score], declining: list[str]) -> list[str]:
    notes = []
    if any(score.partial for score in scores):
        fate = "score 0" if all(score.comparable for score in scores) else "are left out"
        notes.append(f"* A partial run: the queries that it lacks {fate}.")
    taking_part = [score for score in scores if score.system not in declining]
    marks = {mark for s in taking_part for mark in s.shown.marks if mark != PARTIAL}
    if any(_is_busy_time(s, name) for s in taking_part for name in s.measures | s.shown.on_board):
        marks.add(BUSY)
    notes += legend(marks)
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
    marks = [PARTIAL] * score.partial + list(score.shown.marks)
    return score.system + signs(dict.fromkeys(marks))


def _withheld_notes(scores: list[Score], columns: list[Column]) -> list[str]:
    """Say why a figure is left blank, for the measures that the table shows."""
    shown = {column.heading.removesuffix(" (95% CI)") for column in columns}
    headline = next(iter(scores[0].measures))
    reasons = {
        (score.system, name): reason
        for score in scores
        for name, reason in score.shown.withheld.items()
        if name in shown or (name == f"file_{headline}" and "file_" in shown)
    }
    return [f"Not ranked or compared for {sentence}" for sentence in explained(reasons)]
