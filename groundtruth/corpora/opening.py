"""This module finds again the corpus that a dataset's manifest records."""

import pkgutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from groundtruth.corpora import derived
from groundtruth.corpora.checkout import open_checkout
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.corpus import Corpus
from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.errors import InputError
from groundtruth.host.writing import write_files
from groundtruth.languages import LANGUAGES


def open_corpus(record: CorpusRecord) -> Corpus:
    """Return the corpus that a dataset was built from, provided that it is still the same."""
    if record.derived:
        corpus = _derive(*record.derived, edition=record.edition)
        remedy = "Put its sources back as they were, or build the dataset again."
    elif record.folder is None:
        corpus = pinned_corpus(record.name)
        remedy = "Delete that folder to have it unpacked again, or else build the dataset again."
    else:
        remedy = "Put the code back as it was, or build the dataset again with --repo."
        if not Path(record.folder).is_dir():
            raise InputError(f"{record.folder}: the dataset's code is no longer here. {remedy}")
        corpus = open_checkout(Path(record.folder), edition=record.edition).corpus(record.language)
    if corpus.digest != record.digest:
        raise InputError(f"{corpus.folder}: has changed since the dataset was built. {remedy}")
    return replace(corpus, edition=record.edition)


def copy_corpus(record: CorpusRecord, destination: Path) -> list[str]:
    """Write a copy of the corpus's files into a new folder, and return their relative paths."""
    files = open_corpus(record).files
    if (language := LANGUAGES.get(record.language)) and not language.shows_project_files:
        files = {path: data for path, data in files.items() if not language.is_project_file(path)}
    write_files(files, destination)
    return list(files)


def _derive(transform: str, *arguments: str, edition: int) -> Corpus:
    if transform not in {module.name for module in pkgutil.iter_modules(derived.__path__)}:
        raise InputError(
            f"{transform}: the dataset's corpus is made by this transform, which this plumbrank "
            "lacks. Upgrade plumbrank."
        )
    derive = import_module(f"{derived.__name__}.{transform}").derive
    # No other transform gives other files in another edition.
    return derive(*arguments, edition=edition) if transform == "blanked" else derive(*arguments)
