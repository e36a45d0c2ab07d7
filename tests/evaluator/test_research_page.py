"""Each example of the manual's page for researchers runs."""

import json
import re

import pytest

from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from tests.groundtruth import samples
from tests.groundtruth.examples import examples, run

pytestmark = pytest.mark.slow

MODEL, RANKING, PAPER, BY_QUERY, TO_TREC, MTEB = examples("research.md", "python")
[COMMANDS] = examples("research.md", "sh")
EXPORT, OURS, THEIRS, BASELINE = COMMANDS.splitlines()
IN_MANUAL = "search-python-dev"
SMALL_CASES = """\
question,expected
put more goods on the shelves,restock
hand over proof of purchase,print_receipt; open_drawer
"""


@pytest.mark.network
def test_the_retriever_ranks_each_query_within_its_own_corpus(tmp_path):
    """With every document alike, a ranking of all of them would hold the first corpus alone."""
    alike = "import numpy as np\ndef embed(text): return np.ones(2)\n"
    corpora = "print(*sorted({q.split(':')[1] for q in runs['code']}))\n"
    own = (
        "for q, found in runs['code'].items():\n"
        "    assert set(found) <= set(ids[corpora == q.split(':')[1]])\n"
    )
    printed = run(alike + RANKING + own + corpora, tmp_path, python=True)
    assert printed.endswith("cookiecutter-blanked requests-blanked\n")


@pytest.mark.parametrize("name", ["small", pytest.param(IN_MANUAL, marks=pytest.mark.heavy)])
@pytest.mark.network
def test_the_retriever_scores_the_same_here_and_in_ir_measures(tmp_path, name):
    for package in ("onnxruntime", "tokenizers"):
        pytest.importorskip(package, reason="the example needs the baselines extra")
    (tmp_path / "cases.csv").write_text(SMALL_CASES)
    repo = samples.write_folder(tmp_path / "shop", samples.SHOP)
    small = build_from_folder("replay", repo, cases=tmp_path / "cases.csv")
    write_contents(small, tmp_path / "small")

    program = (MODEL + RANKING + TO_TREC).replace(IN_MANUAL, name)
    assert "| # | system | ndcg@10 | mrr@10 |" in run(program, tmp_path, python=True)

    run(EXPORT.replace(IN_MANUAL, name), tmp_path)
    [score] = json.loads(run(f"{OURS} --format json", tmp_path))
    figures = [measure["value"] for measure in score["measures"].values()]
    outside = re.findall(r"\t([\d.]+)", run(THEIRS, tmp_path))
    assert figures == pytest.approx(list(map(float, outside)), abs=5e-5)
    assert 0.2 < figures[0] < 1


def test_the_examples_of_bundled_systems(tmp_path):
    printed = run(PAPER + BY_QUERY, tmp_path, python=True)
    assert re.search(r"\| c \| hybrid \| 0\.\d+ᵃ", printed)
    assert r"\toprule" in printed and "mrr@10: double" in printed
    run(BASELINE, tmp_path)
    first = (tmp_path / "bm25.trec").read_text().partition("\n")[0]
    assert re.fullmatch(r"search-python@\S+ Q0 \S+::\S+ 1 \d+ bm25", first)


@pytest.mark.heavy
@pytest.mark.network
def test_the_export_runs_in_mteb(tmp_path):
    pytest.importorskip("mteb", reason="MTEB and PyTorch are no dependencies of ours")
    run(EXPORT, tmp_path)
    assert 0.2 < float(run(MTEB, tmp_path, python=True).split()[-1]) < 1
