"""This module defines the commands `evaluator judge`, `answers` and `patches`."""

import sys
from pathlib import Path
from typing import Any

import click

from evaluator.options import format_option
from groundtruth.errors import InputError
from groundtruth.host.console import FAILED_CHECK, say
from submissions.with_model.models.options import model_options


@click.command()
@click.argument("runs", nargs=-1, metavar="[PATH|SYSTEM]... | VERDICTS...")
@click.option("--dataset", metavar="NAME|DIR", help="The search dataset to judge the runs on.")
@click.option(
    "--prose",
    metavar="DIR",
    multiple=True,
    help="Add a run that is judged by the text of its replies. May be repeated.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Queries; 100 by default.")
@model_options(required=False)
@click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Of each verdict, with the model's reasoning; 2048 by default.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="By default, one in verdicts/."
)
@click.option("--by", type=click.Choice(["query"]), help="List who won each query.")
@click.option(
    "--format", type=click.Choice(["table", "json", "md"]), default="table", help="How to print."
)
def judge(
    runs: tuple[str, ...], model: str | None, by: str | None, format: Any, **given: Any
) -> None:
    """Have a model judge search runs, or score its verdict files again.

    With --model and --dataset, it calibrates the model, judges, and writes a verdict file. Given
    only such files, it asks no model. It exits 1 if the judge is unfit.
    """
    from evaluator.with_model.judge.output import render_judgements
    from evaluator.with_model.judge.report import report_of
    from evaluator.with_model.judge.verdicts import read_verdicts

    if (
        model is None
        and runs
        and all(value in (None, ()) or value is False for value in given.values())
    ):
        files = [read_verdicts(Path(path)) for path in runs]
    elif model is not None and given["dataset"] and (runs or given["prose"]):
        from evaluator.with_model.judge.judging import judge_runs
        from submissions.with_model.models.client import Model

        provider = {key: given[key] for key in ("base_url", "budget", "dry_run", "temperature")}
        prose, dataset, limit = given["prose"], given["dataset"], given["limit"] or 100
        with Model(model, **provider) as asked:
            file = judge_runs(asked, runs, prose, dataset, limit, given["out"], given["max_tokens"])
        if file is None:
            return
        files = [file]
    else:
        raise InputError("Give runs with --model and --dataset, or else verdict files alone.")
    reports = [report_of(file) for file in files]
    print(render_judgements(reports, format, by_query=bool(by)))
    if any(report.faults for report in reports):
        say("The judge is unfit: do not quote these figures. The site does not show them.")
        sys.exit(FAILED_CHECK)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--dataset", metavar="DIR", help="The dataset, if it is not released.")
@click.option("--by", type=click.Choice(["corpus", "stratum"]), help="Score each group apart.")
@format_option
@click.option("--unconfined", is_flag=True, help="Run written code even if there is no sandbox.")
def answers(
    folder: Path, dataset: str | None, by: str | None, format: Any, unconfined: bool
) -> None:
    """Score a model's answers, and the change that each system's context makes.

    FOLDER is one that `submissions generate` wrote. No model is asked. The verdicts are kept in it.
    """
    from evaluator.with_model.answers.output import render_answers
    from evaluator.with_model.answers.scoring import score_answers

    print(render_answers(score_answers(folder, dataset, by, unconfined), format))


@click.group()
def patches() -> None:
    """Score agents' patches, import SWE-bench's own verdicts, and compare the arms."""


_verdicts_out = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for the verdicts. By default, the run's own, or runs/agent-swebench/NAME.",
)


@patches.command("score")
@click.argument("run")
@click.option("--instance", "only", metavar="ID", multiple=True, help="Only this. May be repeated.")
@click.option("--unconfined", is_flag=True, help="Run the tests even if there is no sandbox.")
@_verdicts_out
@format_option
def score_patches(
    run: str, only: tuple[str, ...], unconfined: bool, out: Path | None, format: Any
) -> None:
    """Run each patch's tests on its release, with no containers. Run it again to resume.

    RUN is a folder that `submissions agent` wrote, a file of SWE-bench predictions, gold or empty.
    """
    from evaluator.with_model.patches.local import score_locally
    from evaluator.with_model.patches.output import render_report
    from evaluator.with_model.patches.report import report_of

    print(render_report(report_of([score_locally(run, only, out, unconfined)]), format))


@patches.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--run", metavar="NAME", help="Which one, in a file of several published runs.")
@_verdicts_out
def import_verdicts(file: Path, run: str | None, out: Path | None) -> None:
    """Take verdicts from a report of the official harness, or from published runs.

    With an arm's own folder as --out, they are joined with its tokens and times.
    """
    from evaluator.with_model.patches.importing import import_run

    print(import_run(file, run, out))


@patches.command("report")
@click.argument(
    "runs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="A [B...]"
)
@format_option
def report_patches(runs: tuple[Path, ...], format: Any) -> None:
    """Compare scored arms, each with A. Name their folders, or their verdict files."""
    from evaluator.with_model.patches.output import render_report
    from evaluator.with_model.patches.report import report_of

    print(render_report(report_of(runs), format))
