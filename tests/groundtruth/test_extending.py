"""The manual's page on adding a task, a corpus and a measure, followed in a clone."""

import json
from pathlib import Path
from textwrap import indent

import pyarrow.parquet as pq
import pytest

from tests.groundtruth.examples import ROOT, clone, examples, run
from tests.groundtruth.samples import files_in, write_folder

PAGE = "add-a-task.md"
BUILDER, ROW, MEASURE = examples(PAGE, "python")
BUILD, FETCH, SCORE = examples(PAGE, "sh")
DATASET, OWN_CODE, PIN, _ = examples(PAGE, "toml")

pytestmark = [pytest.mark.slow, pytest.mark.network]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return clone(tmp_path_factory.mktemp("clone"))


def add(file, text, after=None):
    old = file.read_text(encoding="utf-8")
    assert after is None or old.count(after) == 1
    file.write_text(old.replace(after, after + text) if after else f"{old}\n{text}", "utf-8")


def test_a_task_is_a_builder_and_a_row(copy):
    (copy / "groundtruth/builders/lookup/nested.py").write_text(BUILDER)
    add(copy / "groundtruth/tasks.py", indent(ROW, " " * 8), after="    for task in [\n")
    add(copy / "groundtruth/datasets.toml", DATASET, after="\n[datasets]\n")
    add(copy / "groundtruth/datasets.toml", OWN_CODE, after="\n[own_code]\n")
    run(BUILD, copy)
    assert "md5_utf8" in pq.read_table(copy / "nested-dev/queries.parquet")["name"].to_pylist()

    write_folder(copy / "shop", {"till.py": "def pay():\n    def round_up(): ...\n"})
    answer = {"query_id": "nested-shop@1:shop:0001", "hits": [{"path": "till.py", "start_line": 2}]}
    (copy / "mine.jsonl").write_text(json.dumps(answer))
    run("groundtruth build nested --repo shop --out set", copy)
    (score,) = json.loads(run("evaluator score mine.jsonl --dataset set --format json", copy))
    assert (score["queries"], score["measures"]["success@1"]["value"]) == (1, 1)


def test_a_corpus_is_one_table(copy):
    add(copy / "groundtruth/corpora.toml", PIN)
    assert "src/iniconfig/_parse.py" in files_in(Path(run(FETCH, copy).strip()))


def test_a_measure_is_one_definition_and_one_value(copy):
    add(copy / "evaluator/measures/definitions.py", MEASURE)
    assert "rbp@10" in run(SCORE, copy)

    test = copy / "test_measures.py"
    test.write_bytes((ROOT / "tests/evaluator/measures/test_measures.py").read_bytes())
    add(test, '"rbp": 0.2624,', after="ON_PAPER = {")
    assert "1 passed" in run(f"pytest -q {test.name} -k wrong_right_decoy_right", copy)
