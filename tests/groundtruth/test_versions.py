"""Adding a corpus and releasing a second version, both done in a clone as the manual says."""

import json
import re
import shutil

import pytest

import groundtruth
from tests.groundtruth.examples import clone, examples, run

*_, PIN, TWO_ROWS = examples("add-a-task.md", "toml")

pytestmark = [pytest.mark.slow, pytest.mark.network]


def test_adding_a_corpus_changes_no_dataset(tmp_path):
    with (clone(tmp_path) / "groundtruth/corpora.toml").open("a") as file:
        file.write(PIN.replace('"test"', '"dev"'))
    newest = groundtruth.load("symbol-python-dev")
    assert run("groundtruth verify symbol-python-dev", tmp_path) == f"{newest.id}: ok\n"


WITHDRAWAL = """
[[erratum]]
query_id = "importers-python@{major}:flask:0001"
action = "withdraw"
evidence = "src/flask/app.py:1"
"""

SYSTEM = "submissions/systems/ripgrep"

BOARDS = """\
from leaderboard.boards.ranking import rankings_of
from submissions.registry.folder import open_system

for ranking in rankings_of([open_system("ripgrep")]):
    if ranking.dataset.task.name == "importers":
        print(ranking.dataset.id, ranking.dataset.is_superseded, ranking.page, *ranking.rows)
"""


@pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
def test_two_versions_both_load_run_score_take_errata_and_keep_a_board(tmp_path):
    copy = clone(tmp_path, runs_of=["importers-python"])
    rows = copy / "groundtruth/datasets.toml"
    rows.write_text(re.sub(r'"importers-python@1" = .*', TWO_ROWS, rows.read_text()))

    def release(version):
        name = f"importers-python@{version}"
        run(f"groundtruth build {name.partition('.')[0]} --out groundtruth/released/{name}", copy)

    release("2.0")
    for major in (1, 2):
        run(f"submissions run ripgrep importers-python@{major} --corpus flask --out new", copy)
    (second,) = copy.glob("new/**/importers-python@2.jsonl*")
    shutil.copy(second, next(copy.glob(f"{SYSTEM}/runs/*")))

    with (copy / "groundtruth/errata.toml").open("a") as file:
        file.write(WITHDRAWAL.format(major=1) + WITHDRAWAL.format(major=2))
    release("2.1")
    (copy / "groundtruth/builders/structure/importers.py").rename(copy / "importers.txt")
    release("1.1")  # A kept version needs no builder.
    assert run("groundtruth verify importers-python@1.0 importers-python@1", copy) == (
        "importers-python@1.0: ok\nimporters-python@1.1: ok\n"
    )
    (copy / "importers.txt").rename(copy / "groundtruth/builders/structure/importers.py")
    assert run("groundtruth verify importers-python", copy) == "importers-python@2.1: ok\n"

    first = groundtruth.load("importers-python@1.0").manifest.query_count
    scores = json.loads(run("evaluator score new --format json", copy))
    assert {score["dataset"]: score["queries"] for score in scores} == {
        "importers-python@1.1": first - 1,
        "importers-python@2.1": 11,
    }
    assert all(score["measures"]["f1"]["value"] > 0 for score in scores)
    assert sorted(run(BOARDS, copy, python=True).splitlines()) == [
        "importers-python@1.1 True importers-python ripgrep",
        "importers-python@2.1 False importers-python@2 ripgrep",
    ]
