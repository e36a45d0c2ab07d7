from dataclasses import replace

import pytest

import groundtruth
from groundtruth.builders.edits import upgrade
from groundtruth.building.build import build_row
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.corpora.derived import subpackage
from groundtruth.dataset.declarations import declared
from groundtruth.dataset.storage import write_contents
from submissions.runner import polling, scripts
from tests.submissions.scripts.fakes import Clock, figures, played, saved

ROOMS = "abcdefgh"


def function(name, body="return 1"):
    return f"def {name}():\n    {body}\n\n\n"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def built(task, corpus, folder, **changes):
    """With a dev twin's quotas, so that freshness has one edit of each kind; but ranked."""
    row = replace(declared(f"{task}-python-dev"), name=f"{task}-toy", corpora=["p-1"], **changes)
    write_contents(build_row(row, repo=corpus), folder)
    return groundtruth.load(folder)


@pytest.fixture(scope="session")
def house(tmp_path_factory):
    """Eight like files, so that each edit has one to itself. Three tests call into each."""
    files = {"house/__init__.py": "", "house/base.py": function("helper")}
    for room in ROOMS:
        files[f"house/{room}.py"] = "from house.base import helper\n\n\n" + "".join(
            [
                function(f"anchor_{room}"),
                function(f"user_{room}", "return helper()"),
                *(function(f"spare_{room}{n}") for n in range(2)),
            ]
        )
        files[f"tests/test_{room}.py"] = f"from house.{room} import anchor_{room}\n\n\n" + "".join(
            function(f"test_{room}{n}", f"anchor_{room}()") for n in range(3)
        )
    return folder_corpus(write(tmp_path_factory.mktemp("code") / "house", files), "python")


@pytest.fixture(scope="session")
def edits(house, tmp_path_factory):
    return built("freshness", house, tmp_path_factory.mktemp("freshness"))


@pytest.fixture(scope="session")
def calls(house, tmp_path_factory):
    return built("freshness-callers", house, tmp_path_factory.mktemp("calls"))


@pytest.fixture(scope="session")
def gate(house, tmp_path_factory):
    return built("gate", house, tmp_path_factory.mktemp("gate"))


@pytest.fixture(scope="session")
def memory(house, tmp_path_factory):
    return built("memory", house, tmp_path_factory.mktemp("memory"))


@pytest.fixture
def release(tmp_path, monkeypatch):
    """One function is removed with its file, two are added, and one of the rest is watched."""
    kept = "".join(function(f"kept_{n}") for n in "abcd")
    sides = {
        "old": {"p/core.py": kept, "p/legacy.py": function("retired")},
        "new": {"p/core.py": kept + function("young"), "p/extra.py": function("younger")},
    }
    corpora = {s: folder_corpus(write(tmp_path / s, files), "python") for s, files in sides.items()}
    for module in (upgrade, subpackage):
        monkeypatch.setattr(module, "derive", lambda name, side: corpora[side])
    return built("upgrade", None, tmp_path / "upgrade")


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (polling, scripts):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def play(clock, tmp_path_factory):
    return lambda tool, dataset: played(tool, dataset, clock, tmp_path_factory.mktemp("play"))


@pytest.fixture
def score(play, tmp_path):
    return lambda tool, dataset, **o: figures(saved(play(tool, dataset), tmp_path), dataset, **o)
