"""Each measure, against a value worked out on paper."""

import pytest

from evaluator.measures import definitions, reference_markdown
from evaluator.measures.columns import board_columns
from evaluator.scoring.score_output import render_scores
from groundtruth import InputError
from tests.evaluator.toy import CART, GOLD, PAY, Toy, at, decoy, query, right

ON_PAPER = {
    "success@1": 0,
    "success@2": 1,
    "mrr": 1 / 2,
    "mrr@1": 0,
    "precision@4": 2 / 4,
    "precision@10": 2 / 10,
    "recall@2": 1 / 3,
    "map": (1 / 2 + 2 / 4) / 3,
    "map@2": (1 / 2) / 3,
    # (1/log2(3) + 3/log2(5)) / (3 + 2/log2(3) + 1/2)
    "ndcg@4": 0.403825,
    "all_found@9": 0,
    "discrimination": 1,
    "coverage": 1,
    "covered_success@2": 1,
}


def test_ranked_measures_of_wrong_right_decoy_right_with_one_answer_unfound(tmp_path):
    gold = [right(PAY, "charge", 1, 1), right(PAY, "add", 2, 3), right(CART, "load", 3, 2)]
    toy = Toy(tmp_path, [query(*gold, decoy(CART, "Cart.add"))])
    hits = [at(CART, 73), at(PAY, 5), at(CART, 13), at(PAY, 18)]
    assert toy.values([hits], *ON_PAPER) == pytest.approx(list(ON_PAPER.values()), abs=1e-6)


def test_alternatives_are_one_answer(toy):
    every_add = [at(CART, 13), at(CART, 50), at(PAY, 18)]
    assert toy.values([*[None] * 4, every_add], "precision@3", only_answered=True) == [1 / 3]


def test_cost_is_over_the_ok_lines(toy):
    answers = [
        {"hits": GOLD[0], "tokens": 10, "latency_ms": 1},
        {"hits": [at(CART, 13)], "tokens": 60, "latency_ms": 2},
        {"hits": GOLD[2], "tokens": 20, "latency_ms": 12},
        {"status": "error", "tokens": 0, "latency_ms": 0},
    ]
    names = ["tokens", "tokens_per_right", "right_per_ktoken", "snr", "latency_p50", "latency_p95"]
    assert toy.values(answers, *names) == pytest.approx([30, 45, 2000 / 90, 1 / 3, 2, 11])


def test_a_cost_is_null_unless_every_ok_line_states_it(toy):
    answers = [{"hits": [], "tokens": 5, "latency_ms": 3}, {"hits": [], "latency_ms": 5}]
    assert toy.values(answers, "tokens", "snr", "latency_p50") == [None, None, 4]


def test_a_corpus_with_no_right_reply_still_adds_its_tokens(tmp_path):
    toy = Toy(tmp_path, [query(right(PAY, "charge"), corpus=name) for name in "ab"])
    answers = [{"hits": GOLD[0], "tokens": 10}, {"hits": [], "tokens": 90}]
    assert toy.values(answers, "tokens_per_right") == [100]


@pytest.mark.slow
def test_corpora_weigh_alike_but_a_stratum_pools_its_queries(tmp_path):
    toy = Toy(tmp_path, [query(right(PAY, "charge"), corpus=name) for name in "abbb"])
    run = toy.run([GOLD[0], [], [], []])
    by = {b: toy.score(run, by=b) for b in (None, "corpus", "stratum")}
    found = {b: [(s.group, s.measures["success@1"].value) for s in by[b]] for b in by}
    assert found == {
        None: [(None, 0.5)],
        "corpus": [("a", 1), ("b", 0)],
        "stratum": [("unique", 0.25)],
    }


@pytest.mark.parametrize(
    ("asked", "reported"),
    [
        ("tokens", ["success@1", "tokens"]),
        ("file_precision@3", ["file_precision@3", "file_recall@3"]),
        ("Acc@5", ["success@5"]),
    ],
)
def test_cost_comes_with_correctness_and_precision_with_recall(toy, asked, reported):
    [score] = toy.score(toy.run(GOLD), measures=asked)
    assert list(score.measures) == reported


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("ndgc@10", "Did you mean ndcg"),
        ("success", "needs a cutoff"),
        ("mrr@0", "needs a cutoff"),
        ("coverage@3", "takes no cutoff"),
        ("file_tokens", "Write tokens"),
    ],
)
def test_a_mistaken_measure_is_refused_with_the_remedy(toy, asked, message):
    with pytest.raises(InputError, match=message):
        toy.score(toy.run(GOLD), measures=asked)


def test_the_reference_page_spells_each_measure_as_it_is_asked_for():
    page = reference_markdown()
    assert (
        "### `success@k`\n\n1 if a right answer is among the first k, else 0. Higher is better. "
        "It is also asked for as `acc@k`.\n"
    ) in page
    assert "It is also asked for as `mrr@k`.\n" in page.partition("### `mrr`\n")[2].split("#")[0]
    assert page.partition("### `latency_p95`\n")[2].endswith(", in ms. Lower is better.\n")


def test_one_definition_gives_a_measure_its_place_on_the_site_and_in_the_terminal(toy):
    column = definitions.Shown("patience", "rank-biased precision", k=10, terminal="rbp")
    register = definitions._ranked("rbp", "optional", "Rank-biased precision.", column)
    register(lambda ranking, k: ranking.right.total(0.2 * 0.8 ** (ranking.right.rank - 1), k))
    try:
        scores = toy.score(toy.run(GOLD), toy.run([[]] * len(GOLD), name="silent.jsonl"))
        on_site = board_columns("ranked", "success@1")
        printed = render_scores(scores, "md", None, chosen=False)
    finally:
        definitions.DEFINITIONS.pop()
    assert [c.title for c in on_site] == ["file", "exact", "first", "mrr", "patience"]
    assert scores[0].measures["answerable_success@1"].value == 1
    assert on_site[-1].measure in scores[0].measures
    assert "| rbp |" in printed
