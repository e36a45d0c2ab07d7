"""This module defines the command `evaluator explain`."""

from typing import Any

import click

from evaluator.options import dataset_option, format_option, runs_argument, strip_prefix_option
from groundtruth.errors import InputError, suggest


@click.command()
@runs_argument
@click.option("--query", metavar="ID", help="Show this query, its gold and its hits.")
@click.option("--class", "cause", metavar="NAME", help="List the queries of one class.")
@dataset_option
@format_option
@strip_prefix_option
def explain(
    runs: tuple[str, ...],
    query: str | None,
    cause: str | None,
    dataset: tuple[str, ...],
    format: Any,
    strip_prefix: tuple[str, ...],
) -> None:
    """Put each failed query into one class.

    With no run named, it does so for every bundled system.
    """
    from evaluator.explain.causes import CAUSES
    from evaluator.explain.output import render_details, render_failures
    from evaluator.explain.runs import failures, query_details

    if cause is not None and cause not in CAUSES:
        raise InputError(f"{cause}: no such class. {suggest(cause, CAUSES)}")
    if query is not None:
        print(render_details(query_details(runs, query, dataset, strip_prefix), format))
    else:
        print(render_failures(failures(runs, dataset, strip_prefix), format, cause))
