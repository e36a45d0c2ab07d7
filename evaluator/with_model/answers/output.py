"""This module prints the results of `evaluator answers`."""

from itertools import groupby

from evaluator.scoring.figures import p_value, with_interval
from evaluator.with_model.answers.scoring import ArmScore
from groundtruth.host.console import query_count
from groundtruth.host.printing import Column, Format, csv_text, json_text, section


def render_answers(scores: list[ArmScore], format: Format) -> str:
    if format == "json":
        return json_text([score.to_json() for score in scores])
    if format == "csv":
        return csv_text([row for score in scores for row in score.to_rows()])
    groups = groupby(scores, lambda score: score.group)
    return "\n\n".join(_tables(list(own), format == "md") for _, own in groups)


def _tables(scores: list[ArmScore], as_markdown: bool) -> str:
    first = scores[0]
    title = ", ".join(filter(None, [first.dataset, first.group, first.model]))
    rows = [(score, measure) for measure in first.measures for score in scores]
    changes = [score.changes.get(measure) for score, measure in rows]
    differences = [with_interval(c.difference, "+.3f") if c else "" for c in changes]
    measures = section(
        f"{title}: {query_count(first.queries)}",
        [
            Column("measure", [measure for _, measure in rows], numeric=False),
            Column("context", [score.system for score, _ in rows], numeric=False),
        ],
        [
            Column("score (95%)", [with_interval(s.measures[name]) for s, name in rows]),
            Column("change (95%)", differences),
            Column("p", [p_value(c.p_adjusted) if c else "" for c in changes]),
        ],
        ["Only the queries that every arm answered count. This is not comparable with a board."]
        * first.partial,
        as_markdown,
    )
    names = sorted({name for score in scores for name in score.verdicts})
    counts = section(
        "Verdicts",
        [Column("context", [score.system for score in scores], numeric=False)],
        [
            *(Column(name, [f"{s.verdicts.get(name, 0):,}" for s in scores]) for name in names),
            Column("failed searches", [f"{score.failed_searches:,}" for score in scores]),
            Column("context tokens", [f"{score.context_tokens:,.0f}" for score in scores]),
        ],
        [],
        as_markdown,
    )
    return f"{measures}\n\n{counts}"
