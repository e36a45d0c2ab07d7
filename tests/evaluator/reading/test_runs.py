"""Folders, shards, repeats, versions and partial runs."""

import pytest

import evaluator
from evaluator.scoring.results import Repeats
from groundtruth import InputError
from tests.evaluator.toy import GOLD, write_record

SILENT = [[]] * 5


def headlines(scores):
    return [(score.system, score.measures["success@1"].value) for score in scores]


@pytest.mark.slow
def test_shards_score_as_one_run_and_what_lies_beside_them_is_not_read(toy):
    folder = toy.run(GOLD[:2], "out/toy@1.shard-1-of-2.jsonl").parent
    toy.run([None, None, *GOLD[2:]], "out/toy@1.shard-2-of-2.jsonl")
    write_record(folder, "tool", stem="toy@1.shard-1-of-2")
    for name in ("toy@1.shard-1-of-2.trace.jsonl", "system.toml", ".partial.jsonl"):
        (folder / name).write_text("not predictions")
    assert headlines(toy.score(folder)) == [("tool", 1)]
    assert headlines(toy.score(*sorted(folder.glob("[!.]*")))) == [("tool", 1)]


def test_a_query_in_two_shards_is_refused(toy):
    toy.run(GOLD, "out/a.jsonl")
    with pytest.raises(InputError, match=r"b.jsonl:1: .* also on line 1 of .*a.jsonl"):
        toy.score(toy.run(GOLD, "out/b.jsonl").parent)


@pytest.mark.slow
def test_a_folder_of_folders_is_several_systems(toy):
    toy.run(GOLD, "runs/good/toy@1.jsonl")
    toy.run(SILENT, "runs/mute/toy@1.jsonl")
    toy.run(SILENT, "runs/.old/toy@1.jsonl")
    assert headlines(toy.score(toy.home / "runs")) == [("good", 1), ("mute", 0.2)]


@pytest.mark.slow
def test_a_system_means_its_newest_run_unless_a_version_is_given(toy, bundle):
    bundle(toy, "tool", SILENT, "1.9")
    bundle(toy, "tool", GOLD, "1.10")
    assert headlines(evaluator.score("tool", "tool@1.9")) == [("tool", 1), ("tool@1.9", 0.2)]
    assert headlines(evaluator.score(toy.home / "systems" / "tool")) == [("tool", 1)]


@pytest.mark.parametrize(
    ("old", "new_version", "labels"),
    [
        ("tool@1.0", "2.0", ("tool@1.0", "tool")),
        ("tool", "2.0", ("tool@1.0", "tool@2.0")),
        ("tool", "1.0", ("tool", "mine")),
    ],
)
@pytest.mark.slow
def test_two_runs_of_one_system_are_labelled_apart(
    toy, bundle, monkeypatch, old, new_version, labels
):
    bundle(toy, "tool", SILENT)
    write_record(toy.run(GOLD, "mine/toy@1.jsonl").parent, "tool", new_version)
    monkeypatch.chdir(toy.home)
    [found] = evaluator.compare(old, "mine")
    assert (found.a, found.b, found.difference.value) == (*labels, 0.8)


def test_a_run_of_other_queries_is_refused(toy):
    write_record(toy.run(GOLD, "out/toy@1.jsonl").parent, "tool", queries_digest="other")
    with pytest.raises(InputError, match=r"run\.json: its queries_digest is not that of toy@1\.0"):
        toy.score(toy.home / "out")


def test_a_bundled_run_of_a_dataset_that_is_not_at_hand_is_skipped(toy, bundle, capsys):
    bundle(toy, "tool", GOLD)
    (toy.home / "systems/tool/runs/1.0/far@1.jsonl").write_text('{"query_id": "far@1:a:0001"}')
    assert headlines(evaluator.score()) == [("tool", 1)]
    assert "groundtruth build far" in capsys.readouterr().err


def test_a_mistaken_system_is_answered_with_the_nearest(toy, bundle):
    bundle(toy, "ripgrep", GOLD)
    with pytest.raises(InputError, match="Did you mean ripgrep"):
        evaluator.score("ripgerp")


def test_repeats_are_reported_apart_from_first_answers(toy):
    askings = {
        "": (GOLD, 50),
        ".repeat-2": ([[], *GOLD[1:]], 2),
        ".repeat-3": ([[], [], *GOLD[2:]], 4),
    }
    for ending, (answers, time) in askings.items():
        toy.run(
            [{"hits": hits, "latency_ms": time} for hits in answers], f"out/toy@1{ending}.jsonl"
        )
    [found] = toy.score(toy.home / "out")
    assert (found.measures["success@1"].value, found.measures["latency_p50"].value) == (1, 50)
    # The three askings score 1, 0.8 and 0.6.
    assert found.repeats == Repeats(3, 5, "success@1", 0.8, pytest.approx(0.2), 2, 3)


def test_an_unfinished_repeat_is_no_change_of_answer(toy):
    toy.run(GOLD, "out/toy@1.jsonl")
    [found] = toy.score(toy.run(GOLD[:2], "out/toy@1.repeat-2.jsonl").parent)
    assert (found.repeats.queries, found.repeats.changed, found.repeats.median) == (2, 0, 1)


def test_a_partial_run_says_so_and_scores_the_rest_zero(toy, capsys):
    [found] = toy.score(toy.run(GOLD[:2]))
    assert (found.measures["success@1"].value, found.partial, found.comparable) == (0.4, True, True)
    assert (
        "a partial run, with 2 of 5 queries. The rest score 0; --only-answered"
        in capsys.readouterr().err
    )


def test_only_answered_drops_missing_queries_but_not_failures_and_has_no_rank(toy):
    run = toy.run([GOLD[0], {"status": "error"}])
    [found] = toy.score(run, only_answered=True)
    assert (found.measures["success@1"].value, found.queries, found.comparable) == (0.5, 2, False)
    with pytest.raises(InputError, match="not comparable"):
        toy.score(run, only_answered=True, rank=True)
