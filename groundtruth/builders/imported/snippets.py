"""Search over a corpus of snippets, where each file is one function and nothing else."""

import re
from collections import defaultdict
from collections.abc import Sequence

from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.overlap import overlap_stratum
from groundtruth.corpora.corpus import Corpus
from groundtruth.corpora.derived.functions import read_functions
from groundtruth.dataset.tables import MODULE
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition, SourceFile


class Snippets(ParsedCorpus):
    """Reads a file as one definition, whether or not it parses.

    Upstream ranks whole snippets, so a hit anywhere in one must name it, and a function nested in
    it must not take a rank of its own.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.files = {path: _read(path, data.decode()) for path, data in corpus.files.items()}
        self.test_paths = set()

    def ask(self, text: str, paths: Sequence[str], why: str) -> Question:
        """A query whose answer is any one of these snippets."""
        targets = [self.files[path].definitions[0] for path in paths]
        return Question(
            stratum=overlap_stratum(text, self.source(targets[0])),
            aimed_at=paths[0],
            name=None,
            scope=None,
            labels=[Label(d.symbol_id, d.path, "right", 1, why) for d in targets],
            about_tests=False,
            text=text,
        )


def described_by_docstrings(name: str, order: Order) -> Part:
    """A set in which each function's docstring is the query for it."""
    corpus, queries = read_functions(name, order.cases)
    snippets = Snippets(corpus)
    copies: dict[bytes, list[str]] = defaultdict(list)
    for path, code in corpus.files.items():
        copies[code].append(path)
    questions, dropped = [], []
    for path in order.rng(name).shuffled(queries):
        code, query = corpus.files[path], queries[path]
        if "".join(query.split()) in "".join(code.decode().split()):
            why = "its query is empty, or stands in its code"
            dropped.append({"corpus": name, "path": path, "why": why})
        else:
            questions.append(snippets.ask(query, copies[code], "the docstring's own function"))
    return Part(snippets, questions, dropped)


def _read(path: str, text: str) -> SourceFile:
    lines = text.removesuffix("\n").split("\n")
    last = len(lines)
    module = Definition(path, MODULE, "module", None, 1, 1, last, last)
    header = re.search(r"\bdef\s+(\w+)", text)
    name, def_line = (header[1], text.count("\n", 0, header.start()) + 1) if header else ("_", 1)
    function = Definition(path, name, "function", module, 1, def_line, last, last)
    return SourceFile(lines, module, [function])
