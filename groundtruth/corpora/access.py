"""The other packages reach a dataset's code through this module."""

from groundtruth.corpora.checkout import ANY_LANGUAGE, Checkout, open_checkout
from groundtruth.corpora.derived.swebench_release import derive as swebench_corpus
from groundtruth.corpora.edits import Changes, changes, cut, replacement
from groundtruth.corpora.opening import copy_corpus, open_corpus
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.corpus import Corpus, source_lines

__all__ = [
    "ANY_LANGUAGE",
    "Changes",
    "Checkout",
    "Corpus",
    "changes",
    "copy_corpus",
    "cut",
    "open_checkout",
    "open_corpus",
    "pinned_corpus",
    "replacement",
    "source_lines",
    "swebench_corpus",
]
