"""A trial builds its datasets, unless an earlier trial built them from the same code."""

import gc
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import groundtruth
from groundtruth.building.build import NothingToAsk, build_from_folder, tasks_of, write_contents
from groundtruth.corpora.access import Corpus
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import query_count, say
from groundtruth.host.escaping import printable
from groundtruth.host.writing import write_whole
from groundtruth.languages import LANGUAGES
from groundtruth.languages.parsed import forget_parsed
from groundtruth.loading import MANIFEST, Dataset
from groundtruth.tasks import TASKS
from leaderboard.boards.trial_results import Skip, with_language
from leaderboard.trial.folder import TrialFolder
from leaderboard.trial.public import Question

FIRST_TASKS = ("symbol", "definition", "callers")
"""These are asked and reported before the rest."""


def stages_of(languages: Sequence[str], tasks: Sequence[str]) -> list[list[Question]]:
    """List the questions of the first report and then the rest, of all the tasks or of these.

    The user's own cases are always asked, and come first.
    """
    offered = [
        Question(task, language)
        for language in languages
        for task in (tasks_of(language) if language in LANGUAGES else ["replay"])
        if TASKS[task].takes_cases == (language not in LANGUAGES)
    ]
    known = [*dict.fromkeys(question.task for question in offered)]
    for task in tasks:
        if task in TASKS and TASKS[task].takes_cases and task not in known:
            raise InputError(f"--tasks {task}: asks your own questions. Give them with --cases.")
        if task not in known:
            raise InputError(f"--tasks {task}: is no task for this code. {suggest(task, known)}")
    asked = [q for q in offered if q.task in (tasks or known) or TASKS[q.task].takes_cases]
    first = [q for q in asked if q.task in FIRST_TASKS or TASKS[q.task].takes_cases]
    return [stage for stage in (first, [q for q in asked if q not in first]) if stage]


@contextmanager
def keeping_parsed() -> Iterator[None]:
    """Let each stage's builds reuse the code as the last one parsed it, and free it at the end."""
    try:
        yield
    finally:
        gc.unfreeze()
        forget_parsed()


@contextmanager
def _rare_garbage_collection(is_last: bool) -> Iterator[None]:
    """Collecting would take a quarter of a build, and what is kept would slow a system's run."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
    if is_last:
        gc.unfreeze()
        forget_parsed()
        gc.collect()
    else:
        gc.freeze()


def build_datasets(
    folder: TrialFolder, corpora: Sequence[Corpus], questions: Sequence[Question], is_last: bool
) -> tuple[list[Dataset], list[Skip]]:
    """Build a dataset for each question. One that fails does not stop the others."""
    datasets, skips = [], []
    by_language = {corpus.language: corpus for corpus in corpora}
    parsed = [language for language in by_language if language in LANGUAGES]
    with _rare_garbage_collection(is_last):
        for task, language in questions:
            corpus = by_language[language]
            if dataset := _kept(folder, task, corpus):
                if not TASKS[task].takes_cases:
                    say(f"Kept {dataset.manifest.name}, as the code has not changed.")
                datasets.append(dataset)
                continue
            try:
                datasets.append(build_dataset(folder, task, corpus))
            except Exception as error:
                what, reason = with_language(task, language, parsed), _why_skipped(error, folder)
                skips.append(Skip(what, reason))
                say(f"Skipped {what}: {printable(reason)}")
    return datasets, skips


def build_dataset(
    folder: TrialFolder, task: str, corpus: Corpus, cases: Path | None = None
) -> Dataset:
    contents = build_from_folder(task, folder.code, 0, cases, corpus.language, corpus.may_run)
    manifest = contents.manifest
    write_contents(contents, folder.datasets / manifest.name)
    record = [_inputs(corpus), manifest.name, manifest.queries_digest]
    write_whole(_record_file(folder, task, corpus), json.dumps(record))
    say(f"Built {manifest.name}: {query_count(manifest.query_count)}.")
    return groundtruth.load(folder.datasets / manifest.name)


def current_datasets(folder: TrialFolder, corpora: Sequence[Corpus]) -> list[Dataset]:
    """Return what any trial in this folder has built from this code, and remove all others."""
    found = [d for corpus in corpora for task in TASKS if (d := _kept(folder, task, corpus))]
    for manifest in list(folder.datasets.glob(f"*/{MANIFEST}")):
        if manifest.parent.name not in (dataset.manifest.name for dataset in found):
            shutil.rmtree(manifest.parent)
            say(f"Removed {manifest.parent.name}, which is of other code or cases.")
    return found


def _kept(folder: TrialFolder, task: str, corpus: Corpus) -> Dataset | None:
    with suppress(OSError, ValueError, InputError):
        inputs, name, digest = json.loads(_record_file(folder, task, corpus).read_bytes())
        dataset = groundtruth.load(folder.datasets / name)
        if (inputs, digest) == (_inputs(corpus), dataset.manifest.queries_digest):
            return dataset
    return None


def _record_file(folder: TrialFolder, task: str, corpus: Corpus) -> Path:
    return folder.datasets / f".{task}-{corpus.language}.json"


def _inputs(corpus: Corpus) -> list[object]:
    return [version("plumbrank"), corpus.name, corpus.digest, corpus.may_run]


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
