"""A query that quotes a corpus's authors is released as a reference, and filled in when read.

A reference is a JSON list: a frame in our own words, then a `path:line` for each `{}` in it.
The line is that of a `def` or `class` with a docstring, the first line of code below a doc comment,
or that of a directive in the reference docs.
A `path:first-last` stands for those lines of the corpus itself.
"""

import json
import textwrap
from collections.abc import Sequence
from functools import cache

import pyarrow as pa

from groundtruth.corpora.derived.blanked import original
from groundtruth.corpora.opening import open_corpus
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.corpora.quoting.reference_docs import docs_of, entries
from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.errors import InputError
from groundtruth.languages import language_of


def reference(frame: str, places: Sequence[str]) -> str:
    return json.dumps([frame, *places], ensure_ascii=False)


def lines_of(source: bytes, first: int, last: int) -> str:
    return textwrap.dedent(b"\n".join(source.splitlines()[first - 1 : last]).decode())


def with_text(queries: pa.Table, corpora: Sequence[CorpusRecord]) -> pa.Table:
    """Return a table of queries with the `text` of each `quote` filled in."""
    rows = queries.select(["corpus", "quote", "text"]).to_pylist()
    for corpus in corpora:
        own = [row for row in rows if row["corpus"] == corpus.name]
        if unfilled := [row for row in own if row["quote"] and row["text"] is None]:
            texts = fill(corpus, [row["quote"] for row in unfilled])
            for row, text in zip(unfilled, texts, strict=True):
                row["text"] = text
    filled = pa.array([row["text"] for row in rows], pa.string())
    return queries.set_column(queries.column_names.index("text"), "text", filled)


def fill(record: CorpusRecord, references: list[str]) -> list[str]:
    """Return the text of each reference, from the sources that the corpus was made of."""
    shown = open_corpus(record)  # Changed sources would give other words, in silence.

    @cache
    def files() -> dict[str, bytes]:
        if record.derived:
            return original(*record.derived[1:], edition=record.edition).files
        return docs.files if (docs := docs_of(record.name)) else {}

    @cache
    def sentences(path: str) -> dict[int, str]:
        if language := language_of(path):
            described = language.docs.read(files()[path])
            return {line: first_sentence(text) for line, text in described.items()}
        return {entry.line: entry.sentence for entry in entries(files()[path])}

    def words_at(place: str) -> str:
        path, _, lines = place.rpartition(":")
        first, _, last = lines.partition("-")
        if last:
            return lines_of(shown.files[path], int(first), int(last))
        return sentences(path)[int(first)]

    def text(reference: str) -> str:
        try:
            frame, *places = json.loads(reference)
            quoted = map(words_at, places)
            first, *rest = frame.split("{}")
            return first + "".join(a + b for a, b in zip(quoted, rest, strict=True))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{record.name}: the quote {reference} points at no description in its sources. "
                "Build the dataset again."
            ) from error

    return [text(reference) for reference in references]
