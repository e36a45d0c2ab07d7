"""The matching rules, one case at a time. The layout of the files is in toy.py."""

from dataclasses import replace

import pytest

from groundtruth import InputError
from groundtruth.tasks import TASKS
from tests.evaluator.toy import CART, EMPTY, GOLD, PAY, Toy, at, decoy, neutral, query, right


def ranks(folder, gold, replies, form="", **options):
    """The rank of the first right answer in each reply to one question; None if there is none."""
    toy = Toy(folder, [query(*gold)] * len(replies), **options)
    scores = toy.score(toy.run(replies), measures=f"{form}mrr", by="query")
    return [round(1 / mrr) if (mrr := s.measures[f"{form}mrr"].value) else None for s in scores]


def test_one_line_names_the_innermost_definition_that_owns_it(tmp_path):
    replies = [[at(CART, line)] for line in (21, 22, 25, 29, 40, 41)]
    assert ranks(tmp_path, [right(CART, "Cart.total")], replies) == [None, 1, None, 1, 1, None]


def test_an_own_span_may_be_off_by_a_line_or_run_through_the_slack(tmp_path):
    spans = [(11, 19), (13, 22), (10, 20), (14, 20), (12, 18), (12, 23)]
    replies = [[at(CART, *span)] for span in spans]
    found = ranks(tmp_path, [right(CART, "Cart.add")], replies, "exact_")
    assert found == [1, 1, None, None, None, None]


def test_the_closest_fit_decides_between_a_class_and_its_only_method(tmp_path):
    files = {PAY: [("<module>", 1, 1, 9, 9), ("A", 1, 1, 5, 5), ("A.f", 2, 2, 5, 5)]}
    replies = [[at(PAY, 1, 5)], [at(PAY, 2, 5)]]
    assert ranks(tmp_path, [right(PAY, "A")], replies, "exact_", files=files) == [1, None]


def test_any_overload_is_the_definition(tmp_path):
    assert ranks(tmp_path, [right(CART, "load")], [[at(CART, 63)], [at(CART, 65, 70)]]) == [1, 1]


def test_a_window_ranks_what_it_shows_in_line_order(tmp_path):
    gold = [right(CART, "Basket.add"), decoy(CART, "Cart.add")]
    assert ranks(tmp_path, gold, [[at(CART, 5, 54)], [at(CART, 30, 54)]]) == [2, 1]


def test_a_long_window_pays_a_rank_for_each_fifty_lines(tmp_path):
    replies = [[at(CART, 24, 80)], [at(CART, 23, 80)], [at(CART, 1, 101), at(CART, 73)]]
    assert ranks(tmp_path, [right(CART, "checkout")], replies) == [1, 2, 2]


def test_a_piece_shows_the_definition_that_owns_most_of_its_lines(tmp_path):
    replies = [[at(CART, 100, 120)], [at(CART, 186, 194)], [at(CART, 187, 195)]]
    assert ranks(tmp_path, [right(CART, "checkout")], replies) == [1, 1, None]


def test_the_span_of_a_short_class_shows_its_method_but_not_exactly(tmp_path):
    gold, replies = [right(CART, "Cart.add")], [[at(CART, 10, 40)]]
    assert ranks(tmp_path / "plain", gold, replies) == [1]
    assert ranks(tmp_path / "exact", gold, replies, "exact_") == [None]


def test_the_span_of_a_long_class_names_only_the_class(tmp_path):
    files = {PAY: [("<module>", 1, 1, 99, 99), ("A", 3, 3, 53, 53), ("A.f", 9, 9, 12, 12)]}
    replies = [[at(PAY, 3, 53)], [at(PAY, 3, 52)]]
    assert ranks(tmp_path, [right(PAY, "A.f")], replies, files=files) == [None, 1]


def test_spans_are_clipped_to_their_file_and_lines_past_it_are_wrong(tmp_path):
    replies = [[at(PAY, 18, 10**20)], [at(PAY, 31)], [at(EMPTY, 1, 5000), at(PAY, 18)]]
    assert ranks(tmp_path, [right(PAY, "add")], replies, "exact_") == [1, None, 2]


def test_paths_match_whole_once_normalised(tmp_path):
    paths = ["./shop/pay.py", "shop\\pay.py", "pay.py", "shop/pay.pyi", "Shop/pay.py"]
    replies = [[at(path, 5)] for path in paths]
    assert ranks(tmp_path, [right(PAY, "charge")], replies) == [1, 1, None, None, None]


