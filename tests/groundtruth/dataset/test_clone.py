"""The commands run in a clone, while the package that they import lies elsewhere."""

import shutil

import pytest

import groundtruth
from groundtruth import InputError, cli
from groundtruth.building import build
from groundtruth.dataset.clone import INSTALLED, refuse_unread_edits
from groundtruth.dataset.storage import read_contents
from submissions.formats.runfiles import bundled_systems

FILES = ["errata.toml", "datasets.toml", "corpora.toml"]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "groundtruth").mkdir()
    for name in FILES:
        shutil.copy(INSTALLED / "groundtruth" / name, tmp_path / "groundtruth")
    monkeypatch.chdir(tmp_path / "groundtruth")
    return tmp_path


def build_into(out):
    cli.app(["build", "routes-python@1", "--out", str(out)], standalone_mode=False)


@pytest.mark.parametrize("name", FILES)
def test_a_build_stops_at_an_edit_that_it_would_not_read(clone, name):
    refuse_unread_edits()
    with (clone / "groundtruth" / name).open("a") as file:
        file.write("[[erratum]]\n")
    with pytest.raises(InputError, match=rf"{name}: differs from the installed .* pip install -e"):
        build_into(clone / "out")
    assert not (clone / "out").exists()


def test_a_folder_is_never_named_for_a_version_that_it_does_not_hold(clone, monkeypatch):
    first = read_contents(groundtruth.load("routes-python@1.0"))
    monkeypatch.setattr(build, "build_pinned", lambda *_: first)
    with pytest.raises(InputError, match=r"the one built, which is routes-python@1\.0\."):
        build_into(clone / "routes-python@1.1")
    assert not (clone / "routes-python@1.1").exists()
    build_into(clone / "routes-python@1.0")
    assert groundtruth.load(clone / "routes-python@1.0").id == "routes-python@1.0"


@pytest.mark.parametrize(
    ("listing", "installed", "added"),
    [
        (bundled_systems, "ctags", "submissions/systems/mytool/system.toml"),
        (groundtruth.datasets, "routes-python@1.0", "groundtruth/released/x@1.1/dataset.json"),
    ],
)
def test_a_folder_that_only_the_clone_has_draws_one_warning(
    clone, capsys, listing, installed, added
):
    new = clone / added
    for file in (new, new.parents[1] / installed / new.name):
        file.parent.mkdir(parents=True)
        file.touch()
    listing()
    listing()
    (warning,) = capsys.readouterr().err.splitlines()
    assert f"holds {new.parent.name}, which the installed plumbrank lacks" in warning
