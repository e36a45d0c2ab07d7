"""A board's bare name means the newest version that the runs answer, and NAME@MAJOR only itself."""

import json

import pytest

import evaluator
from evaluator.reading.runs import find_runs
from evaluator.with_model.judge.judging import _version_answered
from groundtruth.errors import InputError
from tests.evaluator.toy import GOLD, write_lines
from tests.versions import copy_as_version


@pytest.fixture
def run(toy, bundle, tmp_path):
    """Writes a run of some versions of the toy, of which 1 and 2 are released."""
    copy_as_version(toy.folder, tmp_path / "toy@2.0", 2)

    def write(name, *majors):
        lines = json.dumps(toy.lines(GOLD))
        own = [line for n in majors for line in json.loads(lines.replace("@1:", f"@{n}:"))]
        return write_lines(tmp_path / f"{name}.jsonl", own)

    return write


@pytest.mark.parametrize("options", [{}, {"dataset": "toy"}], ids=["board", "dataset too"])
@pytest.mark.parametrize(
    ("a", "b", "meant"),
    [([1], [1], "1"), ([1, 2], [1], "1"), ([1, 2], [1, 2], "2"), ([2], [1, 2], "2")],
)
def test_a_bare_name_is_the_newest_version_in_common(run, capsys, a, b, meant, options):
    runs = run("a", *a), run("b", *b)
    [found] = evaluator.compare(*runs, board="toy", **options)
    assert found.dataset == f"toy@{meant}.0"
    assert ("toy means toy@1 here" in capsys.readouterr().err) == (meant == "1")
    assert _version_answered("toy", find_runs(runs)).id == f"toy@{meant}.0"


def test_runs_of_different_versions_are_never_set_side_by_side(run):
    with pytest.raises(InputError, match=r"different versions.*\(toy@2 by new; toy@1 by old\)"):
        evaluator.score(run("old", 1), run("new", 2), board="toy")


def test_a_major_version_never_means_another(run):
    with pytest.raises(InputError, match="old: no answers to toy@2"):
        evaluator.score(run("old", 1), dataset="toy", board="toy@2")


def test_an_old_file_scores_with_a_bare_dataset_and_no_board_keeps_every_version(run):
    assert [s.dataset for s in evaluator.score(run("old", 1), dataset="toy")] == ["toy@1.0"]
    assert [s.dataset for s in evaluator.score(run("both", 1, 2))] == ["toy@1.0", "toy@2.0"]


@pytest.mark.parametrize(("majors", "meant"), [([1], "toy@1"), ([1, 2], "toy@2")])
def test_an_export_holds_one_version(run, majors, meant):
    lines = evaluator.to_trec(run("mine", *majors), board="toy").splitlines()
    assert {line.partition(":")[0] for line in lines} == {meant}


def test_a_board_opens_at_its_newest_version_with_a_stored_run(run, toy, bundle, capsys):
    bundle(toy, "early", GOLD)
    assert [(s.system, s.dataset) for s in evaluator.score(board="toy")] == [("early", "toy@1.0")]
    assert "toy@2 has no stored run" in capsys.readouterr().err
    bundle(toy, "late", GOLD)
    run("systems/late/runs/1.0/toy@2", 2)
    assert [(s.system, s.dataset) for s in evaluator.score(board="toy")] == [("late", "toy@2.0")]