@pytest.mark.slow
def test_a_bare_path_takes_a_rank_and_is_right_only_in_the_file_form(tmp_path):
    gold, replies = [right(PAY, "charge")], [[at(PAY), at(PAY, 5)]]
    assert ranks(tmp_path / "plain", gold, replies) == [2]
    assert ranks(tmp_path / "file", gold, replies, "file_") == [1]


def test_a_symbol_id_names_its_definition_and_lines_overrule_a_symbol(tmp_path):
    replies = [
        [{"symbol_id": f"{PAY}::charge"}],
        [{"symbol_id": f"{PAY}::nothing"}, at(PAY, 5)],
        [at(PAY, 18) | {"symbol": "charge"}],
        [at(PAY) | {"symbol": "charge"}],
    ]
    assert ranks(tmp_path, [right(PAY, "charge")], replies) == [1, 2, None, None]


def test_where_it_is_no_echo_a_symbol_names_all_that_fit_in_file_order(tmp_path, monkeypatch):
    monkeypatch.setitem(TASKS, "other", replace(TASKS["symbol"], symbol_echoes_question=False))
    replies = [[at(CART) | {"symbol": s}] for s in ("add", "Basket.add", "Basket::add", "ket.add")]
    assert ranks(tmp_path, [right(CART, "Basket.add")], replies, task="other") == [2, 1, 1, None]


def test_repeats_of_a_wrong_definition_take_one_rank(tmp_path):
    replies = [[at(PAY, 18), at(PAY, 19), at(PAY, 18, 25), at(PAY, 5)]]
    assert ranks(tmp_path, [right(PAY, "charge")], replies) == [2]


def test_neutral_hits_neither_earn_nor_cost(tmp_path):
    gold = [right(PAY, "charge"), neutral(CART, "load")]
    replies = [[at(CART, 65), at(PAY, 5)], [at(CART, 65)]]
    assert ranks(tmp_path / "plain", gold, replies) == [1, None]
    assert ranks(tmp_path / "file", gold, replies, "file_") == [1, None]


def test_the_neutral_share_is_of_all_hits(toy):
    [score] = toy.score(toy.run([[at(PAY, 5)], [at(CART, 43), at(CART, 50), at(CART, 13)]]))
    assert score.neutral_share == 0.25


def test_a_query_with_no_answer_wants_an_ok_reply_with_no_hit_left(tmp_path):
    replies = [[], [at(PAY, 5)], [at(PAY, 18)], {"status": "error"}, None]
    assert ranks(tmp_path, [neutral(PAY, "charge")], replies) == [1, 1, None, None, None]


def test_a_failed_query_scores_nothing_whatever_its_hits(toy):
    answers = [{"status": s, "hits": h} for s, h in zip(("error", "timeout"), GOLD, strict=False)]
    [score] = toy.score(toy.run([*answers, None, {"status": "unsupported"}, GOLD[4]]))
    assert score.measures["success@1"].value == 0.2
    assert score.status == {"ok": 1, "missing": 1, "unsupported": 1, "error": 1, "timeout": 1}


@pytest.mark.parametrize("prefix", ["/home/me/code", "C:\\code", "shop-1.0", "a/b"])
@pytest.mark.slow
def test_a_prefix_on_every_path_is_refused_until_it_is_stripped(toy, prefix):
    answers = [[hit | {"path": f"{prefix}/{hit['path']}"} for hit in hits] for hits in GOLD]
    with pytest.raises(InputError, match=r"mine\.jsonl:1: .*--strip-prefix"):
        toy.values(answers, "mrr")
    assert toy.values(answers, "mrr", strip_prefix=prefix) == [1]


def test_paths_outside_the_corpus_are_counted_in_a_warning(toy, capsys):
    toy.values([[at("../os.py", 1), at(PAY, 5)], *GOLD[1:]], "mrr")
    assert "1 of 5 hits have a path outside the corpus" in capsys.readouterr().err


@pytest.mark.slow
def test_lines_that_look_zero_based_get_a_warning_and_true_lines_none(toy, capsys):
    toy.values(GOLD, "mrr")
    assert capsys.readouterr().err == ""
    toy.values([[at(h["path"], h["start_line"] - 1) for h in hits] for hits in GOLD], "mrr")
    assert "lines look 0-based: 4 of 4" in capsys.readouterr().err
