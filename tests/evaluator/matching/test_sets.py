"""Set tasks. Each value is worked out on paper from toy.py."""

import pyarrow.parquet as pq
import pytest

import evaluator
from evaluator.explain.output import render_details
from evaluator.explain.runs import failures, query_details
from evaluator.scoring.score_output import render_scores
from groundtruth import InputError
from tests.evaluator.boards import boards
from tests.evaluator.toy import CART, EMPTY, FILES, PAY, Toy, at, decoy, neutral, query, right

MEASURES = ("precision", "strict_precision", "recall", "f1")
CALLERS = query(
    right(CART, "Basket", 1),
    right(CART, "Basket.add", 1),
    right(CART, "checkout", 2),
    right(CART, "load", 3),
    decoy(CART, "Cart.add"),
    neutral(PAY, "charge"),
    decoy(PAY, "add"),
)
UNCALLED = query(neutral(PAY, "charge"))
ALL_THREE = [at(CART, 50), at(CART, 73), at(CART, 65)]


@pytest.fixture
def callers(tmp_path):
    return Toy(tmp_path, [CALLERS], task="callers")


@pytest.fixture
def both(tmp_path):
    return Toy(tmp_path, [CALLERS, UNCALLED], task="callers")


def test_two_right_a_decoy_an_unlisted_and_a_neutral(callers):
    hits = [at(CART, 50), at(CART, 100), at(CART, 13), at(CART, 22), at(PAY, 5)]
    assert callers.values([hits], *MEASURES) == pytest.approx([2 / 4, 2 / 5, 2 / 3, 4 / 7])


def test_repeats_and_alternatives_count_once_whatever_their_label(callers):
    hits = [at(CART, 43), at(CART, 50), at(CART, 13), at(CART, 14), at(PAY, 5), at(PAY, 6)]
    assert callers.values([hits], *MEASURES) == pytest.approx([1 / 2, 1 / 3, 1 / 3, 2 / 5])


def test_a_window_claims_everything_that_it_shows(callers):
    # Lines 20-69 hold the def lines of total, inner, Basket, Basket.add and load.
    assert callers.values([[at(CART, 20, 69)]], "precision", "recall") == [2 / 4, 2 / 3]


def test_the_span_of_a_class_does_not_claim_its_methods(tmp_path):
    toy = Toy(tmp_path, [query(right(CART, "Cart"))], task="subclasses")
    assert toy.values([[at(CART, 10, 40)]], "f1") == [1]


@pytest.mark.parametrize("hit", [at(CART), at(CART, 1, 200), at(CART, 1, 999), at(CART, 3)])
def test_a_bare_path_a_whole_file_and_a_top_level_line_name_the_module(tmp_path, hit):
    toy = Toy(tmp_path, [query(right(CART, "<module>"), right(CART, "load", 2))], task="callers")
    assert toy.values([[hit]], "precision", "recall") == [1, 1 / 2]


def test_a_definition_that_fills_its_file_is_named_by_its_span(tmp_path):
    files = {"one.py": [("<module>", 1, 1, 9, 9), ("only", 1, 1, 9, 9)]}
    toy = Toy(tmp_path, [query(right("one.py", "only"))], files, task="callers")
    assert toy.values([[at("one.py", 1, 9)]], "f1") == [1]


def test_where_answers_are_files_any_hit_counts_as_its_file(tmp_path):
    toy = Toy(
        tmp_path, [query(right(CART, "<module>"), right(EMPTY, "<module>", 2))], task="importers"
    )
    hits = [at(CART, 13), at(CART, 60, 150), at(PAY, 5), at(PAY, 18)]
    assert toy.values([hits], "f1", "file_f1") == [1 / 2, 1 / 2]


@pytest.mark.parametrize(
    ("task", "values", "fate"),
    [("callees", [1, 3 / 4, 1], "neutral"), ("callers", [3 / 4, 3 / 4, 1 / 2], "wrong")],
)
def test_a_path_outside_the_corpus_is_neutral_only_for_callees(
    tmp_path, capsys, task, values, fate
):
    toy = Toy(tmp_path, [CALLERS], task=task)
    hits = [*ALL_THREE, at("os/path.py", 1)]
    assert toy.values([hits], "precision", "strict_precision", "file_precision") == values
    assert f"They count as {fate}." in capsys.readouterr().err


