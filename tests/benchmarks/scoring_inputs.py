"""Seeded inputs for scoring_speed.py, made once and kept in the cache."""

import json
from pathlib import Path

import numpy as np

import groundtruth
from groundtruth.host.cache import cached

HITS, JUDGED = 100, 9


def write_trec(folder: Path, rows: int, interleaved: bool):
    """Qrels and a run. An interleaved run gives every topic's first hit, then every second."""
    folder.mkdir()
    random = np.random.default_rng(0)
    topics = rows // HITS
    # Steps of 1 or more keep the documents of a topic distinct.
    steps = random.integers(1, 70_000, (topics, HITS + 10), np.int32)
    documents = random.permuted(steps.cumsum(axis=1, dtype=np.int32), axis=1)
    scores = -np.sort(-30 * random.random((topics, HITS), np.float32), axis=1)
    with (folder / "qrels.txt").open("w") as file:
        for topic, own in enumerate(documents):
            judged = zip(
                random.choice(own, JUDGED, False), random.integers(0, 4, JUDGED), strict=True
            )
            file.writelines(f"q{topic} 0 doc{name} {grade}\n" for name, grade in judged)
    places = np.indices((topics, HITS)).reshape(2, -1, order="F" if interleaved else "C")
    with (folder / "run.txt").open("w") as file:
        for topic, rank in np.array_split(places, 100, axis=1):
            columns = (topic, documents[topic, rank], rank + 1, scores[topic, rank])
            hits = zip(*(column.tolist() for column in columns), strict=True)
            file.writelines(f"q{t} Q0 doc{d} {r} {s:.4f} run\n" for t, d, r, s in hits)


def write_windows(path: Path, hits: int):
    """Predictions for symbol-python, each a window from the start of a random definition."""
    random = np.random.default_rng(0)
    dataset = groundtruth.load("symbol-python@1")
    windows = {}
    for row in dataset.symbols.to_pylist():
        window = {"path": row["path"], "start_line": row["start_line"]}
        windows.setdefault(row["corpus"], []).append(window | {"end_line": row["start_line"] + 30})
    with path.open("w") as file:
        for query in dataset.queries.to_pylist():
            own = windows[query["corpus"]]
            chosen = [own[index] for index in random.integers(len(own), size=hits)]
            print(json.dumps({"query_id": query["query_id"], "hits": chosen}), file=file)


def windows(hits: int) -> str:
    return str(cached(f"benchmarks/windows-{hits}.jsonl", lambda p: write_windows(p, hits)))


def inputs() -> dict[str, dict[str, str]]:
    def trec(rows, interleaved=False):
        entry = f"benchmarks/trec-{rows}-{'interleaved' if interleaved else 'sorted'}"
        return str(cached(entry, lambda folder: write_trec(folder, rows, interleaved)))

    return {
        "trec": {f"{rows:,} rows": trec(rows) for rows in (10_000, 1_000_000, 10_000_000)},
        "unsorted": {"10,000,000 rows, unsorted": trec(10_000_000, interleaved=True)},
        "windows": {f"{hits:,} windows a query": windows(hits) for hits in (10, 100, 1000)},
    }


if __name__ == "__main__":
    print(json.dumps(inputs()))
