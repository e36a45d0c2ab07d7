"""What a corpus's authors say of its definitions, and which sentences single one out."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from groundtruth.builders.search.documented import documented
from groundtruth.builders.search.leaks import CorpusText
from groundtruth.builders.search.likeness import Likeness
from groundtruth.builders.search.overlap import overlap, terms
from groundtruth.corpora.corpus import Corpus
from groundtruth.corpora.derived import blanked
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.corpora.quoting.reference_docs import docs_of, entries
from groundtruth.languages.parsed import parse_corpus
from groundtruth.languages.python.reader import is_dunder
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_FEWEST_WORDS = {"docstring": 5, "docs": 8}
_MOST_WORDS = 60
_FEWEST_TERMS = 3
_ALIKE = 0.8
"""The share of their terms at which two sentences say the same."""
_SAYS_NOTHING = re.compile(
    r"""^(see|todo|fixme|note|alias|for\ example|by\ default|don't|do\ not|can\ be\ overridden
        |(called|used|invoked)\ (internally\ )?(by|from|in)|(if\ )?you)\b
      | ^(same\ as|like|similar|identical|equivalent)\b(?!.*\b(but|except)\b)
      | \b(above|below|deprecated|backwards?.compat\w*|the\ following|as\ follows|internal\ use
        |see\ (also|the))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NARRATES = re.compile(
    r"""^(the|this\ is|these|there|so|sometimes|during|in|for|when|if|to|as|at|once|finally|each
        |all|some|most|many|with|while|since|because|although|django's|subclasses|methods?)\b
      | ^(accepts|takes)\b(?!.*\b(returns?|and\ \w+s)\b)
      | \b(we|our|you|your)\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Docs often open with background or advice, where a docstring would say what the code does."""


class Description(NamedTuple):
    target: Definition
    sentence: str
    place: str
    """`path:line`, as a reference to it has."""


class Descriptions:
    """Those of one corpus: from its reference docs if they are pinned, else from its docstrings.

    `survey` is of the code as it was written, and `shown` of the code as the systems see it.
    """

    def __init__(self, *sources: str) -> None:
        self.parsed = parse_corpus(blanked.original(*sources))
        self.trees = trees_of(self.parsed)
        self.likeness = Likeness(self.parsed, self.trees)
        corpus = self.parsed.corpus
        docs = docs_of(corpus.name) if corpus.pin else None
        self.shown = self.parsed if docs else parse_corpus(blanked.derive(*sources))
        self.text = CorpusText(self.shown.corpus)
        self._is_from_docs = docs is not None
        self._fewest_words = _FEWEST_WORDS["docs" if docs else "docstring"]
        self._docstrings = list(self._from_docstrings())
        self._own = list(self._from_docs(docs)) if docs else self._docstrings

    @cached_property
    def usable(self) -> dict[Definition, Description]:
        """By target, those that say enough of it, in words that the systems cannot see."""
        found: dict[Definition, Description] = {}
        for description in self._own:
            if description.target not in found and self._is_usable(description):
                found[description.target] = description
        return found

    def also_fits(self, description: Description) -> list[Definition]:
        """The others that it may describe: those said to do the same, and overrides left unsaid.

        Identical copies of the target are not among them.
        """
        target, asked = description.target, terms(description.sentence)
        # A sentence that is alike lacks few of its terms, so it has one of any more than those.
        rarest = sorted(asked, key=lambda term: len(self._by_term[term]))
        enough = len(asked) - int(_ALIKE * len(asked)) + 1
        near = {entry for term in rarest[:enough] for entry in self._by_term[term]}
        said_alike = [
            other for other, said in near if len(asked & said) >= _ALIKE * len(asked | said)
        ]
        unsaid = [d for d in self.likeness.overrides(target) if d not in self._said]
        others = {*said_alike, *unsaid} - {target, *self.likeness.copies(target)}
        return sorted(others, key=lambda d: d.symbol_id)

    def source(self, target: Definition) -> str:
        """Its name and lines, as the systems see them."""
        return f"{target.qualname}\n{self.shown.source(target)}"

    @cached_property
    def _said(self) -> set[Definition]:
        return {description.target for description in [*self._own, *self._docstrings]}

    @cached_property
    def _by_term(self) -> dict[str, set[tuple[Definition, frozenset[str]]]]:
        index = defaultdict(set)
        for target, sentence, _ in [*self._own, *self._docstrings]:
            said = terms(sentence)
            for term in said:
                index[term].add((target, said))
        return index

    def _is_usable(self, description: Description) -> bool:
        target, sentence, _ = description
        return (
            self._fewest_words <= len(sentence.split()) <= _MOST_WORDS
            and len(terms(sentence)) >= _FEWEST_TERMS
            and not _SAYS_NOTHING.search(sentence)
            and target.path not in self.parsed.test_paths
            and target.name not in self.parsed.doubtful
            and not is_dunder(target.name)
            and self.likeness.has_code(target)
            and not (self._is_from_docs and _NARRATES.search(sentence))
            and not (self._is_from_docs and self._copies_docstring(description))
            and not self.text.holder(sentence)
        )

    def _copies_docstring(self, description: Description) -> bool:
        docstring = self._docstring(description.target)
        return overlap(description.sentence, docstring) >= _ALIKE or (
            len(terms(opening := first_sentence(docstring))) >= _FEWEST_TERMS
            and overlap(opening, description.sentence) >= _ALIKE
        )

    def _docstring(self, definition: Definition) -> str:
        node = self.trees.nodes.get(definition)
        return (node and ast.get_docstring(node)) or ""

    def _from_docstrings(self) -> Iterator[Description]:
        for d in self.parsed.definitions:
            if sentence := first_sentence(self._docstring(d)):
                yield Description(
                    self.likeness.first[d.symbol_id], sentence, f"{d.path}:{d.def_line}"
                )

    def _from_docs(self, docs: Corpus) -> Iterator[Description]:
        for path, data in docs.files.items():
            for line, module, qualname, sentence in entries(data):
                if sentence and (target := documented(self.parsed, module, qualname)):
                    yield Description(
                        self.likeness.first[target.symbol_id], sentence, f"{path}:{line}"
                    )


def names_target(description: Description) -> bool:
    name = re.escape(description.target.name.strip("_"))
    return bool(re.search(rf"\b_*{name}_*\b", description.sentence, re.IGNORECASE))
