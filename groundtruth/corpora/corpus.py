"""The old address of these names, until their users have moved."""

from groundtruth.corpora.opening import copy_corpus, open_corpus
from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.dataset.corpus import Corpus, Derivation, Pin

__all__ = ["Corpus", "Derivation", "Pin", "copy_corpus", "open_corpus", "pinned_corpus", "pins"]
