"""A query must not stand in its corpus, where plain text matching would find the answer."""

import re
from collections import defaultdict
from collections.abc import Iterable

from groundtruth.dataset.corpus import Corpus
from groundtruth.errors import InputError


class CorpusText:
    """This holds a corpus as sequences of words, without case, punctuation or line breaks."""

    def __init__(self, corpus: Corpus) -> None:
        self._name = corpus.name
        self._files = {
            path: _plain(data.decode(errors="replace")) for path, data in corpus.files.items()
        }
        self._paths_by_word: dict[str, list[str]] = defaultdict(list)
        for path, plain in self._files.items():
            for word in set(plain.split()):
                self._paths_by_word[word].append(path)

    def file_with(self, text: str) -> str | None:
        """Return the first file that holds the text."""
        plain = _plain(text)
        paths = (self._paths_by_word.get(word, []) for word in plain.split())
        fewest = min(paths, key=len, default=self._files)
        return next((path for path in fewest if plain in self._files[path]), None)

    def check_absent(self, texts: Iterable[str]) -> None:
        for text in texts:
            if path := self.file_with(text):
                raise InputError(
                    f'{self._name}: {path} holds the text of the query "{text}", which gives '
                    "its answer away. Blank the text there, or leave the query out."
                )


def _plain(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])
