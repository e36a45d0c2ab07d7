"""This module reads a folder in any mix of languages, as far as logged cases need it."""

from groundtruth.corpora.checkout import open_checkout
from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.parsed import ParsedCorpus, parse_corpus
from groundtruth.languages.source import new_file


class MixedCorpus(ParsedCorpus):
    """A file that we have no parser for is one definition, its module."""

    def __init__(self, corpus: Corpus) -> None:
        checkout = open_checkout(corpus.folder, edition=corpus.edition)
        self.corpus = corpus
        self.by_language = [parse_corpus(checkout.corpus(name)) for name in checkout.languages()]
        """Each language that we can parse has a corpus of its own files."""
        read = {path: file for parsed in self.by_language for path, file in parsed.files.items()}
        self.files = {
            path: read.get(path) or new_file(path, data.decode(errors="replace"))
            for path, data in corpus.files.items()
        }
        self.test_paths = {path for parsed in self.by_language for path in parsed.test_paths}

    def module_parts(self, path: str) -> tuple[str, ...]:
        own = next(parsed for parsed in self.by_language if path in parsed.files)
        return own.module_parts(path)
