"""The importers of CoSQA, CodeSearchNet and AdvTest."""

import ast
import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaluator
import groundtruth
from groundtruth.building.build import build_pinned
from groundtruth.corpora.derived.functions import lay_out
from groundtruth.corpora.opening import open_corpus
from groundtruth.dataset.storage import write_contents
from tests.groundtruth.examples import examples, run

SOURCES = Path(os.environ.get("PLUMBRANK_SOURCES", "absent"))
needs_upstream = pytest.mark.skipif(
    not (SOURCES / "cosqa").is_dir(), reason="PLUMBRANK_SOURCES lacks the upstream files"
)
SAMPLES = {
    "codesearchnet": ("codesearchnet/train_sample_raw.jsonl", "code_tokens", 98),
    "advtest": ("advtest/test_sample_raw.jsonl", "function_tokens", 97),
}
"""With the field of the tokens, and how many of the 100 functions are not Python 2."""


def row(query, body="return 1", **more):
    code = f'def Func():\n    """{query}"""\n    {body}'
    tokens = ["def", "Func", "(", ")", ":", *body.split()]
    return {"code": code, "code_tokens": tokens, "docstring_tokens": query.split()} | more


def built(name, folder, rows):
    file = folder / "rows.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_contents(build_pinned(name, cases=file), folder / "set")
    return groundtruth.load(folder / "set")


def parses(code):
    try:
        return bool(ast.parse(code))
    except SyntaxError:
        return False


@needs_upstream
@pytest.mark.slow
@pytest.mark.network
def test_plain_bm25_on_cosqa_lands_on_the_figure_of_the_upstream_files(tmp_path):
    import bm25s
    from Stemmer import Stemmer

    def tokens(texts):
        split = [re.sub(r"_|(?<=[a-z0-9])(?=[A-Z])", " ", text) for text in texts]
        return bm25s.tokenize(split, stopwords="en", stemmer=Stemmer("english"), return_ids=False)

    run(examples("public-sets.md", "sh")[0], tmp_path)
    dataset = groundtruth.load("search-cosqa")
    _, ids, texts = dataset.documents().to_pydict().values()
    queries = dataset.queries.to_pydict()
    assert (len(ids), len(queries["text"])) == (6267, 500)
    retriever = bm25s.BM25()
    retriever.index(tokens(texts))
    # The ranks past 200 add 0.0002 to the mean.
    found, _ = retriever.retrieve(tokens(queries["text"]), k=200)
    with (tmp_path / "run.jsonl").open("w") as file:
        for query_id, best in zip(queries["query_id"], found, strict=True):
            hits = [{"symbol_id": ids[n]} for n in best]
            print(json.dumps({"query_id": query_id, "hits": hits}), file=file)
    [score] = evaluator.score(tmp_path / "run.jsonl", measures=["mrr"])
    assert score.measures["mrr"].value == pytest.approx(0.347, abs=0.01)


@needs_upstream
@pytest.mark.slow
@pytest.mark.network
def test_a_cosqa_query_of_an_unknown_snippet_is_refused(tmp_path):
    with pytest.raises(groundtruth.InputError, match=r"rows.jsonl:1: its retrieval_idx is not"):
        built("search-cosqa", tmp_path, [{"doc": "sort a list", "retrieval_idx": 6267}])


@needs_upstream
@pytest.mark.filterwarnings("ignore:.*invalid escape")
@pytest.mark.slow
@pytest.mark.network
def test_the_manuals_imports_hold_the_tokens_of_the_samples_and_nothing_else(tmp_path):
    packed = gzip.compress((SOURCES / SAMPLES["codesearchnet"][0]).read_bytes())
    (tmp_path / "python_test_0.jsonl.gz").write_bytes(packed)
    shutil.copy(SOURCES / SAMPLES["advtest"][0], tmp_path / "test.jsonl")
    run(examples("public-sets.md", "sh")[1], tmp_path)
    for name, (file, field, python_3) in SAMPLES.items():
        rows = [json.loads(line) for line in (SOURCES / file).read_text().splitlines()]
        dataset = groundtruth.load(tmp_path / name)
        _, ids, texts = dataset.documents().to_pydict().values()
        assert ["".join(text.replace("\\\n", "").split()) for text in texts] == [
            "".join("".join(row[field]).replace("\\\n", "").split()) for row in rows
        ]
        assert sum(map(parses, texts)) == python_3
        asked = {query["query_id"]: query["text"] for query in dataset.queries.to_pylist()}
        assert {g["symbol_id"]: asked[g["query_id"]] for g in dataset.gold.to_pylist()} == {
            id: " ".join(row["docstring_tokens"]) for id, row in zip(ids, rows, strict=True)
        }


