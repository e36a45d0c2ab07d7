"""Runs in memory get the checks and the figures of files."""

import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaluator
import groundtruth
from evaluator.reading.documents import document_id, symbol_id_of
from groundtruth import InputError
from groundtruth.publishing import beir
from tests.evaluator.toy import FILES, Toy

A, B = "toy@1:shop:0000", "toy@1:shop:0001"
CHARGE, ADD = "shop/pay.py::charge", "shop/pay.py::add"
SYMBOLS = sorted({f"{path}::{row[0]}" for path, rows in FILES.items() for row in rows})
ANSWER = st.lists(st.sampled_from([*SYMBOLS, "no such.py::f"]), max_size=6, unique=True)


def mrr(toy, run):
    return toy.score(run, measures="mrr", only_answered=True)[0].measures["mrr"].value


@pytest.mark.slow
@settings(derandomize=True, max_examples=8, deadline=None, database=None)
@given(st.lists(ANSWER, min_size=1, max_size=5), st.randoms())
def test_every_shape_gives_the_figures_of_the_file(tmp_path_factory, answers, random):
    toy = Toy(tmp_path_factory.mktemp("toy"))
    hits = [[{"symbol_id": symbol} for symbol in answer] for answer in answers]
    lists = dict(zip(toy.ids, answers, strict=False))
    rows = [
        {"query_id": query, "symbol_id": symbol, "score": -n}
        for query, answer in lists.items()
        for n, symbol in enumerate(answer or [None])
    ]
    random.shuffle(rows)
    shapes = {
        "file": toy.run(hits),
        "ids": lists,
        "hits": dict(zip(toy.ids, hits, strict=False)),
        "lines": toy.lines(hits),
        "scores": {q: {s: -own.index(s) for s in sorted(own)} for q, own in lists.items()},
        "arrow": pa.Table.from_pylist(rows),
    }
    found = [score.to_json() for score in toy.score(shapes)]
    assert [record.pop("system") for record in found] == list(shapes)
    assert found == [found[0]] * len(shapes)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_with_scores_and_no_ranks(toy, library):
    columns = {"query_id": [A, A], "doc_id": [CHARGE, ADD], "score": [0.1, 0.2]}
    assert mrr(toy, pytest.importorskip(library).DataFrame(columns)) == 0.5


def test_numpy_values_are_read_and_a_tie_goes_to_the_greater_id(toy):
    assert mrr(toy, {np.str_(A): np.array([ADD, CHARGE])}) == 0.5
    assert mrr(toy, {A: {ADD: np.float32(1), CHARGE: np.float32(1)}}) == 1


def test_a_loaded_dataset_serves_and_a_run_has_a_name(toy):
    [score] = evaluator.score({A: [CHARGE]}, dataset=groundtruth.load(toy.folder))
    assert (score.system, score.measures["success@1"].value) == ("run", 0.2)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({A: CHARGE}, f"run: query '{A}': the answer is .* Give a list"),
        ({"mine": {A: ["charge"]}}, f"mine: query '{A}': .*Write it as path::Qual.name"),
        ({A: {CHARGE: float("nan")}}, "the score of .* is nan. Give a finite number"),
        ({A: [(CHARGE, 1.0)]}, "a hit is a list or a pair"),
        ({A: {CHARGE}}, "Give a list of symbol ids, best first"),
        ({A: [{"path": "a.py", "start_line": 0}]}, "lines start at 1"),
        ({A: [CHARGE] * 1001}, "more than 1,000 hits"),
        ({"toy@1:shop:0099": []}, "run: unknown query 'toy@1:shop:0099'"),
        ({}, "run: the run is empty"),
        (["bm25", "ctags"], "a list of names is not a run"),
        (7, "a value of type int is not a run"),
        (
            pa.table({"query_id": [A, A], "rank": [1, 1], "doc_id": [ADD, CHARGE]}),
            "run, row 2: rank 1 of this query is also on row 1",
        ),
        (pa.table({"query_id": [A], "symbolid": [ADD]}), "Did you mean symbol_id"),
    ],
)
def test_a_bad_run_is_refused_with_its_place_and_remedy(toy, run, message):
    with pytest.raises(InputError, match=message):
        toy.score(run)


@pytest.mark.slow
def test_qrels_take_memory_and_ranx_json_under_other_libraries_names(tmp_path):
    import ir_measures

    (tmp_path / "qrels").write_text("q 0 my%20doc 1\n")
    scores = {"q": {"my doc": 1.0, "other": 2.0}}
    (tmp_path / "ranx.json").write_text(json.dumps(scores, indent=2))
    frame = pa.table({"q_id": ["q", "q"], "doc_id": ["my%20doc", "other"], "score": [1, 2]})
    runs = {"a": scores, "b": {"q": ["other", "my doc"]}, "c": frame, "d": tmp_path / "ranx.json"}
    names = [ir_measures.RR @ 10, "AP", "P_2", "ndcg_cut.1", "hit_rate@1", "recip_rank"]
    found = evaluator.score(runs, qrels=tmp_path / "qrels", measures=names)
    wanted = {"mrr@10": 0.5, "map": 0.5, "precision@2": 0.5, "recall@2": 1, "ndcg@1": 0}
    wanted |= {"success@1": 0, "mrr": 0.5}
    assert [{name: e.value for name, e in s.measures.items()} for s in found] == [wanted] * 4


@pytest.mark.parametrize("symbol", ["a b.py::f", 'x"%20.py::é', "app/%5Fa.ts::f", "a\u00a0\n::f"])
def test_a_document_id_is_the_beir_exports_and_reads_back(symbol):
    assert document_id(symbol) == beir.document_id(symbol)
    assert symbol_id_of(document_id(symbol)) == symbol_id_of(symbol) == symbol
