import pytest

from evaluator.measures import parse_measure
from evaluator.scoring.board import order
from evaluator.scoring.summary import Summary
from evaluator.vetting.check.checking import check
from tests.evaluator.edited_runs import (
    drawn_lines,
    graded_lines,
    stored_lines,
    submission,
    with_nothing_before,
)

pytestmark = pytest.mark.slow

FRESHNESS, UPGRADE = "freshness-python@1", "upgrade-python@1"
GATE, MEMORY = "gate-python@1", "memory-python@1"


def findings(tmp_path, board, lines):
    [report] = check([submission(tmp_path / "mine", board, lines)])
    return ["\n".join(found) for found in (report.problems, report.warnings)]


def by_id(graded):
    return dict(zip(graded.queries.ids, graded.entries[0].first.verdicts, strict=True))


def headlines(graded):
    measures = [parse_measure(graded.headline)]
    scores = (Summary(graded, entry, measures).overall() for entry in graded.entries)
    return [round(score.measures[graded.headline].value, 3) for score in scores]


@pytest.mark.parametrize(
    ("board", "dropped", "sign"),
    [
        (UPGRADE, None, "305 latencies are the same"),
        (MEMORY, None, "90 latencies are the same"),
        (FRESHNESS, "latency_ms", "189 observed times are the same"),
        (GATE, "latency_ms", "every verdict and every count of tokens is the same"),
    ],
)
def test_a_copy_of_a_script_run_is_told(tmp_path, board, dropped, sign):
    lines = [line | {dropped or "message": None} for line in stored_lines("serena", board)]
    problems, warnings = findings(tmp_path, board, lines)
    assert problems == ""
    assert f"it looks like a copy of serena: {sign}." in warnings


def test_a_script_run_cannot_cost_one_token_a_reply(tmp_path):
    lines = [line | {"tokens": 1} for line in stored_lines("notes-file", MEMORY)]
    assert "cost less than it takes to name their hits" in findings(tmp_path, MEMORY, lines)[1]


def test_a_gate_run_that_is_rewritten_to_the_gold_is_told(tmp_path):
    lines = stored_lines("plain-write", GATE)
    verdicts = by_id(graded_lines(tmp_path, {"real": lines}))
    refusal = {"observed": {"answers": [{"changed": []}]}}
    lines = [line if verdicts[line["query_id"]].right else line | refusal for line in lines]
    assert "its outcomes equal the gold on 64 of 64" in findings(tmp_path, GATE, lines)[1]


def test_a_timed_run_draws_no_warning_for_being_perfect_or_for_failing_before_the_edit(tmp_path):
    board = "freshness-callers-python@2"
    perfect = drawn_lines(board, seed=0, faults=0)
    unknown = list(map(with_nothing_before, perfect))
    assert headlines(graded_lines(tmp_path, {"perfect": perfect})) == [1.0]
    for lines in (perfect, unknown):
        assert findings(tmp_path, board, lines) == ["", ""]


def test_answers_cannot_come_sooner_after_the_write_than_their_queries_take(tmp_path):
    board = "upgrade-python@2"
    lines = [x | {"latency_ms": 1000 * x["latency_ms"]} for x in drawn_lines(board, seed=0)]
    assert "impossible times: 52 answers" in findings(tmp_path, board, lines)[1]


def test_leaving_out_stale_probes_does_raise_version_1_and_the_check_warns(tmp_path):
    """This pins the limit that scoring.md states. To close it would change released figures."""
    real = stored_lines("codegraphcontext", FRESHNESS)
    verdicts = by_id(graded_lines(tmp_path, {"real": real}))
    finds = {line["query_id"] for line in stored_lines("ctags", FRESHNESS) if "status" not in line}
    runs = {
        "real": real,
        "blanked": [x if verdicts[x["query_id"]].right else with_nothing_before(x) for x in real],
        "unoffered": [
            {"query_id": x["query_id"], "status": "unsupported"} if x["query_id"] in finds else x
            for x in real
        ],
    }
    honest, blanked, unoffered = headlines(graded_lines(tmp_path, runs))
    assert blanked == 1.0
    assert honest < 0.8 < unoffered
    problems, warnings = findings(tmp_path, FRESHNESS, runs["blanked"])
    assert problems == ""
    assert "its score leaves out 43 of 189 queries" in warnings
    problems, warnings = findings(tmp_path, FRESHNESS, runs["unoffered"])
    assert "A self-reported run needs half" in problems
    assert "as failed or not offered before the edit" in warnings


@pytest.mark.parametrize("board", [FRESHNESS, UPGRADE])
def test_a_run_that_leaves_out_most_probes_is_refused(tmp_path, board):
    lines = [with_nothing_before(line) for line in stored_lines("serena", board)]
    assert "A self-reported run needs half" in findings(tmp_path, board, lines)[0]


def test_a_lower_score_is_not_ranked_level_because_few_probes_are_shared(tmp_path):
    real = stored_lines("codegraphcontext", UPGRADE)
    verdicts = by_id(graded_lines(tmp_path, {"real": real}))
    kept = stored_lines("ctags", UPGRADE)
    # Without its removed names, it agrees with the perfect run on every probe that they share.
    edited = [with_nothing_before(x) if verdicts[x["query_id"]].stale else x for x in kept]
    graded = graded_lines(tmp_path, {"perfect": kept, "edited": edited})
    assert headlines(graded) == [1.0, 0.667]
    assert list(order(graded).ranks.values()) == [(1, 1), (2, 2)]
