"""A reply is never paired with another request than its own."""

import json

import pytest

from submissions import ToolError
from tests.submissions.fakes import fake_system, lines, record, run

pytestmark = pytest.mark.slow

STRAYS = ['{"hits": []}', "loading the index"]


def answer(tool, name):
    return json.loads(tool.call("find", {"name": name}, 30).text)["name"]


@pytest.mark.parametrize("stray", STRAYS)
@pytest.mark.parametrize("habit", ["before", "after", "reads-ahead"])
def test_a_stray_line_fails_its_own_query_and_no_other(mock, habit, stray):
    tool = mock("jsonl", habit, stray)
    assert answer(tool, "a") == "a"
    with pytest.raises(ToolError, match="more than one line"):
        answer(tool, "b")
    assert answer(tool, "c") == "c"


@pytest.mark.parametrize("stray", STRAYS)
def test_a_greeting_is_passed_over(mock, stray):
    tool = mock("jsonl", "greeting", stray)
    assert [answer(tool, name) for name in "abc"] == ["a", "b", "c"]


@pytest.mark.parametrize("stray", [*STRAYS, '{"id": 1, "name": "a"}'])
def test_with_ids_a_stray_line_costs_nothing(mock, stray):
    tool = mock("jsonl", "ids", stray, ids=True)
    assert [answer(tool, name) for name in "abc"] == ["a", "b", "c"]


def test_watching_for_a_second_line_is_not_latency(mock):
    assert mock("jsonl", "reads-ahead").call("find", {"name": "a"}, 30).waited >= 0.25


@pytest.mark.network
def test_a_run_loses_one_query_to_a_stray_line_and_keeps_its_tool(tmp_path, shop, second_name):
    out = run(fake_system(tmp_path, "jsonl", "stray", second_name), shop, limit=3)
    assert [line.get("status") for line in lines(out)] == [None, "error", None]
    assert record(out)["corpora"]["market"]["restarts"] == 0


@pytest.mark.network
def test_a_stray_line_in_the_warm_up_costs_nothing(tmp_path, shop):
    folder = fake_system(tmp_path, "jsonl", "stray-once", "*")
    out = run(folder, shop, limit=2, changes=["limits.ready_seconds=15"])
    assert [line.get("status") for line in lines(out)] == [None, None]
