"""This module finds what a corpus's authors say of its definitions, in one sentence each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from groundtruth.builders.question import BuildPlan
from groundtruth.builders.search.documented import documented
from groundtruth.builders.search.leaks import CorpusText
from groundtruth.builders.search.overlap import overlap, terms
from groundtruth.builders.search.similar import SimilarDefinitions
from groundtruth.corpora.derived import blanked
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.corpora.quoting.reference_docs import docs_of, entries
from groundtruth.dataset.corpus import EDITION, Corpus
from groundtruth.languages.parsed import parse_corpus
from groundtruth.languages.source import Definition

_FEWEST_WORDS = {"docstring": 5, "docs": 8}
_MOST_WORDS = 60
_FEWEST_TERMS = 3
_ALIKE = 0.8
"""Two sentences say the same if they have this share of their terms in common."""
_SAYS_NOTHING = re.compile(
    r"""^(see|todo|fixme|note|alias|for\ example|by\ default|don't|do\ not|can\ be\ overridden
        |(called|used|invoked)\ (internally\ )?(by|from|in)|(if\ )?you)\b
      | ^(same\ as|like|similar|identical|equivalent)\b(?!.*\b(but|except)\b)
      | \b(above|below|deprecated|backwards?.compat\w*|the\ following|as\ follows|internal\ use
        |see\ (also|the))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_BACKGROUND = re.compile(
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
    """The place is where the sentence stands, as `path:line`."""

    @property
    def names_target(self) -> bool:
        name = re.escape(self.target.name.strip("_"))
        return bool(re.search(rf"\b_*{name}_*\b", self.sentence, re.IGNORECASE))


class DescribedCorpus:
    """A corpus's descriptions come from its pinned reference docs, or else its code.

    The sources are one pin, two pins side by side, or a folder and its language.
    `parsed` is the code as it was written, and `shown` is the code as the systems see it.
    """

    def __init__(self, *sources: str, edition: int = EDITION) -> None:
        self.is_pair = len(sources) > 1 and not Path(sources[0]).is_absolute()
        self.parsed = parse_corpus(blanked.original(*sources, edition=edition))
        self.similar = SimilarDefinitions(self.parsed)
        corpus = self.parsed.corpus
        docs = docs_of(corpus.name) if corpus.pin else None
        self.shown = (
            self.parsed if docs else parse_corpus(blanked.derive(*sources, edition=edition))
        )
        self.text = CorpusText(self.shown.corpus)
        self._is_from_docs = docs is not None
        self._fewest_words = _FEWEST_WORDS["docs" if docs else "docstring"]
        self._written = dict(self._read_docs())
        self._docstrings = list(self._from_docstrings())
        self._sentences = list(self._from_docs(docs)) if docs else self._docstrings

    @cached_property
    def descriptions(self) -> dict[Definition, Description]:
        """Map each target to its first description that says enough, and that no file holds."""
        found: dict[Definition, Description] = {}
        for description in self._sentences:
            if description.target not in found and self._is_usable(description):
                found[description.target] = description
        return found

    def shuffled(self, plan: BuildPlan) -> list[Description]:
        rng = plan.rng(self.shown.corpus.name)
        return rng.shuffled(self.descriptions.values(), lambda d: d.target.symbol_id)

    def singles_out(self, description: Description) -> bool:
        """Say whether the description fits its target alone, without naming it."""
        return not description.names_target and not self.also_fits(description)

    def fits_only(self, description: Description, ruled_out: list[Definition]) -> bool:
        """Say whether the rest of the query rules out all else that the description fits."""
        return set(self.also_fits(description)).issubset(ruled_out)

    def also_fits(self, description: Description) -> list[Definition]:
        """Return the other definitions that are described alike, and undescribed overrides.

        Identical copies of the target are not among them.
        """
        target, asked = description.target, terms(description.sentence)
        # A sentence that is alike lacks few of its terms, so it has one of any more than those.
        rarest = sorted(asked, key=lambda term: len(self._by_term[term]))
        enough = len(asked) - int(_ALIKE * len(asked)) + 1
        near = {entry for term in rarest[:enough] for entry in self._by_term[term]}
        alike = [other for other, said in near if len(asked & said) >= _ALIKE * len(asked | said)]
        undescribed = [d for d in self.similar.overrides(target) if d not in self._described]
        others = {*alike, *undescribed} - {target, *self.similar.copies(target)}
        return sorted(others, key=lambda d: d.symbol_id)

    def source(self, target: Definition) -> str:
        """Return the target's name and lines, as the systems see them."""
        return f"{target.qualname}\n{self.shown.source(target)}"

    @cached_property
    def _shown_ids(self) -> set[str]:
        """A reader may judge by a file's whole text, and so find other definitions once blanked."""
        return {d.symbol_id for d in self.shown.definitions}

    @cached_property
    def _described(self) -> set[Definition]:
        return {description.target for description in [*self._sentences, *self._docstrings]}

    @cached_property
    def _by_term(self) -> dict[str, set[tuple[Definition, frozenset[str]]]]:
        index = defaultdict(set)
        for target, sentence, _ in [*self._sentences, *self._docstrings]:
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
            and not self.parsed.is_test(target)
            and target.symbol_id in self._shown_ids
            and target.name not in self.parsed.doubtful
            and target.name not in self.parsed.language.constructors
            and not self.parsed.reader.is_special_name(target.name)
            and self.similar.has_code(target)
            and not (self._is_from_docs and _BACKGROUND.search(sentence))
            and not (self._is_from_docs and self._copies_docstring(description))
            and not self.text.file_with(sentence)
        )

    def _copies_docstring(self, description: Description) -> bool:
        _, docstring = self._written.get(description.target, (0, ""))
        return overlap(description.sentence, docstring) >= _ALIKE or (
            len(terms(opening := first_sentence(docstring))) >= _FEWEST_TERMS
            and overlap(opening, description.sentence) >= _ALIKE
        )

    def _read_docs(self) -> Iterator[tuple[Definition, tuple[int, str]]]:
        """Yield each definition that has a docstring or a doc comment, with its line and text."""
        for path, file in self.parsed.files.items():
            if file.definitions and not file.problem:
                texts = self.parsed.language.docs.read(self.parsed.corpus.files[path])
                for d in file.definitions:
                    if lines := [n for n in range(d.start_line, d.def_line + 1) if n in texts]:
                        yield d, (lines[0], texts[lines[0]])

    def _from_docstrings(self) -> Iterator[Description]:
        for d, (line, text) in self._written.items():
            if sentence := first_sentence(text):
                yield Description(self.similar.first[d.symbol_id], sentence, f"{d.path}:{line}")

    def _from_docs(self, docs: Corpus) -> Iterator[Description]:
        for path, data in docs.files.items():
            for line, module, qualname, sentence in entries(data):
                if sentence and (target := documented(self.parsed, module, qualname)):
                    yield Description(
                        self.similar.first[target.symbol_id], sentence, f"{path}:{line}"
                    )