@needs_upstream
@pytest.mark.slow
@pytest.mark.network
def test_advtests_toy_example_gets_its_published_mrr(tmp_path):
    rows, answers = (
        [json.loads(line) for line in (SOURCES / "advtest" / name).read_text().splitlines()]
        for name in ("evaluator-test.jsonl", "evaluator-predictions.jsonl")
    )
    dataset = built("search-advtest", tmp_path, [row(r["url"], r["function"]) for r in rows])
    ids = {query["text"]: query["query_id"] for query in dataset.queries.to_pylist()}
    paths = {r["idx"]: f"snippets/{n:05}.py" for n, r in enumerate(rows)}
    with (tmp_path / "run.jsonl").open("w") as file:
        for answer in answers:
            hits = [{"path": paths[idx], "start_line": 2} for idx in answer["answers"]]
            print(json.dumps({"query_id": ids[answer["url"]], "hits": hits}), file=file)
    [score] = evaluator.score(tmp_path / "run.jsonl", dataset=dataset.folder, measures=["mrr"])
    assert round(score.measures["mrr"].value, 4) == 0.4233


@pytest.mark.parametrize(
    ("raw", "tokens", "laid"),
    [
        ('def f():\r\n  r"""Say "x"."""\r\n  "x"', 'def f ( ) : "x"', 'def f():\n  "x"\n'),
        (
            "def real(a):\n  # Secret.\n  a",
            "def Func ( arg_0 ) : arg_0",
            "def Func(arg_0):\n  arg_0\n",
        ),
        ("def f():\n  '''Doc.'''\n  ''", "def f ( ) : ''", "def f():\n  ''\n"),
        ("", "def f ( ) : #note pass", "def f ( ) : #note\npass\n"),
    ],
)
def test_tokens_take_the_layout_of_the_raw_code_and_none_of_its_words(raw, tokens, laid):
    assert lay_out(tokens.split(), raw) == laid


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "(", "'s'", "#c", '"'])), st.text("ab('s\"#c \n"))
@pytest.mark.slow
def test_a_snippet_is_always_its_tokens(tokens, raw):
    assert "".join(lay_out(tokens, raw).split()) == "".join(tokens)


@pytest.mark.slow
def test_copies_are_alternatives_and_a_query_in_its_code_is_dropped(cache, tmp_path):
    rows = [row("Give one"), row("Count it"), row("return 2", "return 2"), row("", "pass")]
    dataset = built("search-advtest", tmp_path, rows)
    assert sorted(dataset.queries["text"].to_pylist()) == ["Count it", "Give one"]
    assert dataset.gold["answer"].to_pylist() == [1] * 4
    assert (len(dataset.manifest.dropped), dataset.documents().num_rows) == (2, 4)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"code_tokens": "def f"}, "it has no list of tokens"),
        ({"language": "go"}, "it is not Python"),
    ],
)
def test_a_row_of_another_kind_is_refused_with_its_line(cache, tmp_path, wrong, message):
    with pytest.raises(groundtruth.InputError, match=f"rows.jsonl:2: {message}"):
        built("search-codesearchnet", tmp_path, [row("Give one"), row("Count it", **wrong)])


@pytest.mark.slow
def test_the_hub_is_read_once_under_its_own_column_names(cache, monkeypatch):
    import datasets

    def load_dataset(*arguments, split):
        calls.append((*arguments, split))
        if len(calls) == 1:
            raise ConnectionError
        names = ["func_code_string", "func_code_tokens", "func_documentation_tokens"]
        return datasets.Dataset.from_list([dict(zip(names, row("Give one").values(), strict=True))])

    calls = []
    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    with pytest.raises(groundtruth.InputError, match="give its test file with --cases"):
        build_pinned("search-codesearchnet")
    [record] = build_pinned("search-codesearchnet").manifest.corpora
    assert open_corpus(record).files == {"snippets/00000.py": b"def Func():\n    return 1\n"}
    assert calls == [("code-search-net/code_search_net", "python", "test")] * 2
