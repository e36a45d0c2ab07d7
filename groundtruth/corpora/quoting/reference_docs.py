"""This module reads what Sphinx reference docs say of each function, method and class."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from groundtruth.corpora.pins import pinned_corpus, pins
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.dataset.corpus import Corpus

_DIRECTIVE = re.compile(r"( *)\.\. (?:py:)?([\w-]+)::\s*([\w.]*)")
_CLASSES = {"class", "exception"}
_DEFINITIONS = {*_CLASSES, "function", "method", "classmethod", "staticmethod"}
_ASIDE = re.compile(r"\*Asynchronous versions?\*|\.\. version|\.\. _|:\w+:(\s|$)")


class Entry(NamedTuple):
    line: int
    module: str
    qualname: str
    sentence: str


def docs_of(corpus: str) -> Corpus | None:
    """Return the reference docs of a pinned corpus, if corpora.toml has a table for them."""
    return pinned_corpus(f"{corpus}-docs") if f"{corpus}-docs" in pins() else None


def entries(data: bytes) -> Iterator[Entry]:
    """Yield each documented definition. Directives with no gap between them share a sentence."""
    lines = data.decode().split("\n")
    module = cls = ""
    for number, line in enumerate(lines, 1):
        if not (directive := _DIRECTIVE.match(line)):
            continue
        indent, kind, name = directive.groups()
        if kind in ("module", "currentmodule"):
            module, cls = name, ""
        elif kind in _DEFINITIONS:
            if kind in _CLASSES and not indent:
                cls = name
            elif kind != "function" and "." not in name and cls:
                name = f"{cls}.{name}"
            yield Entry(number, module, name, _sentence(lines[number:], len(indent)))


def _sentence(lines: list[str], indent: int) -> str:
    """Django writes a description either inside its directive, or after it at the same depth."""
    for paragraph in _paragraphs(lines):
        depth = len(paragraph[0]) - len(paragraph[0].lstrip())
        is_heading = len(paragraph) > 1 and re.fullmatch(r"([-=~^])\1+", paragraph[1].strip())
        if depth < indent or is_heading:
            break
        if not _ASIDE.match(paragraph[0].lstrip()):
            return first_sentence("\n".join(paragraph))
    return ""


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Yield the paragraphs after the first blank line, which ends the signatures."""
    paragraph: list[str] | None = None
    for line in [*lines, ""]:
        if not line.strip():
            if paragraph:
                yield paragraph
            paragraph = []
        elif paragraph is not None:
            paragraph.append(line)
