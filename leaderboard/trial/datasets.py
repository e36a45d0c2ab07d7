"""Building a trial's datasets, or finding that an earlier trial built them from the same code."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import groundtruth
from groundtruth.building.build import NothingToAsk, build_from_folder
from groundtruth.building.recipes import ON_ANY_CODE, tasks_of
from groundtruth.corpora.corpus import Corpus
from groundtruth.dataset.dataset import Dataset
from groundtruth.dataset.storage import write_contents
from groundtruth.errors import InputError
from groundtruth.host.console import say
from groundtruth.host.escaping import printable
from groundtruth.languages.parsed import forget_parsed
from leaderboard.boards.account import Skip, about
from leaderboard.trial.folder import TrialFolder


def tasks_for(language: str) -> list[str]:
    return [task for task in tasks_of(language) if not ON_ANY_CODE[task].takes_cases]


@contextmanager
def _large_heap() -> Iterator[None]:
    """Python's search for cycles took a quarter of a build, and must not add to a system's time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        forget_parsed()
        gc.collect()


@_large_heap()
def build_all(folder: TrialFolder, corpora: Sequence[Corpus]) -> tuple[list[Dataset], list[Skip]]:
    """Every dataset that each corpus allows. One that cannot be built does not stop the others."""
    datasets, skips = [], []
    languages = [corpus.language for corpus in corpora]
    for corpus in corpora:
        for task in tasks_for(corpus.language):
            what = about(task, corpus.language, languages)
            try:
                datasets.append(build(folder, task, corpus))
            except Exception as error:
                skips.append(Skip(what, reason := _reason(error, folder)))
                say(f"Skipped {what}: {printable(reason)}")
    return datasets, skips


def build(folder: TrialFolder, task: str, corpus: Corpus, cases: Path | None = None) -> Dataset:
    inputs = [version("plumbrank"), corpus.name, corpus.digest, corpus.may_run]
    receipt = folder.datasets / f".{task}-{corpus.language}.json"
    with suppress(OSError, ValueError, InputError):
        earlier, name, digest = json.loads(receipt.read_bytes())
        dataset = groundtruth.load(folder.datasets / name)
        if (earlier, digest) == (inputs, dataset.manifest.queries_digest) and not cases:
            say(f"Kept {name}, as the code has not changed.")
            return dataset
    contents = build_from_folder(task, folder.code, 0, cases, corpus.language, corpus.may_run)
    manifest = contents.manifest
    write_contents(contents, folder.datasets / manifest.name)
    receipt.write_text(json.dumps([inputs, manifest.name, manifest.queries_digest]))
    say(f"Built {manifest.name}: {manifest.query_count:,} queries.")
    return groundtruth.load(folder.datasets / manifest.name)


def _reason(error: Exception, folder: TrialFolder) -> str:
    if isinstance(error, NothingToAsk):
        return "the code has too few definitions of the kind that is asked about."
    if isinstance(error, OSError):
        raise error
    if not isinstance(error, InputError):
        return f"a fault in plumbrank ({error!r}). `groundtruth build TASK --repo` shows where."
    # The builders speak of the copy, which the user has never heard of.
    said = " ".join(error.problems).removeprefix(f"{folder.code}: ")
    return said.replace(str(folder.code), str(folder.source))
