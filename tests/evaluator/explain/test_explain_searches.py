"""The classes of failure where a query is text, and may have several answers."""

import pytest

from evaluator.explain.runs import failures, query_details
from tests.evaluator.toy import CART, PAY, Toy, at, decoy, neutral, query, right

ONE = query(right(CART, "Basket.add"), neutral(CART, "Basket"))
TWO = query(right(PAY, "charge"), right(CART, "checkout", answer=2))
ALIKE = query(right(CART, "Basket.add"), decoy(CART, "Cart.add"))
NOISE = [at(f"other{n}.py") for n in range(10)]


def explained(folder, task, asked, hits):
    toy = Toy(folder, [asked], task=task)
    return [(f.cause, f.reason) for f in failures([toy.run([hits])], [toy.folder])]


@pytest.mark.parametrize(
    ("task", "asked", "hits", "cause"),
    [
        ("search", ONE, [at(CART, 45, 62)], None),
        ("search", ONE, [at(CART, 43), at(CART, 50)], None),
        ("search", ONE, [at(PAY, 5), at(CART, 45, 62)], "bad_ranking"),
        ("search", ONE, [at(CART, 58, 100)], "bad_packaging"),
        ("search", ONE, [at(PAY, 5), at(CART)], "bad_packaging"),
        ("search", ONE, [{"path": CART, "symbol": "Basket"}], "bad_packaging"),
        ("search", ONE, [{"path": CART, "symbol": "checkout"}], "bad_retrieval"),
        ("search", ONE, [at(CART, 100, 140)], "bad_retrieval"),
        ("search", query(right(CART, "checkout")), [at(CART, 1, 200)], "bad_packaging"),
        ("search", query(), [at(CART, 73)], "bad_retrieval"),
        ("multihop", TWO, [*NOISE[:8], at(PAY, 5), at(CART, 73)], None),
        ("multihop", TWO, [at(PAY, 5), at(CART, 13)], "bad_retrieval"),
        ("multihop", TWO, [at(PAY, 5), *NOISE, at(CART, 73)], "bad_ranking"),
        ("locate", TWO, [at(PAY, 5), *NOISE[:8], at(CART, 1, 200)], "bad_packaging"),
        ("locate", TWO, [*NOISE, at(PAY, 5)], "bad_retrieval"),
        ("nearmiss", ALIKE, [at(PAY, 5), at(CART, 50), at(CART, 13)], None),
        ("nearmiss", ALIKE, [at(CART, 13), at(CART, 50)], "bad_ranking"),
        ("nearmiss", ALIKE, [at(PAY, 5), at(CART, 11, 58)], "bad_packaging"),
        ("nearmiss", ALIKE, [at(CART, 13)], "bad_retrieval"),
    ],
)
@pytest.mark.slow
def test_the_answer_that_costs_the_score_gives_the_class(tmp_path, task, asked, hits, cause):
    found = explained(tmp_path, task, asked, hits)
    assert [cause for cause, _ in found] == [cause] * bool(cause)


def test_the_reason_names_the_answer_that_is_lacking(tmp_path):
    [(_, reason)] = explained(tmp_path, "multihop", TWO, [at(PAY, 5)])
    assert reason.startswith("it has 1 of 2 answers in place; it lacks shop/cart.py::checkout")


@pytest.mark.slow
def test_a_search_that_matches_nothing_shows_no_gap_in_the_index(tmp_path):
    toy = Toy(tmp_path, [query(right(PAY, "charge")), ONE], task="search")
    [one] = failures([toy.run([[], [at(CART, 50)]])], [toy.folder])
    assert one.cause == "bad_retrieval"
    both = failures([toy.run([[], []])], [toy.folder])
    assert [failure.cause for failure in both] == ["missing_index_coverage"] * 2


@pytest.mark.parametrize(
    ("task", "cause"), [("search", "benchmark_blind_spot"), ("locate", "bad_retrieval")]
)
def test_agreeing_on_a_first_hit_matters_only_where_order_does(tmp_path, bundle, task, cause):
    toy = Toy(tmp_path, [ONE], task=task)
    for name in "abc":
        bundle(toy, name, [[at(PAY, 5)]])
    assert {failure.cause for failure in failures([])} == {cause}


@pytest.mark.slow
def test_a_long_question_is_cut_in_a_list_and_whole_in_its_story(tmp_path):
    issue = "It crashes.\r\n\r\n" + "Traceback " * 30
    toy = Toy(tmp_path, [TWO | {"name": issue}], task="locate")
    run = toy.run([[at(PAY, 5)]])
    [failure], [detail] = (
        failures([run], [toy.folder]),
        query_details([run], toy.ids[0], [toy.folder]),
    )
    assert (failure.question[:21], len(failure.question)) == ("It crashes. Traceback", 120)
    assert (detail.question, detail.missed) == (issue, ("shop/cart.py::checkout",))