@pytest.mark.parametrize("hit", [at(PAY, 5), at(PAY), at(PAY, 2, 12)])
def test_a_file_with_a_neutral_definition_is_no_penalty_though_it_holds_a_decoy(callers, hit):
    assert callers.values([[*ALL_THREE, hit]], "file_f1") == [1]


def test_listing_every_name_has_full_recall_and_pays_in_precision(both):
    # 13 ids: 4 make the 3 answers, 1 is neutral, and 8 are wrong.
    names = [{"symbol_id": f"{path}::{row[0]}"} for path, rows in FILES.items() for row in rows]
    found = both.values([names] * 2, "answerable_recall", "answerable_precision", "f1")
    assert found == pytest.approx([1, 3 / 11, 3 / 14])


def test_every_file_whole_names_only_modules(both):
    everything = [at(CART, 1, 200), at(EMPTY, 1, 1), at(PAY, 1, 30)]
    assert both.values([everything] * 2, "f1", "recall", "file_f1") == [0, 0, 1 / 3]


def test_always_empty_earns_only_the_query_with_no_answer(both):
    assert both.values([[], []], *MEASURES, "answerable_f1") == [0.5, 0.5, 0.5, 0.5, 0]


def test_a_flood_of_neutral_hits_earns_what_silence_does_and_no_strict_precision(both):
    flood = [at(PAY, line) for line in range(5, 16)]
    assert both.values([flood] * 2, *MEASURES, "answerable_f1") == [0.5, 0, 0.5, 0.5, 0]


def test_an_error_on_a_query_with_no_answer_scores_zero(both):
    assert both.values([ALL_THREE, {"status": "error"}], *MEASURES) == [0.5] * 4


def test_half_a_set_is_half_a_right_reply(both):
    # F1 is 1/2 and 1.
    answers = [{"hits": ALL_THREE[:1], "tokens": 100}, {"hits": [], "tokens": 20}]
    assert both.values(answers, "tokens_per_right", "right_per_ktoken", "snr") == pytest.approx(
        [80, 12.5, 70 / 120]
    )


@pytest.mark.parametrize(("second", "saving"), [(200, 8), (None, None)])
def test_saving_is_over_the_ok_lines_and_null_if_the_dataset_lacks_a_count(
    tmp_path, second, saving
):
    toy = Toy(tmp_path, [query(grep_tokens=n) for n in (600, second, 9000)], task="callers")
    answers = [
        {"hits": [], "tokens": 10},
        {"hits": [], "tokens": 90},
        {"status": "error", "tokens": 1},
    ]
    assert toy.values(answers, "saving") == [saving]


def test_saving_is_null_for_a_dataset_without_the_column(callers):
    file = callers.folder / "queries.parquet"
    pq.write_table(pq.read_table(file).drop_columns("grep_tokens"), file)
    assert callers.values([{"hits": [], "tokens": 10}], "saving", "tokens") == [None, 10]


def test_precision_comes_with_strict_precision_and_recall(callers):
    [score] = callers.score(callers.run([[]]), measures="file_precision")
    assert list(score.measures) == ["file_precision", "file_strict_precision", "file_recall"]


@pytest.mark.parametrize(
    ("task", "measure", "remedy"),
    [
        ("callers", "success@1", "scored as a set. Ask for one such as f1, precision"),
        ("callers", "recall@5", "scored as a set. Write recall.$"),
        ("callers", "exact_f1", "scored as a set"),
        ("read", "f1", "scored as lines. Ask for one such as line_f1, completeness"),
        ("symbol", "precision", "scored as a ranking. Write precision@10"),
    ],
)
def test_a_measure_that_does_not_fit_is_refused(tmp_path, task, measure, remedy):
    toy = Toy(tmp_path, [CALLERS], task=task)
    with pytest.raises(InputError, match=f"{measure} does not fit toy@1.0, which is {remedy}"):
        toy.values([[]], measure)


