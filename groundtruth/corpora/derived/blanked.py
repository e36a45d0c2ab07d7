"""This transform removes a corpus's docstrings or doc comments, and moves no line of code."""

from dataclasses import replace
from pathlib import Path

from groundtruth.corpora.checkout import open_checkout
from groundtruth.corpora.derived import side_by_side
from groundtruth.corpora.deriving import transformed
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.corpus import EDITION, Corpus
from groundtruth.languages import DEFAULT_LANGUAGE, LANGUAGES


def derive(*sources: str, edition: int = EDITION) -> Corpus:
    source = original(*sources, edition=edition)
    language = LANGUAGES[source.language].in_edition(edition)
    files = {
        path: language.docs.blank(data, edition) if path.endswith(language.suffixes) else data
        for path, data in source.files.items()
    }
    return transformed(source, files, "blanked", *sources)


def original(*sources: str, edition: int = EDITION) -> Corpus:
    """Return the corpus as it was written.

    The sources are a pin, several pins, or a folder's absolute path, which its language may follow.
    """
    first, *others = sources
    if Path(first).is_absolute():
        language = others[0] if others else DEFAULT_LANGUAGE
        return open_checkout(Path(first), edition=edition).corpus(language)
    corpus = side_by_side.derive(*sources) if others else pinned_corpus(first)
    return replace(corpus, edition=edition)
