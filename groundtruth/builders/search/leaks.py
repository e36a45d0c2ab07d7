"""Whether a query's words stand in its corpus, where plain matching would find the answer."""

import re
from collections import defaultdict
from collections.abc import Iterable

from groundtruth.corpora.corpus import Corpus
from groundtruth.errors import InputError


class CorpusText:
    """A corpus as runs of words, whatever their case, punctuation and line breaks."""

    def __init__(self, corpus: Corpus) -> None:
        self._name = corpus.name
        self._files = {
            path: _run(data.decode(errors="replace")) for path, data in corpus.files.items()
        }
        self._holders: dict[str, list[str]] = defaultdict(list)
        for path, run in self._files.items():
            for word in set(run.split()):
                self._holders[word].append(path)

    def holder(self, text: str) -> str | None:
        """The first file that holds the text."""
        run = _run(text)
        holders = (self._holders.get(word, []) for word in run.split())
        fewest = min(holders, key=len, default=self._files)
        return next((path for path in fewest if run in self._files[path]), None)

    def check_absent(self, texts: Iterable[str]) -> None:
        for text in texts:
            if path := self.holder(text):
                raise InputError(
                    f'{self._name}: {path} holds the text of the query "{text}", which gives '
                    "its answer away. Blank the text there, or leave the query out."
                )


def _run(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])