@pytest.mark.slow
def test_of_several_datasets_each_gets_the_measures_that_fit_it(tmp_path, capsys):
    run = tmp_path / "run.jsonl"
    line = '{{"query_id": "{}-python-dev@1:requests:0001", "hits": []}}\n'
    run.write_text("".join(map(line.format, ["callers", "read", "symbol"])))
    scores = evaluator.score(run, measures=["f1", "mrr"])
    assert [(s.dataset.partition("-")[0], *s.measures) for s in scores] == [
        ("callers", "f1"),
        ("symbol", "mrr"),
    ]
    assert "leaving out read-python-dev@" in capsys.readouterr().err


def test_a_board_stands_with_and_without_the_queries_that_have_no_answer(both, bundle):
    bundle(both, "no_hits", [[], []])
    bundle(both, "eager", [ALL_THREE[:1], ALL_THREE])
    bundle(both, "other", [{"status": "unsupported"}] * 2)
    [board] = boards()
    assert [
        (
            s.system,
            s.overall.measures["f1"].value,
            s.answerable.measures["f1"].value,
            s.answerable.queries,
        )
        for s in board.standings
    ] == [("no_hits", 0.5, 0, 1), ("eager", 0.25, 0.5, 1)]
    assert board.not_offered == ["other"]


def test_the_printed_board_fits_a_terminal_and_has_no_row_for_a_tool_without_the_task(both, bundle):
    bundle(both, "code-review-graph", [[*ALL_THREE, at(PAY, 5)], ALL_THREE])
    bundle(both, "other", [{"status": "unsupported"}] * 2)
    scores = evaluator.score()
    others = ["answerable_f1", "precision", "strict_precision", "recall", "file_f1"]
    assert [scores[0].measures[name].value for name in others] == [1, 0.5, 0.375, 0.5, 0.5]
    lines = render_scores(scores, "table", None, chosen=False).splitlines()
    assert lines[4].split()[:3] == ["1", "code-review-graph‡", "0.500"]
    assert [line for line in lines if "other" in line] == [
        "other does not offer this task, and is not ranked."
    ]
    assert max(map(len, lines)) <= 80


def test_sets_are_compared_on_f1(both):
    runs = both.run([[], []], "a.jsonl"), both.run([ALL_THREE, []], "b.jsonl")
    [usual] = evaluator.compare(*runs, dataset=both.folder)
    assert (usual.measure, usual.difference.value) == ("f1", 0.5)


@pytest.mark.parametrize(
    ("hits", "cause", "reason"),
    [
        (ALL_THREE[:2], "bad_retrieval", "it found 2 of 3; it lacks shop/cart.py::load"),
        ([*ALL_THREE, at(CART, 13)], "bad_retrieval", "1 wrong, such as the decoy"),
        ([at(CART)], "bad_packaging", "the right files, with the wrong lines"),
        ([at(CART, 20, 69), at(CART, 73)], "bad_packaging", "its windows show other code too"),
        ([], "missing_index_coverage", "it found 0 of 3"),
    ],
)
@pytest.mark.slow
def test_each_failed_set_has_one_class(callers, hits, cause, reason):
    [failure] = failures([callers.run([hits])], [callers.folder])
    assert (failure.cause, reason in failure.reason) == (cause, True)


def test_a_wrong_member_that_most_systems_give_is_a_blind_spot_wherever_it_stands(callers, bundle):
    bundle(callers, "a", [[at(CART, 22)]])
    bundle(callers, "b", [ALL_THREE])
    run = callers.run([[at(CART, 73), at(CART, 13), at(CART, 22)]])
    text = render_details(query_details([run], callers.ids[0]), "table")
    assert "benchmark_blind_spot: 2 of 3 systems give shop/cart.py::Cart.total\n" in text
    assert "Not found:\n  shop/cart.py::Basket\n  shop/cart.py::load\n" in text
    assert 'symbol_id = "shop/cart.py::Cart.total"' in text
