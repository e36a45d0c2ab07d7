"""The classes of failure, and the detail of one query."""

import json
import tomllib

import pytest
from markdown_it import MarkdownIt

from evaluator.explain.causes import Failure
from evaluator.explain.output import render_details, render_failures
from evaluator.explain.runs import failures, query_details
from groundtruth import InputError
from tests.evaluator.toy import (
    CART,
    GOLD,
    PAY,
    Toy,
    at,
    command,
    query,
    right,
    write_lines,
    write_record,
)


def causes(toy, run):
    return {int(f.query_id[-4:]): f.cause for f in failures([run], [toy.folder])}


def with_answer(number, answer):
    return [answer if n == number else hits for n, hits in enumerate(GOLD)]


@pytest.mark.parametrize(
    ("number", "answer", "cause"),
    [
        (0, {"status": "error", "message": "unreadable"}, "tool_ergonomics"),
        (0, {"status": "timeout"}, "tool_ergonomics"),
        (0, None, "tool_ergonomics"),
        (0, [at(CART, 73), at(PAY, 5)], "bad_ranking"),
        (0, [at(PAY, 1)], "bad_packaging"),
        (0, [at(PAY)], "bad_packaging"),
        (2, [at(CART, 1, 200)], "bad_packaging"),
        (0, [at(CART, 73)], "bad_retrieval"),
        (0, [], "bad_retrieval"),
        (1, [at(CART, 13)], "bad_retrieval"),
        (3, [at(PAY, 5)], "bad_retrieval"),
    ],
)
@pytest.mark.slow
def test_each_failure_has_one_class(toy, number, answer, cause):
    assert causes(toy, toy.run(with_answer(number, answer))) == {number: cause}


def test_a_file_that_is_never_returned_is_missing_from_the_index(toy):
    assert causes(toy, toy.run([[], *GOLD[1:4], [at(CART, 13)]])) == {0: "missing_index_coverage"}


@pytest.mark.slow
def test_a_kind_of_query_that_a_tool_always_misses_shows_no_gap_in_its_index(tmp_path):
    typos = [query(right(PAY, "charge"), stratum="typo")] * 2
    toy = Toy(tmp_path, [*typos, query(right(CART, "checkout"))])
    assert causes(toy, toy.run([[], [], [at(CART, 73)]])) == dict.fromkeys([0, 1], "bad_retrieval")
    assert set(causes(toy, toy.run([[], [], []])).values()) == {"missing_index_coverage"}


def test_a_failed_index_explains_its_errors(toy):
    run = toy.run(with_answer(0, {"status": "error"}))
    write_record(toy.home, "tool", stem="mine", corpora={"shop": {"outcome": "failed"}})
    assert causes(toy, run) == {0: "missing_index_coverage"}


@pytest.mark.parametrize(
    ("others", "cause"),
    [([13, 50], "benchmark_blind_spot"), ([13, 50, 50], "bad_retrieval"), ([13], "bad_retrieval")],
)
def test_a_blind_spot_takes_most_of_three_or_more_systems(toy, bundle, others, cause):
    for name, line in enumerate(others):
        bundle(toy, f"tool{name}", with_answer(1, [at(CART, line)]))
    assert causes(toy, toy.run(with_answer(1, [at(CART, 12, 20)]))) == {1: cause}


def test_blind_spots_are_listed_once_for_all_systems(toy, bundle):
    for name in "abc":
        bundle(toy, name, with_answer(1, [at(CART, 13)]))
    [line] = render_failures(failures([]), "table", "benchmark_blind_spot").splitlines()[4:]
    assert " ".join(line.split()) == (
        "toy@1:shop:0001 qualified add 3 of 3 systems put shop/cart.py::Cart.add first a, b, c"
    )


def test_a_story_shows_each_match_the_raw_reply_and_an_erratum(toy):
    run = toy.run(with_answer(1, [at(CART, 43), at(CART, 1, 60), at(CART, 50), at("x.py")]))
    calls = [{"request": {"name": "add"}, "reply": "found\n\x1b[31m2"}]
    write_lines(toy.home / "mine.trace.jsonl", [{"query_id": toy.ids[1], "calls": calls}])
    [detail] = query_details([run], toy.ids[1], [toy.folder])
    assert [(m.hit, m.read_as, m.label, m.rank) for m in detail.matches] == [
        (1, "one line", "neutral", None),
        (2, "a window, lines 1-50", "decoy", 1),
        (2, "a window, lines 1-50", "right", 2),
        (2, "a window, lines 51-60", "right", None),
        (3, "one line", "right", None),
        (4, "a path outside the corpus", "wrong", 3),
    ]
    text = render_details([detail], "table")
    assert "right    shop/cart.py::Basket.add, lines 50-60" in text
    assert "Raw reply:\n  found\n  \\x1b[31m2" in text
    [erratum] = tomllib.loads(text[text.index("[[erratum]]") :])["erratum"]
    assert (erratum["query_id"], erratum["symbol_id"]) == (toy.ids[1], f"{CART}::Cart.add")


def test_what_was_missed_and_what_was_wrong_come_first(toy):
    run = toy.run(with_answer(0, [at(CART, 73), at("x.py", 1)]))
    text = render_details(query_details([run], toy.ids[0], [toy.folder]), "table")
    assert text.split("\n\n")[1:3] == [
        "Not found:\n  shop/pay.py::charge",
        "Wrong:\n  1. shop/cart.py:73: shop/cart.py::checkout\n"
        "  2. x.py:1: a path outside the corpus",
    ]


def test_a_failed_query_has_a_row_in_csv(toy):
    run = toy.run(with_answer(0, {"status": "timeout"}))
    assert render_details(query_details([run], toy.ids[0], [toy.folder]), "csv").split("\n") == [
        "system,hit,given,read_as,stands_for,label,rank,status,class,reason",
        "mine,,,,,,,timeout,tool_ergonomics,timeout",
    ]
    assert render_failures([], "csv", None).startswith("system,dataset,query_id")


@pytest.mark.parametrize("cause", [None, "bad_retrieval"])
def test_outside_text_is_code_in_markdown_so_that_nothing_is_linked(cause):
    text = "`ask` @name | ``#12\\| www.example.com me@example.com https://example.com `"
    failure = Failure("@name", "toy@1", "toy@1:shop:0001", "unique", text, "bad_retrieval", text)
    tokens = MarkdownIt().enable("table").parse(render_failures([failure], "md", cause))
    parts = [part for token in tokens for part in token.children or ()]
    live = "".join(part.content for part in parts if part.type != "code_inline")
    assert [word for word in ("@name", "#12", "example.com") if word in live] == []
    assert text in "".join(part.content for part in parts)


def test_an_unknown_query_is_refused(toy):
    with pytest.raises(InputError, match="has the query '17'"):
        query_details([toy.run(GOLD)], "17", [toy.folder])


@pytest.mark.slow
def test_the_command_lists_failures_as_json(toy):
    result = command("explain", toy.run(GOLD[:4]), "--dataset", toy.folder, "--format=json")
    [found] = json.loads(result.stdout)
    assert (found["query_id"], found["class"]) == (toy.ids[4], "tool_ergonomics")
