"""A language is one folder: toy/ is put into a copy of the package, and nothing else changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import groundtruth
from tests.groundtruth.samples import write_folder

pytestmark = [pytest.mark.slow, pytest.mark.network]

SHOP = {
    "till.toy": "to pay\nto sell\n  pay\nto refund\n  bank.pay\n",
    "bank.toy": "to pay\n",
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    top = tmp_path_factory.mktemp("toy")
    package = Path(groundtruth.__file__).parent
    shutil.copytree(package, top / "groundtruth", ignore=shutil.ignore_patterns("released"))
    (top / "groundtruth" / "released").symlink_to(package / "released")
    shutil.copytree(Path(__file__).with_name("toy"), top / "groundtruth" / "languages" / "toy")
    shop = write_folder(top / "shop", SHOP)

    def run(task):
        command = [sys.executable, "-c", "from groundtruth.cli import main; main()"]
        command += ["build", task, "--repo", shop, "--out", top / task]
        environment = os.environ | {"PYTHONPATH": str(top)}
        done = subprocess.run(command, cwd=top, env=environment, capture_output=True, text=True)
        return done, top / task

    return run


def test_a_dataset_is_built_on_it_with_the_shared_label_rules(build):
    done, folder = build("callers")
    assert done.returncode == 0, done.stderr
    dataset = groundtruth.load(folder)
    assert dataset.manifest.language == "toy"
    assert dataset.manifest.builder["toy-linker"] == "1.0"
    asked = {q["query_id"]: q["path"] for q in dataset.queries.to_pylist() if q["name"] == "pay"}
    gold = {
        (asked[row["query_id"]], row["symbol_id"]): row["label"]
        for row in dataset.gold.to_pylist()
        if row["query_id"] in asked and row["label"] != "neutral"
    }
    assert gold == {
        ("till.toy", "till.toy::sell"): "right",
        ("till.toy", "till.toy::refund"): "decoy",
        ("bank.toy", "till.toy::refund"): "right",
        ("bank.toy", "till.toy::sell"): "decoy",
    }


def test_a_task_that_it_does_not_declare_is_refused(build):
    done, _ = build("impact")
    assert done.returncode == 2
    assert "is in Toy, which has no impact task" in done.stderr
