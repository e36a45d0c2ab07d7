"""A reply is never paired with another request than its own."""

import json

import pytest

from submissions import ToolError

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
