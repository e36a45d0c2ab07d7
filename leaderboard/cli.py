"""The `leaderboard` command."""

from pathlib import Path
from typing import Annotated

import typer

from groundtruth.errors import needs_extra
from groundtruth.host.console import new_app, run_app, say

app = new_app("Turn the stored predictions into a static site: boards, systems and the manual.")


@app.command()
def build(
    out: Annotated[Path | None, typer.Option(help="By default, build/site.")] = None,
) -> None:
    """Score every bundled system and write the site. Prints the path of its first page."""
    from leaderboard.pages.building import build_site

    print(build_site(out) / "index.html")


@app.command()
def serve(port: Annotated[int, typer.Option(min=0, max=65535)] = 8000) -> None:
    """Build the site and show it on this machine, until Ctrl-C."""
    from leaderboard.pages.serving import serve_site

    serve_site(port)


@app.command("try")
def try_(
    path: Annotated[Path, typer.Argument(help="The top folder of your code. It is only read.")],
    systems: Annotated[
        str, typer.Option(metavar="A,B", help="Names or folders. By default, the quick ones.")
    ] = "",
    out: Annotated[Path | None, typer.Option(help="By default, a folder of the cache.")] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Only these files, as in a .gitignore; repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Not these files; repeatable.")
    ] = None,
    index_timeout: Annotated[
        int | None,
        typer.Option(min=1, max=86_400, metavar="SECONDS", help="For each system and corpus."),
    ] = None,
    cases: Annotated[Path | None, typer.Option(help="Your logged cases, to ask as well.")] = None,
    run_build_scripts: Annotated[
        bool,
        typer.Option("--run-build-scripts", help="Let Rust's build scripts and macros be run."),
    ] = False,
) -> None:
    """Find which tool is best on your own code. Run it again to resume."""
    with needs_extra("build,site"):  # Both at once, and before any system has run.
        import material  # noqa: F401
        import tree_sitter  # noqa: F401

    from leaderboard.trial.course import TrialOptions, run_trial

    names = [name.strip() for name in systems.split(",") if name.strip()]
    wishes = TrialOptions(
        path, names, out, include or [], exclude or [], index_timeout, cases, run_build_scripts
    )
    try:
        print(run_trial(wishes) / "index.html")
    except KeyboardInterrupt:
        say("Stopped. Run the same command to resume.")
        raise typer.Exit(130) from None


def main() -> None:
    run_app(app)
