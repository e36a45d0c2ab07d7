"""This module prints comparisons in each format."""

from evaluator.scoring.comparison import Comparisons
from evaluator.scoring.differences import Comparison, Tally
from evaluator.scoring.figures import figure, interval, p_value
from groundtruth.host.console import query_count
from groundtruth.host.printing import Column, csv_text, json_text, section

_TESTS = {
    "clustered": "clustered jackknife (decides)",
    "bootstrap": "cluster bootstrap",
    "t_test": "paired t-test",
    "wilcoxon": "Wilcoxon signed-rank",
    "mcnemar": "McNemar, exact",
}


def render_comparisons(comparisons: Comparisons, format: str) -> str:
    if format == "json":
        return json_text([comparison.to_json() for comparison in comparisons])
    if format == "csv":
        return csv_text([comparison.to_row() for comparison in comparisons])
    if format == "latex":
        return comparisons.to_latex()
    sections = [_section(comparison, format == "md") for comparison in comparisons]
    return "\n\n\n".join([comparisons.to_markdown(), *sections] if format == "md" else sections)


def _section(c: Comparison, as_markdown: bool) -> str:
    title = (
        f"{c.b} ({figure(c.measure, c.value_b)}) against {c.a} ({figure(c.measure, c.value_a)}): "
        f"{c.measure} on {c.dataset}, {query_count(c.queries)}"
    )
    if not c.comparable:
        title += " (only those answered: not comparable)"
    spans = {"clustered": c.difference, "bootstrap": c.bootstrap}
    columns = [
        Column("test", [_TESTS[test] for test in c.p], numeric=False),
        Column(
            "95% interval", [interval(c.measure, spans[t], "+") if t in spans else "" for t in c.p]
        ),
        Column("p", [p_value(p) for p in c.p.values()]),
        Column(f"p, {c.correction.title()}", [p_value(p) for p in c.p_adjusted.values()]),
    ]
    d = "unbounded" if c.cohens_d is None else f"{c.cohens_d:+.3f}"
    tallies = _tally(c.by_query, "queries")
    if c.by_corpus:
        tallies += f"; {_tally(c.by_corpus, 'corpora')}"
    notes = [
        f"Cohen's d {d}, Cliff's delta {c.cliffs_delta:+.3f}.",
        f"{c.b} {tallies}.",
        c.sentence,
    ]
    return section(title, columns[:1], columns[1:], notes, as_markdown)


def _tally(tally: Tally, things: str) -> str:
    total = tally.wins + tally.ties + tally.losses
    return f"wins {tally.wins:,} of {total:,} {things}, ties {tally.ties:,}, loses {tally.losses:,}"
