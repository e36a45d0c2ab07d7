"""The `submissions` command parses its arguments here, calls the package and prints."""

import re
from pathlib import Path
from typing import Any

import click

from groundtruth.errors import InputError
from groundtruth.host.console import new_group, run_app, say
from submissions.with_model.models.options import model_options

app = new_group("Run code-intelligence systems over datasets, and keep their predictions.")

_COUNT = click.IntRange(min=1)
_PATH = click.Path(path_type=Path)
_system_argument = click.argument("system", help="A bundled system's name, or a system's folder.")
_corpus_option = click.option("--corpus", multiple=True, help="Only this corpus; repeatable.")
_set_option = click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a setting or key of system.toml.",
)


@app.command("list")
def list_systems() -> None:
    """Show the bundled systems: those with runs, and those that are only ready to run."""
    from submissions.registry.listing import describe_systems

    print(describe_systems())


@app.command()
@click.argument("name", type=_PATH, help="The folder to make, named for the tool.")
def new(name: Path) -> None:
    """Write a commented system folder that runs as it is."""
    from submissions.registry.scaffold import write_scaffold

    write_scaffold(name)
    print(name)
    say(f"Try it with: submissions run {name} symbol-python-dev")


@app.command()
@_system_argument
@click.argument("datasets", nargs=-1, help="Names or folders. By default, all that it offers.")
@_corpus_option
@click.option("--limit", type=_COUNT, help="Only N queries a dataset.")
@click.option("--shard", metavar="I/N", help="Only part I of N.")
@click.option("--repeat", type=_COUNT, default=1, help="Ask each query N times.")
@_set_option
@click.option("--fresh", is_flag=True, help="Ask everything again, and reuse no earlier answer.")
@click.option("--carry-over", is_flag=True, help="Reuse stored answers to the previous version.")
@click.option("--out", type=_PATH, help="By default, runs/SYSTEM.")
def run(
    system: str,
    datasets: tuple[str, ...],
    corpus: tuple[str, ...],
    limit: int | None,
    shard: str | None,
    repeat: int,
    changes: tuple[str, ...],
    fresh: bool,
    carry_over: bool,
    out: Path | None,
) -> None:
    """Install a system, index each corpus and ask the queries. Run it again to resume."""
    import groundtruth
    from submissions.formats.record import Selection
    from submissions.registry.folder import open_system
    from submissions.runner.loop import run_system
    from submissions.runner.plan import default_datasets

    if carry_over and (fresh or repeat > 1):
        raise InputError("--carry-over reuses answers, so leave out --fresh and --repeat.")
    folder = open_system(system, changes)
    named = [groundtruth.load(dataset) for dataset in datasets]
    for name in (dataset.manifest.name for dataset in named if dataset.task.needs_model):
        raise InputError(
            f"{name}: is answered by a model. Use: submissions generate {name} --system {system} "
            "--model NAME"
        )
    chosen = named or default_datasets(folder.config)
    selection = Selection(
        corpora=list(corpus) or None, limit=limit, shard=_shard(shard), repeat=repeat
    )
    out = out or Path("runs", folder.name)
    try:
        summary = run_system(folder, chosen, selection, out, fresh=fresh, carry=carry_over)
    except KeyboardInterrupt:
        say(f"Stopped. Run the same command{', without --fresh,' * fresh} to resume.")
        raise SystemExit(130) from None
    counts = ", ".join(f"{count} {status}" for status, count in summary.written.most_common())
    say(f"Wrote {counts}." if counts else "Nothing was left to ask.")
    if summary.reread:
        say(f"Of those, {summary.reread:,} were read from stored replies, and keep their times.")
    if summary.kept:
        say(f"Kept {summary.kept:,} earlier answers, which were not asked again.")
    if summary.carried:
        say(f"Carried over {summary.carried:,} stored answers, which keep their times.")
    if summary.reread or summary.kept:
        say("If the tool has changed since, add --fresh to ask everything again.")
    own = "".join(f" --dataset {d.folder}" for d in chosen if d not in groundtruth.datasets())
    say(f"Score it with: evaluator score {out}{own}")
    print(out)


@app.command()
@_system_argument
@click.option("--query", metavar="ID", help="Ask this query, and show the calls, hits and verdict.")
@click.option("--dataset", metavar="DIR", help="The query's dataset, if it is not released.")
@_set_option
@click.option(
    "--format", type=click.Choice(["table", "json"]), default="table", help="For --query."
)
def ask(
    system: str, query: str | None, dataset: str | None, changes: tuple[str, ...], format: str
) -> None:
    """List a server's tools with their arguments, or ask it one query."""
    from submissions.registry.folder import open_system
    from submissions.runner.asking import ask_query, list_tools

    folder = open_system(system, changes)
    if query is not None:
        raise SystemExit(ask_query(folder, query, dataset, format))
    print("\n".join(list_tools(folder, dataset)) or "The server lists no tools.")


