"""Documents and their BEIR form."""

import json

import pytest

import evaluator
import groundtruth
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from groundtruth.publishing.beir import write_beir
from tests.groundtruth.samples import files_in, write_folder

SHOP = {
    "empty.py": "",
    "latin.py": b"# coding: latin-1\r\ndef caf\xe9():\r\n    pass\r\n",
    "my till.py": """\
        RATE = 2

        class Till:
            limit = 5

            @property
            def total(self):

                def pack(): ...
            @total.setter
            def total(self, value): ...
        """,
}
CASES = "question,expected\nsum it,Till.total\nnothing,[]\n"


@pytest.fixture
def dataset(tmp_path):
    (tmp_path / "cases.csv").write_text(CASES)
    repo = write_folder(tmp_path / "shop", SHOP)
    write_contents(
        build_from_folder("replay", repo, cases=tmp_path / "cases.csv"), tmp_path / "set"
    )
    return groundtruth.load(tmp_path / "set")


def test_a_function_is_whole_and_a_class_or_module_is_its_own_lines(dataset):
    assert {row["symbol_id"]: row["text"] for row in dataset.documents().to_pylist()} == {
        "latin.py::<module>": "# coding: latin-1",
        "latin.py::café": "def café():\n    pass",
        "my till.py::<module>": "RATE = 2",
        "my till.py::Till": "class Till:\n    limit = 5",
        "my till.py::Till.total": "    @property\n    def total(self):\n\n        def pack(): ...\n"
        "    @total.setter\n    def total(self, value): ...",
        "my till.py::Till.total.pack": "        def pack(): ...",
    }


@pytest.mark.slow
def test_an_export_has_beirs_files_and_ids_that_both_scorers_read(dataset, tmp_path):
    out, query, document = tmp_path / "beir", "replay-shop@1:shop:0001", "my%20till.py::Till.total"
    write_beir(dataset, out)
    write_beir(dataset, out)
    files = ["qrels.txt", "shop/corpus.jsonl", "shop/qrels/test.tsv", "shop/queries.jsonl"]
    assert files_in(out) == files
    trec, corpus, tsv, queries = ((out / name).read_text() for name in files)
    assert trec == f"{query} 0 {document} 1\n"
    assert tsv == f"query-id\tcorpus-id\tscore\n{query}\t{document}\t1\n"
    assert json.loads(queries) == {"_id": query, "text": "sum it"}
    assert document in [json.loads(line)["_id"] for line in corpus.splitlines()]

    file = tmp_path / "run.trec"
    file.write_text(f"{query} Q0 latin.py::<module> 1 2 x\n{query} Q0 {document} 2 1 x\n")
    [by_qrels] = evaluator.score(file, qrels=out / files[2], measures=["mrr"])
    [by_gold] = evaluator.score(file, dataset=dataset.folder, measures=["mrr"])
    # The gold also counts the query with no answer, which the run lacks.
    assert [score.measures["mrr"].value for score in (by_qrels, by_gold)] == [0.5, 0.25]


def test_an_export_leaves_other_files_alone(dataset, tmp_path):
    with pytest.raises(groundtruth.InputError, match="which is no part of this export"):
        write_beir(dataset, tmp_path)
    assert files_in(tmp_path / "shop") == list(SHOP)


def test_a_task_that_is_no_search_has_no_beir_form(tmp_path):
    with pytest.raises(groundtruth.InputError, match="has no BEIR form"):
        write_beir(groundtruth.load("callers-python-dev"), tmp_path / "beir")
