"""With version 2 of a dataset released beside version 1, either can be run and stored."""

import json

import pytest
from click.testing import CliRunner

from groundtruth.dataset import released
from submissions.cli import app
from tests.submissions.fakes import fake_system
from tests.versions import copy_as_version

pytestmark = [pytest.mark.slow, pytest.mark.network]


@pytest.fixture
def two_versions(shop, tmp_path, monkeypatch):
    for major in (1, 2):
        copy_as_version(shop.folder, tmp_path / f"released/symbol-market@{major}.0", major)
    monkeypatch.setattr(released, "FOLDER", tmp_path / "released")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("named", "stored"),
    [
        ([], ["symbol-market@2"]),
        (["symbol-market"], ["symbol-market@2"]),
        (["symbol-market@1"], ["symbol-market@1"]),
        (["symbol-market@1", "symbol-market"], ["symbol-market@1", "symbol-market@2"]),
    ],
)
def test_a_bare_name_runs_the_current_version_and_a_major_runs_the_kept_one(
    two_versions, tmp_path, named, stored
):
    system = fake_system(tmp_path)
    for words in (["run", str(system), *named, "--limit", "1"], ["store", str(system)]):
        assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert sorted(f.name for f in system.glob("runs/1.0/*.gz")) == [f"{d}.jsonl.gz" for d in stored]
    answers = [json.loads((tmp_path / f"runs/fake/{d}.jsonl").read_text()) for d in stored]
    assert [line["query_id"] for line in answers] == [f"{d}:market:0001" for d in stored]
    assert all("hits" in line for line in answers)
