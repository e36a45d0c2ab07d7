"""This module opens a user's folder by a given edition of the rules."""

from pathlib import Path

from groundtruth.corpora.checkout import Checkout, folder_corpus, open_checkout
from groundtruth.dataset.corpus import Corpus


def folder_in_edition(folder: Path, language: str | None, edition: int) -> Corpus:
    return folder_corpus(folder, language, edition)


def checkout_in_edition(folder: Path, edition: int) -> Checkout:
    return open_checkout(folder, edition=edition)
