"""The `leaderboard` command."""

import gc
import sys
from pathlib import Path
from typing import Any

import click

from groundtruth.errors import needs_extra
from groundtruth.host.console import new_group, run_app, say

_PATH = click.Path(path_type=Path)
_INTERRUPTED = 130

app = new_group("Turn the stored predictions into a static site: boards, systems and the manual.")


@app.command()
@click.option("--out", type=_PATH, help="By default, build/site.")
def build(out: Path | None) -> None:
    """Score every bundled system and write the site. Prints the path of its first page."""
    from leaderboard.pages.building import build_site

    # The boards are millions of objects and no garbage, so collecting often only costs time.
    gc.set_threshold(500_000)
    print(build_site(out) / "index.html")


@app.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000)
def serve(port: int) -> None:
    """Build the site and show it on this machine, until Ctrl-C."""
    from leaderboard.pages.serving import serve_site

    serve_site(port)


@app.command("try")
@click.argument("path", type=_PATH, help="The top folder of your code. It is only read.")
@click.option(
    "--systems",
    metavar="A,B",
    help="Names or folders. By default, ripgrep and the open-source leaders of the public boards.",
)
@click.option("--tasks", metavar="A,B", help="Such as callers,impact. By default, all.")
@click.option("--dry-run", is_flag=True, help="Print the plan, and install and run nothing.")
@click.option(
    "--out", type=_PATH, help="By default, a folder of the cache. A later trial adds to it."
)
@click.option(
    "--include",
    multiple=True,
    metavar="PATTERN",
    help="Only these files, as in a .gitignore; repeatable.",
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Not these files; repeatable.")
@click.option(
    "--index-timeout",
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    help="For each system and corpus.",
)
@click.option("--cases", type=_PATH, help="Your logged cases, to ask as well.")
@click.option(
    "--run-build-scripts", is_flag=True, help="Let Rust's build scripts and macros be run."
)
def try_(systems: str | None, tasks: str | None, **options: Any) -> None:
    """Find which tool is best on your own code. Run it again to resume."""
    with needs_extra("build,site"):  # Name both missing extras at once, before any system runs.
        import material  # noqa: F401
        import tree_sitter  # noqa: F401

    from leaderboard.trial.pipeline import TrialOptions, run_trial

    try:
        if site := run_trial(TrialOptions(systems=_names(systems), tasks=_names(tasks), **options)):
            print(site / "index.html")
    except KeyboardInterrupt:
        say("Stopped. Run the same command to resume.")
        sys.exit(_INTERRUPTED)


def _names(listed: str | None) -> list[str]:
    return [name.strip() for name in (listed or "").split(",") if name.strip()]


def main() -> None:
    run_app(app)
