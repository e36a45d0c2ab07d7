"""The `submissions` command."""

import re
from pathlib import Path
from typing import Annotated

import typer

from groundtruth.errors import InputError
from groundtruth.host.console import new_app, run_app, say
from submissions.with_model.models.options import BaseUrl, Budget, DryRun, ModelName

app = new_app("Run code-intelligence systems over datasets, and keep their predictions.")


@app.command("list")
def list_systems() -> None:
    """Show the bundled systems: those with runs, and those that are only ready to run."""
    from submissions.registry.listing import describe_systems

    print(describe_systems())


@app.command()
def new(
    name: Annotated[Path, typer.Argument(help="The folder to make, named for the tool.")],
) -> None:
    """Write a commented system folder that runs as it is."""
    from submissions.registry.scaffold import write_scaffold

    write_scaffold(name)
    print(name)
    say(f"Try it with: submissions run {name} symbol-python-dev")


@app.command()
def run(
    system: Annotated[str, typer.Argument(help="A bundled system's name, or a system's folder.")],
    datasets: Annotated[
        list[str] | None, typer.Argument(help="Names or folders. By default, all that it offers.")
    ] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="Only this corpus; repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only N queries a dataset.")] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Only part I of N.")] = None,
    repeat: Annotated[int, typer.Option(min=1, help="Ask each query N times.")] = 1,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting or key of system.toml."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="By default, runs/SYSTEM.")] = None,
) -> None:
    """Install a system, index each corpus and ask the queries. Run it again to resume."""
    import groundtruth
    from submissions.formats.record import Selection
    from submissions.registry.folder import open_system
    from submissions.runner.loop import run_system
    from submissions.runner.plan import default_datasets

    folder = open_system(system, changes or [])
    named = [groundtruth.load(dataset) for dataset in datasets or []]
    for name in (dataset.manifest.name for dataset in named if dataset.task.needs_model):
        raise InputError(
            f"{name}: is answered by a model. Use: submissions generate {name} --system {system} "
            "--model NAME"
        )
    chosen = named or default_datasets(folder.entry)
    selection = Selection(corpora=corpus, limit=limit, shard=_shard(shard), repeat=repeat)
    out = out or Path("runs", folder.name)
    try:
        statuses = run_system(folder, chosen, selection, out)
    except KeyboardInterrupt:
        say("Stopped. Run the same command to resume.")
        raise typer.Exit(130) from None
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say(f"Wrote {counts}." if counts else f"Nothing was left to ask. To start over, delete {out}.")
    own = "".join(f" --dataset {d.folder}" for d in chosen if d not in groundtruth.datasets())
    say(f"Score it with: evaluator score {out}{own}")
    print(out)


@app.command()
def generate(
    dataset: Annotated[str, typer.Argument(help="grounding-python, codegen-python or a twin.")],
    model: ModelName,
    system: Annotated[
        list[str] | None, typer.Option(help="Whose context to try: a name or folder; repeatable.")
    ] = None,
    base_url: BaseUrl = None,
    budget: Budget = None,
    dry_run: DryRun = False,
    own_queries: Annotated[
        bool, typer.Option("--own-queries", help="Search with the model's words, not the task's.")
    ] = False,
    context_tokens: Annotated[int, typer.Option(min=1, help="Cut each context here.")] = 4000,
    max_tokens: Annotated[int, typer.Option(min=1, help="Of each reply.")] = 1024,
    corpus: Annotated[list[str] | None, typer.Option(help="Only this corpus; repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only N queries.")] = None,
    out: Annotated[Path | None, typer.Option(help="By default, runs/DATASET/MODEL.")] = None,
) -> None:
    """Have a model answer with no context, and with each system's. Run it again to resume."""
    import groundtruth
    from submissions.formats.record import Selection
    from submissions.registry.folder import open_system
    from submissions.with_model.generation import generating
    from submissions.with_model.models.client import Model

    chosen = groundtruth.load(dataset)
    settings = generating.settings_of(chosen, model, max_tokens, context_tokens, own_queries)
    systems = [open_system(name) for name in dict.fromkeys(system or [])]
    out = out or Path("runs", chosen.manifest.name, re.sub(r"[^\w.-]+", "-", model).strip(".-"))
    with Model(model, base_url, budget, dry_run) as asked:
        selection = Selection(corpora=corpus, limit=limit)
        generating.generate(chosen, systems, asked, settings, selection, out)
    if not dry_run:
        own = "" if chosen in groundtruth.datasets() else f" --dataset {chosen.folder}"
        say(f"Score it with: evaluator answers {out}{own}")
        print(out)


@app.command()
def agent(
    system: Annotated[str, typer.Argument(help="A system's name or folder, or control for none.")],
    model: ModelName,
    memory: Annotated[
        bool, typer.Option("--memory", help="Use its remember and recall, in place of its tools.")
    ] = False,
    steps: Annotated[int, typer.Option(min=1, help="The most model calls for one task.")] = 50,
    instance: Annotated[list[str] | None, typer.Option(help="Only this one; repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first N instances.")] = None,
    base_url: BaseUrl = None,
    budget: Budget = None,
    dry_run: DryRun = False,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting or key of system.toml."),
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run its commands even if there is no sandbox.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="By default, runs/agent-swebench/ARM.")] = None,
) -> None:
    """Have an agent fix the issues of agent-swebench, as one arm. Run it again to resume."""
    from groundtruth.swebench.instances import valid_instances
    from submissions.registry.folder import open_system
    from submissions.with_model.agent.arms import CONTROL, run_arm
    from submissions.with_model.models.client import Model

    if system == CONTROL and changes:
        raise InputError("--set: the control has no system.toml to change. Leave it out.")
    folder = None if system == CONTROL else open_system(system, changes or [])
    chosen = valid_instances(instance or [])[:limit]
    with Model(model, base_url, budget, dry_run) as asked:
        out = run_arm(
            folder, chosen, asked, memory=memory, steps=steps, out=out, allow_unconfined=unconfined
        )
    if out:
        say(f"Score it with: evaluator patches score {out}")
        print(out)


@app.command()
def store(
    system: Annotated[str, typer.Argument(help="A bundled system's name, or a system's folder.")],
    run: Annotated[Path | None, typer.Argument(help="By default, runs/SYSTEM.")] = None,
) -> None:
    """Copy a finished run into its system's folder, compressed and without traces, to commit."""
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
