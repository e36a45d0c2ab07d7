"""This module counts what a query costs with only grep and cat, for the measure `saving`."""

import re
from functools import cache

from groundtruth.host.tokens import count_tokens
from groundtruth.languages.parsed import ParsedCorpus, shared


class GrepCost:
    def __init__(self, parsed: ParsedCorpus) -> None:
        self._texts = {path: "\n".join(file.lines) + "\n" for path, file in parsed.files.items()}
        self._cat = cache(lambda path: count_tokens(self._texts[path]))

    def tokens(self, name: str, path: str | None) -> int:
        """Count the tokens of `grep -rnw NAME`, and of each file that it or the request names.

        Of a dotted name, only the last part is searched for.
        """
        word = name.rpartition(".")[2]
        whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        matches = [
            (file, f"{file}:{number}:{line}\n")
            for file, text in self._texts.items()
            if word in text
            for number, line in enumerate(text.split("\n"), 1)
            if word in line and whole.search(line)
        ]
        files = {file for file, _ in matches} | ({path} if path else set())
        return count_tokens("".join(line for _, line in matches)) + sum(map(self._cat, files))


grep_cost = shared(GrepCost)
