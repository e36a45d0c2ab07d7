"""This module defines the commands `evaluator score` and `evaluator compare`."""

import sys
from typing import Any

import click

from evaluator.options import dataset_option, format_option, runs_argument, strip_prefix_option
from groundtruth.host.console import FAILED_CHECK, say

_qrels = click.option("--qrels", metavar="FILE", help="Score TREC runs against TREC or BEIR qrels.")
_measures = click.option(
    "-m",
    "--measure",
    "measures",
    metavar="NAME",
    multiple=True,
    help="Such as ndcg@10. May be repeated.",
)
_only_answered = click.option(
    "--only-answered", is_flag=True, help="Leave out missing queries. The result is not comparable."
)


@click.command()
@runs_argument
@dataset_option
@_qrels
@_measures
@click.option(
    "--by", type=click.Choice(["corpus", "stratum", "query"]), help="Score each group apart."
)
@format_option
@click.option("--rank", is_flag=True, help="Show where the runs would stand on the board.")
@_only_answered
@strip_prefix_option
def score(runs: tuple[str, ...], format: Any, **options: Any) -> None:
    """Score predictions, or print the boards.

    Name files, folders, bundled systems (NAME or NAME@VERSION), or - for standard input. With none,
    every bundled system is ranked.
    """
    from evaluator.scoring import scores as scoring
    from evaluator.scoring.score_output import render_scores

    scores = scoring.score(*runs, **options)
    print(render_scores(scores, format, options["by"], chosen=bool(options["measures"])))


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="A B [...]")
@dataset_option
@_qrels
@_measures
@click.option(
    "--correction",
    type=click.Choice(["holm", "bonferroni"]),
    default="holm",
    show_default=True,
    help="For making several comparisons.",
)
@click.option("--seed", default=0, show_default=True, help="Of the bootstrap.")
@click.option("--fail-on-regression", is_flag=True, help="Exit 1 if a run is really worse than A.")
@format_option
@_only_answered
@strip_prefix_option
def compare(runs: tuple[str, ...], format: Any, fail_on_regression: bool, **options: Any) -> None:
    """Say whether systems really differ.

    A is the baseline. Each run is compared with every earlier one.
    """
    from evaluator.scoring import comparison
    from evaluator.scoring.comparison_output import render_comparisons
    from groundtruth.host.escaping import printable

    comparisons = comparison.compare(*runs, **options)
    print(render_comparisons(comparisons, format))
    if fail_on_regression and comparisons.regressions:
        for drop in comparisons.regressions:
            say(printable(f"regression on {drop.dataset}. {drop.sentence}"))
        sys.exit(FAILED_CHECK)
