"""A trial builds its datasets, unless an earlier trial built them from the same code."""

import gc
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import groundtruth
from groundtruth.building.build import NothingToAsk, build_from_folder, tasks_of, write_contents
from groundtruth.corpora.access import Corpus
from groundtruth.errors import InputError
from groundtruth.host.console import say
from groundtruth.host.escaping import printable
from groundtruth.host.writing import write_whole
from groundtruth.languages.parsed import forget_parsed
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS
from leaderboard.boards.trial_results import Skip, with_language
from leaderboard.trial.folder import TrialFolder


def tasks_for(language: str) -> list[str]:
    return [task for task in tasks_of(language) if not TASKS[task].takes_cases]


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Collect garbage after the build. It would take a quarter of a build, or slow a system."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        forget_parsed()
        gc.collect()


@_rare_garbage_collection()
def build_datasets(
    folder: TrialFolder, corpora: Sequence[Corpus]
) -> tuple[list[Dataset], list[Skip]]:
    """Build every dataset that each corpus allows. One that fails does not stop the others."""
    datasets, skips = [], []
    languages = [corpus.language for corpus in corpora]
    for corpus in corpora:
        for task in tasks_for(corpus.language):
            what = with_language(task, corpus.language, languages)
            try:
                datasets.append(build_dataset(folder, task, corpus))
            except Exception as error:
                skips.append(Skip(what, reason := _why_skipped(error, folder)))
                say(f"Skipped {what}: {printable(reason)}")
    return datasets, skips


def build_dataset(
    folder: TrialFolder, task: str, corpus: Corpus, cases: Path | None = None
) -> Dataset:
    inputs = [version("plumbrank"), corpus.name, corpus.digest, corpus.may_run]
    build_record = folder.datasets / f".{task}-{corpus.language}.json"
    with suppress(OSError, ValueError, InputError):
        earlier, name, digest = json.loads(build_record.read_bytes())
        dataset = groundtruth.load(folder.datasets / name)
        if (earlier, digest) == (inputs, dataset.manifest.queries_digest) and not cases:
            say(f"Kept {name}, as the code has not changed.")
            return dataset
    contents = build_from_folder(task, folder.code, 0, cases, corpus.language, corpus.may_run)
    manifest = contents.manifest
    write_contents(contents, folder.datasets / manifest.name)
    write_whole(build_record, json.dumps([inputs, manifest.name, manifest.queries_digest]))
    say(f"Built {manifest.name}: {manifest.query_count:,} queries.")
    return groundtruth.load(folder.datasets / manifest.name)


def _why_skipped(error: Exception, folder: TrialFolder) -> str:
    if isinstance(error, NothingToAsk):
        return "the code has too few definitions of the kind that is asked about."
    if isinstance(error, OSError):
        raise error
    if not isinstance(error, InputError):
        return f"a fault in plumbrank ({error!r}). `groundtruth build TASK --repo` shows where."
    # The builders' messages name the trial's copy of the code, which the user does not know.
    message = " ".join(error.problems).removeprefix(f"{folder.code}: ")
    return message.replace(str(folder.code), str(folder.source))
