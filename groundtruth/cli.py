"""This module is the `groundtruth` command."""

import re
import sys
from pathlib import Path
from typing import Literal

import click

from groundtruth.errors import InputError
from groundtruth.host.console import FAILED_CHECK, new_group, run_app, say
from groundtruth.host.printing import plain_table
from groundtruth.loading import datasets, load

app = new_group("Build, export, verify and publish the datasets of queries and gold.")

_PATH = click.Path(path_type=Path)


@app.command("list")
def list_() -> None:
    """List the released datasets and their corpora."""
    rows = [
        (d.id, d.task.name, d.manifest.query_count, ", ".join(c.name for c in d.manifest.corpora))
        for d in datasets()
    ]
    print(plain_table(["dataset", "task", "queries", "corpora"], rows, numeric=["queries"]))


@app.command()
@click.argument("name")
def corpus(name: str) -> None:
    """Fetch a pinned corpus, such as httpx, and print its folder."""
    from groundtruth.corpora.pins import pinned_corpus

    print(pinned_corpus(name).folder)


@app.command()
@click.argument("dataset")
@click.option("--repo", type=_PATH, help="Build from this folder of code.")
@click.option(
    "--cases",
    type=_PATH,
    help="For replay, your logged cases; for a public set, its upstream file.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Any but 0 draws other queries.")
@click.option("--out", type=_PATH, help="The dataset's folder; build/DATASET unless --repo.")
def build(dataset: str, repo: Path | None, cases: Path | None, seed: int, out: Path | None) -> None:
    """Build a dataset, and print its folder.

    DATASET is a name such as symbol-python or symbol-python@1. With --repo it is a task, such as
    symbol.
    """
    from groundtruth.building.build import build_from_folder, build_pinned
    from groundtruth.building.first_use import build_imported
    from groundtruth.dataset.clone import refuse_unread_edits
    from groundtruth.dataset.storage import check_replaceable, write_contents

    versions = [d for d in datasets() if dataset in (d.manifest.name, d.major_id)]
    if versions and versions[-1].manifest.imported and not (out or repo or seed):
        print(build_imported(versions[-1], cases))
        return
    if out:
        check_replaceable(out)
    elif repo:
        raise InputError("--repo needs --out: give the folder to write the dataset in.")
    if repo:
        contents = build_from_folder(dataset, repo, seed, cases)
    else:
        refuse_unread_edits()
        contents = build_pinned(dataset, seed, cases)
    manifest = contents.manifest
    out = out or Path("build", manifest.name)
    if re.fullmatch(rf"{re.escape(manifest.name)}@\d+\.\d+", out.name) and out.name != manifest.id:
        raise InputError(
            f"{out}: is named for another version than the one built, which is {manifest.id}. "
            "Only a new entry in groundtruth/errata.toml makes the next MINOR version. "
            "Add one, or give --out another name."
        )
    write_contents(contents, out)
    say(f"Built {manifest.id}: {manifest.query_count} queries.")
    print(out)


@app.command()
@click.argument("name")
def trace(name: str) -> None:
    """Run a pinned corpus's tests in a sandbox, store the calls made, and print the file."""
    from groundtruth.corpora.pins import pinned_corpus
    from groundtruth.languages.python.suites import store_trace, suite_of

    suite = suite_of(name)
    print(store_trace(pinned_corpus(name), suite))


@app.command()
@click.argument("instance", nargs=-1)
def validate(instance: tuple[str, ...]) -> None:
    """Try instances of agent-swebench on their releases, store the outcomes, and print the file.

    Each INSTANCE is a SWE-bench id. By default, all that are not yet tried are taken.
    """
    from groundtruth.swebench.proving import prove_instances

    print(prove_instances(list(instance)))


@app.command()
@click.argument("name")
def prove(name: str) -> None:
    """Choose a corpus's codegen tasks by running its tests, store them, and print the file."""
    from groundtruth.builders.with_model.proving import record_proofs

    print(record_proofs(name))


@app.command()
@click.argument("dataset")
@click.option("--out", type=_PATH, required=True, help="The folder to write.")
@click.option(
    "--format",
    type=click.Choice(["parquet", "jsonl", "beir"]),
    default="parquet",
    help="The format of the tables.",
)
def export(dataset: str, out: Path, format: Literal["parquet", "jsonl", "beir"]) -> None:
    """Write a dataset's manifest and tables into a folder, or its BEIR form.

    DATASET is a released dataset, or a dataset's folder.
    """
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
@click.argument("dataset", nargs=-1)
def verify(dataset: tuple[str, ...]) -> None:
    """Check datasets against their digests, and rebuild those that are current.

    Each DATASET is a name or a folder. By default, all that are released are checked.
    """
    from groundtruth.building.verify import differences

    failed = False
    for chosen in [load(name) for name in dataset] or datasets():
        problems = differences(chosen)
        failed = failed or bool(problems)
        for line in problems or ["ok"]:
            print(f"{chosen.id}: {line}")
    if failed:
        say("Build the dataset again, with the versions under `builder` in its dataset.json.")
        sys.exit(FAILED_CHECK)


@app.command()
@click.argument("dataset", nargs=-1)
@click.option("--to", help="The organisation or user on the Hub.")
@click.option("--dry-run", is_flag=True, help="Check everything, and upload nothing.")
def publish(dataset: tuple[str, ...], to: str | None, dry_run: bool) -> None:
    """Upload datasets to the Hugging Face Hub, each with a card and a tag for its version.

    With no DATASET, all that may be uploaded are.
    """
    from groundtruth.publishing import hub

    for outcome in hub.publish([load(name) for name in dataset], to, dry_run):
        print(outcome, flush=True)


def main() -> None:
    run_app(app)
