import pytest

from groundtruth.dataset import released
from submissions.formats import runfiles
from tests.evaluator.toy import Toy, write_record


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """Makes a toy the only released dataset, and bundles runs of it in place of the real ones."""
    monkeypatch.setattr(runfiles, "SYSTEMS", tmp_path / "systems")
    monkeypatch.setattr(released, "FOLDER", tmp_path)

    def add(toy, name, answers, version="1.0", **record):
        file = toy.run(answers, f"systems/{name}/runs/{version}/toy@1.jsonl")
        (tmp_path / "systems" / name / "system.toml").touch()
        write_record(file.parent, name, version, **record)

    return add
