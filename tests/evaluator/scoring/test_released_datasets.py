"""Sweeps over every released dataset that is answered with hits alone."""

import os

import pytest

import evaluator
import groundtruth
from tests.evaluator.toy import at, write_lines

pytestmark = pytest.mark.slow


@pytest.fixture(
    params=[d for d in groundtruth.datasets() if d.task.scored_as not in ("script", "outcome")],
    ids=lambda d: d.id,
)
def dataset(request):
    if not (request.param.is_here or os.environ.get("PLUMBRANK_SOURCES")):
        pytest.skip("it is imported, and PLUMBRANK_SOURCES does not name its upstream files")
    return request.param


QUALITY = ["success@1", "mrr", "recall@100", "ndcg@10", "map", "all_found@100", "discrimination"]
MEASURES = {
    "ranked": [form + name for form in ("", "file_", "exact_") for name in QUALITY],
    "set": [
        f + m for f in ("", "file_") for m in ("f1", "precision", "strict_precision", "recall")
    ],
    "lines": [form + name for form in ("", "file_") for name in ("line_f1", "completeness")],
}


def scores_of(dataset, hits_by_query, folder) -> dict:
    lines = [
        {"query_id": query_id, "hits": hits_by_query(query_id)}
        for query_id in dataset.stored_queries["query_id"].to_pylist()
    ]
    run = write_lines(folder / "run.jsonl", lines)
    [score] = evaluator.score(run, dataset=dataset.id, measures=MEASURES[dataset.task.scored_as])
    return {name: estimate.value for name, estimate in score.measures.items()}


def everywhere(dataset, value):
    return dict.fromkeys(MEASURES[dataset.task.scored_as], value)


@pytest.mark.parametrize("alternative", [1, -1], ids=["first alternative", "last alternative"])
@pytest.mark.parametrize("shape", ["symbol_id", "line", "span"])
def test_the_gold_scores_one(dataset, shape, alternative, tmp_path):
    corpora = {row["query_id"]: row["corpus"] for row in dataset.stored_queries.to_pylist()}
    symbols = {(row["corpus"], row["symbol_id"]): row for row in dataset.symbols.to_pylist()}
    owned = {}
    for row in dataset.symbols.to_pylist():
        if row["kind"] != "module":
            owned.setdefault((row["corpus"], row["path"]), []).append(row)

    def line_of(symbol):
        """The def line; of a module, a line that no definition owns."""
        inner = owned.get((symbol["corpus"], symbol["path"]), []) * (symbol["kind"] == "module")
        lines = range(symbol["def_line"], symbol["end_line"] + 1)
        return next(
            n for n in lines if not any(d["start_line"] <= n <= d["end_line"] for d in inner)
        )

    hits = {query_id: [] for query_id in corpora}
    for row in sorted(dataset.gold.to_pylist()[::alternative], key=lambda row: -row["grade"]):
        if row["label"] == "right":
            symbol = symbols[corpora[row["query_id"]], row["symbol_id"]]
            shapes = {
                "symbol_id": {"symbol_id": symbol["symbol_id"]},
                "line": at(symbol["path"], line_of(symbol)),
                "span": at(symbol["path"], symbol["start_line"], symbol["end_line"]),
            }
            if symbol["kind"] == "module" and dataset.task.scored_as == "ranked":
                shapes["span"] = shapes["line"]  # A whole file is a window there.
            hits[row["query_id"]].append(shapes[shape])
    found, wanted = scores_of(dataset, hits.get, tmp_path), everywhere(dataset, 1)
    if dataset.task.scored_as == "lines" and shape != "span":
        # Only a span shows a whole definition; the others find its file.
        assert found.pop("line_f1") < 0.5 and found.pop("completeness") < 0.5
        del wanted["line_f1"], wanted["completeness"]
    assert found == pytest.approx(wanted)


def test_nonsense_scores_zero(dataset, tmp_path):
    nonsense = [at("no/such/file.py", 1), at(".py"), {"symbol_id": "nowhere.py::nothing"}]
    hits = dict.fromkeys(dataset.stored_queries["query_id"].to_pylist(), nonsense)
    if dataset.task.outside_is_neutral:
        hits = {
            query_id: [*nonsense, at(path, 10**6)] for query_id, path in unrelated_files(dataset)
        }
    assert scores_of(dataset, hits.get, tmp_path) == everywhere(dataset, 0)


def unrelated_files(dataset):
    """For each query, a file of its corpus of which its gold says nothing."""
    labelled = {(row["query_id"], row["path"]) for row in dataset.gold.to_pylist()}
    files = [row for row in dataset.symbols.to_pylist() if row["kind"] == "module"]
    for query in dataset.stored_queries.to_pylist():
        pairs = ((query["query_id"], f["path"]) for f in files if f["corpus"] == query["corpus"])
        yield next(pair for pair in pairs if pair not in labelled)
