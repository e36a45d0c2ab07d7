"""The `groundtruth` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from groundtruth.errors import InputError
from groundtruth.host.console import FAILED_CHECK, new_app, run_app, say
from groundtruth.loading import datasets, load

app = new_app("Build, export, verify and publish the datasets of queries and gold.")


@app.command("list")
def list_() -> None:
    """List the released datasets and their corpora."""
    rows = [("dataset", "task", "queries", "corpora")]
    for dataset in datasets():
        manifest = dataset.manifest
        names = ", ".join(corpus.name for corpus in manifest.corpora)
        rows.append((dataset.id, manifest.task, str(manifest.query_count), names))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, task, count, names in rows:
        print(f"{name:{widths[0]}}  {task:{widths[1]}}  {count:>{widths[2]}}  {names}")


@app.command()
def corpus(name: Annotated[str, typer.Argument(help="Such as httpx.")]) -> None:
    """Fetch a pinned corpus, and print its folder."""
    from groundtruth.corpora.corpus import pinned_corpus

    print(pinned_corpus(name).folder)


@app.command()
def build(
    dataset: Annotated[
        str, typer.Argument(help="Such as symbol-python; with --repo, a task such as symbol.")
    ],
    repo: Annotated[Path | None, typer.Option(help="Build from this folder of code.")] = None,
    cases: Annotated[
        Path | None,
        typer.Option(help="For replay, your logged cases; for a public set, its upstream file."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Any but 0 draws other queries.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The dataset's folder; build/DATASET unless --repo.")
    ] = None,
) -> None:
    """Build a dataset, and print its folder."""
    from groundtruth.building.build import build_from_folder, build_pinned
    from groundtruth.building.first_use import build_imported
    from groundtruth.dataset.storage import check_replaceable, write_contents

    imported = {d.manifest.name: d for d in datasets() if d.manifest.imported}
    if dataset in imported and not (out or repo or seed):
        print(build_imported(imported[dataset], cases))
        return
    if out:
        check_replaceable(out)
    elif repo:
        raise InputError("--repo needs --out: give the folder to write the dataset in.")
    if repo:
        contents = build_from_folder(dataset, repo, seed, cases)
    else:
        contents = build_pinned(dataset, seed, cases)
    manifest = contents.manifest
    out = out or Path("build", manifest.name)
    write_contents(contents, out)
    say(f"Built {manifest.name}@{manifest.version}: {manifest.query_count} queries.")
    print(out)


@app.command()
def trace(name: Annotated[str, typer.Argument(help="Such as httpx.")]) -> None:
    """Run a pinned corpus's tests in a sandbox, store the calls made, and print the file."""
    from groundtruth.languages.python.suites import record_trace

    print(record_trace(name))


@app.command()
def validate(
    instance: Annotated[
        list[str] | None, typer.Argument(help="SWE-bench ids; by default, all not yet tried.")
    ] = None,
) -> None:
    """Try instances of agent-swebench on their releases, store the outcomes, and print the file."""
    from groundtruth.swebench.proving import prove_instances

    print(prove_instances(instance or []))


@app.command()
def prove(name: Annotated[str, typer.Argument(help="Such as flask.")]) -> None:
    """Choose a corpus's codegen tasks by running its tests, store them, and print the file."""
    from groundtruth.builders.with_model.proving import record_proofs

    print(record_proofs(name))


@app.command()
def export(
    dataset: Annotated[str, typer.Argument(help="A released dataset, or a dataset's folder.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    format: Annotated[
        Literal["parquet", "jsonl", "beir"], typer.Option(help="Of the tables.")
    ] = "parquet",
) -> None:
    """Write a dataset's manifest and tables into a folder, or its BEIR form."""
    from groundtruth.dataset.storage import read_contents, write_contents

    source = load(dataset)
    if out.resolve() == source.folder:
        raise InputError(f"{out}: is the dataset itself. Give --out another folder.")
    if format == "beir":
        from groundtruth.publishing.beir import write_beir

        write_beir(source, out)
    elif format == "parquet":
        from groundtruth.publishing.export import write_export

        write_export(source, out)
    else:
        write_contents(read_contents(source), out, format)
    print(out)


@app.command()
def verify(
    dataset: Annotated[
        list[str] | None, typer.Argument(help="Names or folders; by default, all released.")
    ] = None,
) -> None:
    """Rebuild datasets, and compare their digests."""
    from groundtruth.building.verify import differences

    failed = False
    for chosen in [load(name) for name in dataset] if dataset else datasets():
        problems = differences(chosen)
        failed = failed or bool(problems)
        for line in problems or ["ok"]:
            print(f"{chosen.id}: {line}")
    if failed:
        say("Build the dataset again, with the versions under `builder` in its dataset.json.")
        raise typer.Exit(FAILED_CHECK)


@app.command()
def publish(
    dataset: Annotated[
        list[str] | None, typer.Argument(help="By default, all that may be uploaded.")
    ] = None,
    to: Annotated[str | None, typer.Option(help="The organisation or user on the Hub.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check everything, and upload nothing.")
    ] = False,
) -> None:
    """Upload datasets to the Hugging Face Hub, each with a card and a tag for its version."""
    from groundtruth.publishing import hub

    for outcome in hub.publish(dataset or [], to, dry_run):
        print(outcome, flush=True)


def main() -> None:
    run_app(app)
