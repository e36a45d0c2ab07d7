"""Sweeps over every released dataset that is answered with hits alone."""

import os
from collections import defaultdict
from dataclasses import replace

import pyarrow.compute as pc
import pytest

import evaluator
import groundtruth
from tests.evaluator.toy import at, write_lines
from tests.versions import swept

pytestmark = pytest.mark.slow


@pytest.fixture(
    params=swept(d for d in groundtruth.datasets() if d.task.scored_as not in ("script", "outcome"))
)
def dataset(request):
    if not (request.param.is_here or os.environ.get("PLUMBRANK_SOURCES")):
        pytest.skip("it is imported, and PLUMBRANK_SOURCES does not name its upstream files")
    return replace(request.param)  # A copy, so that its tables are freed after the test.


QUALITY = ["success@1", "mrr", "recall@100", "ndcg@10", "map", "all_found@100", "discrimination"]
MEASURES = {
    "ranked": [form + name for form in ("", "file_", "exact_") for name in QUALITY],
    "set": [
        f + m for f in ("", "file_") for m in ("f1", "precision", "strict_precision", "recall")
    ],
    "lines": [form + name for form in ("", "file_") for name in ("line_f1", "completeness")],
}


SHAPES = ["symbol_id", "line", "span"]
SPAN = ["corpus", "symbol_id", "path", "kind", "start_line", "def_line", "end_line"]
ALTERNATIVES = {"first alternative": 1, "last alternative": -1}


def test_the_gold_scores_one_in_every_shape_and_nonsense_scores_zero(dataset, tmp_path):
    """The runs are scored together, so that the dataset is loaded once."""
    runs = {"nonsense": nonsense(dataset), **gold_runs(dataset)}
    files = [
        write_lines(tmp_path / f"{name}.jsonl", [{"query_id": q, "hits": run[q]} for q in run])
        for name, run in runs.items()
    ]
    measures = MEASURES[dataset.task.scored_as]
    scores = evaluator.score(*files, dataset=dataset.id, measures=measures)
    assert [score.system for score in scores] == list(runs)
    for score in scores:
        found = {name: estimate.value for name, estimate in score.measures.items()}
        wanted = dict.fromkeys(measures, int(score.system != "nonsense"))
        if dataset.task.scored_as == "lines" and score.system.startswith(("symbol_id", "line")):
            # Only a span shows a whole definition; the others find its file.
            assert found.pop("line_f1") < 0.5 and found.pop("completeness") < 0.5
            del wanted["line_f1"], wanted["completeness"]
        assert found == pytest.approx(wanted), score.system


def gold_runs(dataset):
    """The right answers in each shape, with the first alternatives first and with the last."""
    corpora = {row["query_id"]: row["corpus"] for row in dataset.stored_queries.to_pylist()}
    right = dataset.gold.filter(pc.field("label") == "right")
    symbols, owned = {}, defaultdict(list)
    for row in (
        dataset.symbols.filter(pc.field("path").isin(right["path"])).select(SPAN).to_pylist()
    ):
        symbols[row["corpus"], row["symbol_id"]] = row
        if row["kind"] != "module":
            owned[row["corpus"], row["path"]].append(row)

    def line_of(symbol):
        """The def line; of a module, a line that no definition owns."""
        inner = owned[symbol["corpus"], symbol["path"]] * (symbol["kind"] == "module")
        lines = range(symbol["def_line"], symbol["end_line"] + 1)
        return next(
            n for n in lines if not any(d["start_line"] <= n <= d["end_line"] for d in inner)
        )

    runs = {}
    for alternative, step in ALTERNATIVES.items():
        hits = {shape: {query_id: [] for query_id in corpora} for shape in SHAPES}
        for row in sorted(right.to_pylist()[::step], key=lambda row: -row["grade"]):
            symbol = symbols[corpora[row["query_id"]], row["symbol_id"]]
            shapes = {
                "symbol_id": {"symbol_id": symbol["symbol_id"]},
                "line": at(symbol["path"], line_of(symbol)),
                "span": at(symbol["path"], symbol["start_line"], symbol["end_line"]),
            }
            if symbol["kind"] == "module" and dataset.task.scored_as == "ranked":
                shapes["span"] = shapes["line"]  # A whole file is a window there.
            for shape, hit in shapes.items():
                hits[shape][row["query_id"]].append(hit)
        # Where no query has two right rows, the second order repeats the first.
        runs |= {f"{s}, {alternative}": run for s, run in hits.items() if run not in runs.values()}
    return runs


def nonsense(dataset):
    hits = [at("no/such/file.py", 1), at(".py"), {"symbol_id": "nowhere.py::nothing"}]
    if dataset.task.outside_is_neutral:
        return {query_id: [*hits, at(path, 10**6)] for query_id, path in unrelated_files(dataset)}
    return dict.fromkeys(dataset.stored_queries["query_id"].to_pylist(), hits)


def unrelated_files(dataset):
    """For each query, a file of its corpus of which its gold says nothing."""
    labelled = {(row["query_id"], row["path"]) for row in dataset.gold.to_pylist()}
    files = dataset.symbols.filter(pc.field("kind") == "module").to_pylist()
    for query in dataset.stored_queries.to_pylist():
        pairs = ((query["query_id"], f["path"]) for f in files if f["corpus"] == query["corpus"])
        yield next(pair for pair in pairs if pair not in labelled)
