"""This module defines the commands `evaluator check`, `review` and `verify`."""

import sys
from pathlib import Path

import click

from groundtruth.host.console import FAILED_CHECK, say


@click.command()
@click.argument("folders", nargs=-1, metavar="[DIR]...")
def check(folders: tuple[str, ...]) -> None:
    """List every problem of a submission, and warn of what is suspicious.

    Name systems' folders or bundled systems; with none, all of those. Nothing in a folder is run.
    A problem exits 1, and a warning does not.
    """
    from evaluator.vetting.check import checking
    from evaluator.vetting.output import render_checks

    reports = checking.check(checking.folders_at(folders))
    for name in sorted({name for report in reports for name in report.unread}):
        say(f"Runs of {name} were not read. Build it first: groundtruth build {name}")
    print(render_checks(reports))
    if any(report.problems for report in reports):
        sys.exit(FAILED_CHECK)


@click.command()
@click.argument("checkout", type=click.Path(path_type=Path))
def review(checkout: Path) -> None:
    """Check a pull request, and print how it changes the boards, in Markdown.

    CHECKOUT is a clone with the pull request merged. Its submissions are read as data, and compared
    with those of the plumbrank that is running. A refusal exits 1.
    """
    from evaluator.vetting import review as reviewing
    from evaluator.vetting.output import render_review

    found = reviewing.review(checkout)
    print(render_review(found))
    if not found.passes:
        say("The submission is refused. The summary lists its problems.")
        sys.exit(FAILED_CHECK)


@click.command()
@click.argument("system")
@click.argument("datasets", nargs=-1, metavar="[DATASET]...")
@click.option(
    "--seed",
    type=click.IntRange(min=1),
    metavar="N",
    help="Build fresh queries with this seed, and report the drop on them.",
)
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Queries a dataset. By default 200; with --seed, all that are fresh.",
)
@click.option(
    "--corpus",
    metavar="NAME",
    multiple=True,
    help="Only this corpus, and those derived from it. May be repeated.",
)
def verify(
    system: str,
    datasets: tuple[str, ...],
    seed: int | None,
    sample: int | None,
    corpus: tuple[str, ...],
) -> None:
    """Run a system again, and compare its answers with those that it stored.

    SYSTEM is a bundled system or a system's folder. This installs it and runs its code, so read
    that first. It exits 1 if the run is not reproduced, or if the drop is real.
    """
    from evaluator.vetting.verify.fresh import drops
    from evaluator.vetting.verify.output import render_drops, render_reproductions
    from evaluator.vetting.verify.sample import USUAL_SAMPLE, reproduce
    from submissions.registry.folder import open_system

    folder = open_system(system)
    name = f"{folder.name}@{folder.config.version}"
    if seed:
        found = drops(folder, datasets, corpus, sample, seed)
        print(render_drops(name, found, seed))
        failed = any(drop.real for drop in found)
    else:
        reruns = reproduce(folder, datasets, corpus, sample)
        whole = not corpus and (sample or USUAL_SAMPLE) >= USUAL_SAMPLE
        print(render_reproductions(name, reruns, whole))
        failed = any(rerun.faults for rerun in reruns)
    if failed:
        sys.exit(FAILED_CHECK)
