"""Ways to score without finding anything. Each value is worked out on paper from toy.py."""

import pytest

from tests.evaluator.toy import CART, EMPTY, GOLD, PAY, QUERIES, at

FORMS = ("success@1", "file_success@1", "exact_success@1")


def test_always_empty_earns_only_the_query_with_no_answer(toy):
    assert toy.values([[]] * 5, *FORMS, "coverage") == [0.2, 0.2, 0.2, 0]


def test_a_path_of_dot_py_earns_nothing(toy):
    assert toy.values([[at(".py")]] * 5, *FORMS, "mrr") == [0, 0, 0, 0]


def test_every_file_whole_pays_for_its_length(toy):
    # The answers come at ranks 6, 2, 2, none and 1; three of them lie in the first file.
    everything = [at(CART, 1, 200), at(EMPTY, 1, 1), at(PAY, 1, 30)]
    assert toy.values([everything] * 5, *FORMS, "mrr") == pytest.approx([0.2, 0.6, 0, 13 / 30])


def test_hits_padded_to_fifty_lines_take_in_a_decoy_and_are_not_exact(toy):
    padded = [[at(PAY, 1, 50)], [at(CART, 1, 50)], [at(CART, 24, 73)], [], [at(PAY, 1, 50)]]
    assert toy.values(padded, *FORMS) == [0.8, 1, 0.2]


def test_the_name_echoed_in_every_file_earns_nothing(toy):
    echoes = [[at(path) | {"symbol": q["name"]} for path in (CART, EMPTY, PAY)] for q in QUERIES]
    assert toy.values(echoes, *FORMS, "mrr") == [0, 0.6, 0, 0]


def test_repeating_a_right_hit_earns_nothing(toy):
    # One answer in five ranks for four queries, and 1 for the query with no answer.
    repeated = [hits * 5 for hits in GOLD]
    assert toy.values(repeated, "precision@5", "recall@5", "ndcg@5") == pytest.approx([0.36, 1, 1])


def test_answering_only_the_easy_queries_scores_the_rest_zero(toy):
    easy = [GOLD[0], None, GOLD[2]]
    assert toy.values(easy, "success@1", "coverage", "covered_success@1") == [0.4, 0.5, 1]
