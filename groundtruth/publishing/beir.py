"""This module writes a dataset for BEIR and MTEB: corpus.jsonl, queries.jsonl, qrels/test.tsv."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from groundtruth.errors import InputError
from groundtruth.reading.dataset import Dataset

_FILES = {"corpus.jsonl", "queries.jsonl", "qrels/test.tsv"}

Rows = list[dict[str, Any]]


def write_beir(dataset: Dataset, folder: Path) -> None:
    """Write one BEIR folder for each corpus, since a query is asked of its own corpus alone.

    Beside them, qrels.txt holds the judgements of all, in TREC's form.
    """
    if dataset.task.operation != "search":
        raise InputError(
            f"{dataset.id}: its queries are not text to search for, so it has no BEIR form. "
            "Export it with --format parquet or jsonl."
        )
    corpora = [corpus.name for corpus in dataset.manifest.corpora]
    _check_replaceable(folder, corpora)
    texts = _grouped(dataset.documents().to_pylist(), "corpus")
    judged = _grouped((g for g in dataset.gold.to_pylist() if g["label"] != "neutral"), "query_id")
    # Retrieval measures say nothing of a query with no answer, which a withdrawn one is too.
    queries = _grouped(
        (q for q in dataset.queries.to_pylist() if any(g["grade"] for g in judged[q["query_id"]])),
        "corpus",
    )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".staging-") as scratch:
        staged, everything = Path(scratch), []
        for corpus in corpora:
            known = {row["symbol_id"] for row in texts[corpus]}
            qrels = [
                (g["query_id"], document_id(g["symbol_id"]), g["grade"])
                for query in queries[corpus]
                for g in judged[query["query_id"]]
                if g["symbol_id"] in known
            ]
            _write_corpus(staged / corpus, texts[corpus], queries[corpus], qrels)
            everything += qrels
        _write_lines(staged / "qrels.txt", ("{} 0 {} {}".format(*row) for row in everything))
        for path in staged.iterdir():
            shutil.rmtree(folder / path.name, ignore_errors=True)
            path.replace(folder / path.name)


def document_id(symbol_id: str) -> str:
    """Escape whitespace, which would split a TREC run's line, and quotes, which TSV reads."""
    return re.sub(r'[\s%"]', lambda found: quote(found[0]), symbol_id)


def _check_replaceable(folder: Path, corpora: list[str]) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: is a file. Give --out a new or empty folder.")
    ours = {"qrels.txt", *(f"{corpus}/{name}" for corpus in corpora for name in _FILES)}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name not in ours and not name.startswith(".staging-"):
            raise InputError(
                f"{folder}: holds {name}, which is no part of this export, so it is left as it "
                "is. Give --out a new or empty folder."
            )


def _grouped(rows: Iterable[dict[str, Any]], key: str) -> dict[str, Rows]:
    groups: dict[str, Rows] = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def _write_corpus(folder: Path, texts: Rows, queries: Rows, qrels: list[tuple]) -> None:
    corpus = ({"_id": document_id(d["symbol_id"]), "title": "", "text": d["text"]} for d in texts)
    asked = ({"_id": q["query_id"], "text": _text(q)} for q in queries)
    _write_lines(folder / "corpus.jsonl", map(json.dumps, corpus))
    _write_lines(folder / "queries.jsonl", map(json.dumps, asked))
    rows = [("query-id", "corpus-id", "score"), *qrels]
    _write_lines(folder / "qrels" / "test.tsv", ("\t".join(map(str, row)) for row in rows))


def _text(query: dict[str, Any]) -> str:
    """A replayed case may ask by name."""
    return query["text"] or ".".join(filter(None, [query["scope"], query["name"]]))


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