@app.command()
@click.argument("dataset", help="grounding-python, codegen-python or a twin.")
@model_options()
@click.option("--system", multiple=True, help="Whose context to try: a name or folder; repeatable.")
@click.option("--own-queries", is_flag=True, help="Search with the model's words, not the task's.")
@click.option("--context-tokens", type=_COUNT, default=4000, help="Cut each context here.")
@click.option("--max-tokens", type=_COUNT, default=1024, help="Of each reply.")
@_corpus_option
@click.option("--limit", type=_COUNT, help="Only N queries.")
@click.option("--out", type=_PATH, help="By default, runs/DATASET/MODEL.")
def generate(
    dataset: str,
    model: str,
    system: tuple[str, ...],
    own_queries: bool,
    context_tokens: int,
    max_tokens: int,
    corpus: tuple[str, ...],
    limit: int | None,
    out: Path | None,
    **provider: Any,
) -> None:
    """Have a model answer with no context, and with each system's. Run it again to resume."""
    import groundtruth
    from submissions.formats.record import Selection
    from submissions.registry.folder import open_system
    from submissions.with_model.generation import generating
    from submissions.with_model.models.client import Model

    chosen = groundtruth.load(dataset)
    asked = Model(model, **provider)
    settings = generating.settings_of(
        chosen, model, max_tokens, context_tokens, own_queries, asked.temperature
    )
    systems = [open_system(name) for name in dict.fromkeys(system)]
    out = out or Path("runs", chosen.manifest.name, re.sub(r"[^\w.-]+", "-", model).strip(".-"))
    with asked:
        selection = Selection(corpora=list(corpus) or None, limit=limit)
        generating.generate(chosen, systems, asked, settings, selection, out)
    if not asked.dry_run:
        own = "" if chosen in groundtruth.datasets() else f" --dataset {chosen.folder}"
        say(f"Score it with: evaluator answers {out}{own}")
        print(out)


@app.command()
@click.argument("system", help="A system's name or folder, or control for none.")
@model_options()
@click.option("--memory", is_flag=True, help="Use its remember and recall, in place of its tools.")
@click.option("--steps", type=_COUNT, default=50, help="The most model calls for one task.")
@click.option("--instance", multiple=True, help="Only this one; repeatable.")
@click.option("--limit", type=_COUNT, help="Only the first N instances.")
@_set_option
@click.option("--unconfined", is_flag=True, help="Run its commands even if there is no sandbox.")
@click.option("--out", type=_PATH, help="By default, runs/agent-swebench/ARM.")
def agent(
    system: str,
    model: str,
    memory: bool,
    steps: int,
    instance: tuple[str, ...],
    limit: int | None,
    changes: tuple[str, ...],
    unconfined: bool,
    out: Path | None,
    **provider: Any,
) -> None:
    """Have an agent fix the issues of agent-swebench, as one arm. Run it again to resume."""
    from groundtruth.swebench.instances import valid_instances
    from submissions.registry.folder import open_system
    from submissions.with_model.agent.arms import CONTROL, run_arm
    from submissions.with_model.models.client import Model

    if system == CONTROL and changes:
        raise InputError("--set: the control has no system.toml to change. Leave it out.")
    folder = None if system == CONTROL else open_system(system, changes)
    chosen = valid_instances(instance)[:limit]
    with Model(model, **provider) as asked:
        out = run_arm(
            folder, chosen, asked, memory=memory, steps=steps, out=out, allow_unconfined=unconfined
        )
    if out:
        say(f"Score it with: evaluator patches score {out}")
        print(out)


@app.command()
@_system_argument
@click.argument("run", type=_PATH, required=False, help="By default, runs/SYSTEM.")
def store(system: str, run: Path | None) -> None:
    """Copy a finished run into its system's folder, compressed and without its reply logs."""
    from submissions.registry.folder import open_system
    from submissions.registry.store import store_run

    folder = open_system(system)
    for file in store_run(folder, run or Path("runs", folder.name)):
        print(file)


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard {text}: is not a part of a whole. Write I/N, from 1/4 to 4/4.")
    return int(match[1]), int(match[2])


def main() -> None:
    run_app(app)
