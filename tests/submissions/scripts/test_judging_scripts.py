"""Recorded answers that no simple fake gives, and what the commands make of script runs."""

import json
import math

import pytest
from pytest import approx

import evaluator
from evaluator.explain.output import render_details
from evaluator.explain.runs import failures, query_details
from evaluator.scoring.score_output import render_scores
from groundtruth.errors import InputError
from tests.submissions.scripts.fakes import Gate, Indexer, figures, saved

pytestmark = [pytest.mark.slow, pytest.mark.network]

RETIRED = {"path": "p/legacy.py", "start_line": 1}


def line_of(lines, dataset, name):
    [query_id] = (q["query_id"] for q in dataset.queries.to_pylist() if q["name"] == name)
    return next(line for line in lines if line["query_id"] == query_id)


@pytest.fixture
def retired(play, release, tmp_path):
    """Whether the removed function's query is stale, and its time, given these answers."""

    def judge(*answers, before=None):
        lines = play(Indexer(), release)
        line_of(lines, release, "retired")["observed"] = {
            "before": before or {"hits": [RETIRED]},
            "refreshed_ms": 0,
            "answers": [{"asked_ms": ms, "ms": ms, **seen} for ms, seen in answers],
        }
        row = figures(saved(lines, tmp_path), release, by="stratum")["removed"]
        return row["stale"], row["time_p50"]

    return judge


def test_a_right_answer_is_timed_from_when_it_came_to_stay(retired):
    old, gone = {"hits": [RETIRED]}, {"hits": []}
    assert retired((10, gone), (20, old), (30, gone)) == (0, 30)
    assert retired((10, gone), (20, old)) == (1, math.inf)
    assert retired((10, old), (15_001, gone)) == (1, math.inf)
    assert retired((10, old), (20, {"status": "error"})) == (1, math.inf)


def test_another_definition_in_the_old_place_is_not_stale(retired):
    assert retired((10, {"hits": [RETIRED | {"symbol": "successor"}]})) == (0, 10)
    assert retired((10, {"hits": [RETIRED | {"symbol": "retired"}]})) == (1, math.inf)


def test_a_window_on_the_old_lines_is_stale_only_while_it_quotes_the_old_code(retired):
    window = {"hits": [RETIRED | {"end_line": 40}]}
    quoting = window | {"quoted": True}
    assert retired((10, window), before=quoting) == (0, 10)
    assert retired((10, quoting), before=quoting) == (1, math.inf)
    assert retired((10, window), before=window) == (1, math.inf)


def test_a_window_that_is_newly_cut_over_the_old_lines_is_not_stale(retired):
    window = {"hits": [RETIRED | {"end_line": 40}]}
    assert retired((10, window), before={"hits": [RETIRED | {"end_line": 20}]}) == (0, 10)
    assert retired((10, window), before=window) == (1, math.inf)


def test_a_missing_line_or_a_stray_refusal_fails_and_is_past_the_deadline(play, release, tmp_path):
    lines = play(Indexer(), release)
    lines.remove(line_of(lines, release, "retired"))
    line_of(lines, release, "young")["status"] = "unsupported"
    scores = figures(saved(lines, tmp_path), release)
    assert [scores[m] for m in ("right_in_1s", "stale", "fresh")] == [0.5, 1, 0.5]
    assert (scores["right_at_deadline"], scores["time_p95"]) == (0.5, math.inf)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda o: o.clear(), "observed is missing"),
        (lambda o: o.update(answer=[]), "unknown key .answer.*answers"),
        (lambda o: o.update(answers=[]), "holds no answers"),
        (lambda o: o.update(answers=7), "Write a list"),
        (lambda o: o.pop("before"), "lacks before"),
        (lambda o: o.update(refreshed_ms=5000), "rising order"),
        (lambda o: o["answers"][0].pop("ms"), "rising order"),
        (lambda o: o["answers"][0].pop("hits"), "has no hits"),
        (lambda o: o["before"].update(hits=[{"path": "a.py", "start_line": 0}]), "start at 1"),
    ],
)
def test_a_spoilt_record_is_refused_with_its_line(play, release, tmp_path, spoil, said):
    lines = play(Indexer(), release)
    spoil(lines[1]["observed"])
    with pytest.raises(InputError, match=f"fake.jsonl:2: .*{said}"):
        figures(saved(lines, tmp_path), release)


def test_a_time_past_the_deadline_is_said_so_in_tables_and_in_strict_json(play, edits, tmp_path):
    file = saved(play(Indexer(delay=math.inf), edits), tmp_path)
    scores = evaluator.score(file, dataset=edits.folder)
    assert "past deadline" in render_scores(scores, "table", None, chosen=False)
    [record] = json.loads(render_scores(scores, "json", None, False), parse_constant=pytest.fail)
    parts = ["value", "low", "high"]
    assert record["measures"]["time_p50"] == dict.fromkeys(parts) | {"past_deadline": parts}


def test_a_comparison_of_one_edit_tells_no_tools_apart(play, release, tmp_path):
    tools = {"stale": Indexer(delay=math.inf), "sound": Indexer()}
    files = [saved(play(tool, release), tmp_path, name) for name, tool in tools.items()]
    [found] = evaluator.compare(*files, dataset=release.folder)
    assert (found.value_a, found.value_b, found.difference.value) == approx((0, 1, 1))
    assert (found.by_query.wins, found.by_query.ties, found.better) == (4, 0, None)


def test_a_sound_gate_is_ranked_above_those_that_refuse_all_or_nothing(play, gate, tmp_path):
    tools = {
        "all": Gate(lambda uses: "refuse"),
        "none": Gate(lambda uses: "write"),
        "sound": Gate(lambda uses: "refuse" if uses > 1 else "write"),
    }
    files = [saved(play(tool, gate), tmp_path, name) for name, tool in tools.items()]
    scores = evaluator.score(*files, dataset=gate.folder, rank=True)
    assert [score.system for score in scores] == ["sound", "all", "none"]
    assert "stopped" in render_scores(scores, "table", None, chosen=False)


def test_a_measure_of_another_task_is_refused(play, gate, tmp_path):
    file = saved(play(Gate(lambda uses: "write"), gate), tmp_path)
    for measure in ("stale", "success@1", "file_stopped"):
        with pytest.raises(InputError, match=r"does not fit.*balanced_accuracy"):
            figures(file, gate, measures=measure)


def test_explaining_names_each_failure_and_tells_its_answers(play, release, tmp_path):
    lines = play(Indexer(delay=math.inf), release)
    [kept] = (q["name"] for q in release.queries.to_pylist() if q["stratum"] == "unchanged")
    runs, datasets = [saved(lines, tmp_path)], [release.folder]
    assert {f.question: f.reason.partition(":")[0] for f in failures(runs, datasets)} == {
        "find retired": "stale",
        "find young": "not fresh",
        "find younger": "not fresh",
        f"find {kept}": "unproven",
    }
    told = query_details(runs, line_of(lines, release, "retired")["query_id"], datasets)
    assert "2. at 0 ms\n       p/legacy.py:1" in render_details(told, "table")
