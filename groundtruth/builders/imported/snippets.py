"""In a corpus of snippets, each file is one function and nothing else."""

import re
from collections.abc import Sequence

from groundtruth.builders.labels import answer
from groundtruth.builders.question import Question
from groundtruth.builders.search.overlap import overlap_stratum
from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition, SourceFile, new_file


class Snippets(ParsedCorpus):
    """This reads a file as one definition, whether or not it parses.

    Upstream ranks whole snippets, so a hit anywhere in one must name it, and a function nested in
    it must not take a rank of its own.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.files = {path: _read(path, data.decode()) for path, data in corpus.files.items()}
        self.test_paths = set()

    def ask(self, text: str, paths: Sequence[str], why: str) -> Question:
        """Make a question whose answer is any one of these snippets."""
        targets = [self.files[path].definitions[0] for path in paths]
        stratum = overlap_stratum(text, self.source(targets[0]))
        return Question(stratum, paths[0], answer(targets, why), text=text)


def _read(path: str, text: str) -> SourceFile:
    file = new_file(path, text)
    last = len(file.lines)
    header = re.search(r"\bdef\s+(\w+)", text)
    name, def_line = (header[1], text.count("\n", 0, header.start()) + 1) if header else ("_", 1)
    file.definitions = [Definition(path, name, "function", file.module, 1, def_line, last, last)]
    return file
