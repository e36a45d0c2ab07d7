"""The hybrid baseline: keywords and vectors fused, and the best few reranked."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
from reranker import Reranker
from stems import PART, stems
from vectors import Chunk, Model, embed_corpus

INDEX = Path.home() / "hybrid"
TEST_FILE = re.compile(
    r"(^|/)(tests?/|test_|conftest|__tests__/|benches/|tests\.rs)|\.(test|spec)\.\w+$"
)
NAME_WEIGHT = 3
KEYWORD_SHARE = 0.4
TEST_WEIGHT = 0.8
RERANKED = 12
RERANKER_WEIGHT = 0.02


def index(model: str, cache: str) -> None:
    """A document is a chunk that opens a definition or a file, with those that continue it."""
    found, vectors = embed_corpus(model, cache)
    starts = [n for n, chunk in enumerate(found) if chunk.heading or chunk.start_line == 1]
    documents = [found[first:last] for first, last in zip(starts, [*starts[1:], None], strict=True)]
    retriever = bm25s.BM25()
    retriever.index([terms(document) for document in documents], show_progress=False)
    retriever.save(str(INDEX))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.savez(INDEX / "vectors.npz", units=units, starts=starts)
    (INDEX / "openings.json").write_text(json.dumps([found[n] for n in starts]))


def terms(document: list[Chunk]) -> list[str]:
    source = "\n".join(line for chunk in document for line in chunk.lines)
    return stems(document[0].heading) * NAME_WEIGHT + stems(source)


class Searcher:
    def __init__(self, model: str, reranker: str) -> None:
        self._model, self._reranker = Model(model), Reranker(reranker)
        self._retriever = bm25s.BM25.load(str(INDEX))
        saved = np.load(INDEX / "vectors.npz")
        self._units, self._starts = saved["units"], saved["starts"]
        self._openings = [Chunk(*row) for row in json.loads((INDEX / "openings.json").read_text())]
        is_test = [bool(TEST_FILE.search(chunk.path)) for chunk in self._openings]
        self._weights = np.where(is_test, TEST_WEIGHT, 1)

    def search(self, text: str, limit: int) -> list[dict[str, Any]]:
        scores = self._fused(text)
        order = np.argsort(-scores, kind="stable")
        best = order[:RERANKED]
        passages = [passage(self._openings[n]) for n in best]
        final = scores[best] + RERANKER_WEIGHT * self._reranker.scores(text, passages)
        order[:RERANKED] = best[np.argsort(-final, kind="stable")]
        chunks = [self._openings[n] for n in order[:limit]]
        return [chunk.span | {"text": "\n".join(chunk.lines)} for chunk in chunks]

    def _fused(self, text: str) -> np.ndarray:
        # Not by BLAS, whose threads would go on spinning while the reranker needs the cores.
        by_chunk = np.einsum("ij,j->i", self._units, self._model.embed(text))
        scores = (1 - KEYWORD_SHARE) * scaled(np.maximum.reduceat(by_chunk, self._starts))
        if words := stems(text):
            scores += KEYWORD_SHARE * scaled(self._retriever.get_scores(words))
        return scores * self._weights


def scaled(scores: np.ndarray) -> np.ndarray:
    return scores / scores.max() if scores.max() > 0 else scores


def passage(chunk: Chunk) -> str:
    return " ".join(PART.findall(chunk.heading)) + ": " + "\n".join(chunk.lines)


def serve(model: str, reranker: str) -> None:
    searcher = Searcher(model, reranker)
    for asked in sys.stdin:
        request = json.loads(asked)
        hits = searcher.search(request["text"], request["limit"])
        print(json.dumps({"hits": hits}, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    {"index": index, "serve": serve}[sys.argv[1]](*sys.argv[2:])
