"""`compare`, rank ranges and the boards."""

import json

import pytest
from scipy import stats

import evaluator
from evaluator.scoring.comparison import Tally
from groundtruth import InputError
from tests.evaluator.boards import boards
from tests.evaluator.toy import PAY, Toy, at, command, query, right

QUERIES = [query(right(PAY, "charge"), corpus=corpus) for corpus in "ab" for _ in range(20)]


def right_on(numbers, **fields):
    return [{"hits": [at(PAY, 5 if n in numbers else 18)], **fields} for n in range(40)]


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path, QUERIES)


def compare(toy, *answers, **options):
    runs = [toy.run(own, f"{name}.jsonl") for name, own in zip("abc", answers, strict=False)]
    return evaluator.compare(*runs, dataset=toy.folder, **options)


def test_twelve_wins_and_two_losses_in_forty(toy):
    [found] = compare(toy, right_on(range(20)), right_on(range(2, 32)))
    assert (found.value_a, found.value_b, found.difference.value) == pytest.approx(
        (0.5, 0.75, 0.25)
    )
    assert (found.by_query, found.by_corpus) == (Tally(12, 26, 2), Tally(1, 0, 1))
    gaps = [1] * 12 + [-1] * 2 + [0] * 26
    assert found.p["t_test"] == pytest.approx(stats.ttest_rel(gaps, [0] * 40).pvalue)
    assert found.p["wilcoxon"] == pytest.approx(stats.wilcoxon(gaps[:14]).pvalue)
    assert found.p["mcnemar"] == pytest.approx(2 * (1 + 14 + 91) / 2**14)
    # The variance of the gaps is (14 - 40/16) / 39.
    assert found.cohens_d == pytest.approx(0.460387, abs=1e-6)
    assert found.cliffs_delta == 0.25
    assert found.sentence.startswith("The difference is real: b is better than a on success@1")


def test_a_small_gap_may_be_noise(toy):
    [found] = compare(toy, right_on(range(20)), right_on(range(21)))
    assert found.better is None
    assert found.sentence.startswith("The difference may be noise")


def test_identical_runs_differ_by_zero_with_p_one(toy):
    [found] = compare(toy, right_on(range(9)), right_on(range(9)))
    assert found.difference.value == 0
    assert list(found.p.values()) == list(found.p_adjusted.values()) == [1] * 5


def test_all_right_against_all_wrong_has_no_p_of_zero_and_no_empty_interval(toy):
    [found] = compare(toy, right_on([]), right_on(range(40)))
    assert all(0 < p < 0.001 for p in found.p.values())
    assert found.difference.low < found.difference.high == 1


def test_three_runs_give_three_pairs_and_the_chosen_correction(toy):
    found = compare(toy, *(right_on(range(n)) for n in (5, 12, 30)), correction="bonferroni")
    assert [(c.a, c.b) for c in found] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert found.to_arrow()["p_adjusted_mcnemar"][0].as_py() == pytest.approx(3 * 2 / 2**7)


def test_more_tokens_is_worse_and_mcnemar_does_not_fit_them(toy):
    found = compare(toy, right_on([], tokens=10), right_on([], tokens=30), measures="tokens")
    assert [(c.measure, c.better) for c in found] == [("success@1", None), ("tokens", "a")]
    assert "mcnemar" not in found[1].p
    assert found.regressions == [found[1]]


@pytest.mark.slow
def test_only_answered_pairs_the_queries_that_both_have(toy):
    answers = right_on(range(40)), right_on(range(40))[:10]
    [full], [part] = compare(toy, *answers), compare(toy, *answers, only_answered=True)
    assert (full.difference.value, full.queries, full.comparable) == (-0.75, 40, True)
    assert (part.difference.value, part.queries, part.comparable) == (0, 10, False)


def test_a_median_has_no_paired_test(toy):
    with pytest.raises(InputError, match="latency_p50 is not a mean"):
        compare(toy, right_on([]), right_on([]), measures="latency_p50")


@pytest.mark.parametrize(("after", "code"), [(10, 1), (29, 0), (40, 0)])
@pytest.mark.slow
def test_fail_on_regression_exits_one_only_on_a_real_drop(toy, after, code):
    runs = toy.run(right_on(range(30)), "old.jsonl"), toy.run(right_on(range(after)), "new.jsonl")
    options = "--dataset", toy.folder, "--fail-on-regression", "--format=json"
    result = command("compare", *runs, *options)
    assert result.returncode == code
    assert json.loads(result.stdout)[0]["difference"]["value"] == pytest.approx((after - 30) / 40)


def test_the_board_gives_systems_that_cannot_be_told_apart_one_range(toy, bundle):
    for name, count in {"weak": 5, "good": 30, "best": 31}.items():
        bundle(toy, name, right_on(range(count)))
    bundle(toy, "other", [{"status": "unsupported"}] * 40)
    [board] = boards()
    ranks = [(standing.system, standing.rank) for standing in board.standings]
    assert ranks == [("best", (1, 2)), ("good", (1, 2)), ("weak", (3, 3))]
    assert [verdict.higher for verdict in board.verdicts] == [None, "best", "good"]
    assert board.standings[1].by_corpus["b"].measures["success@1"].value == 0.5
    assert board.standings[1].by_stratum["unique"].queries == 40
    assert board.not_offered == ["other"]
    assert [(s.system, s.rank) for s in evaluator.score()] == [*ranks, ("other", None)]


def test_rank_places_a_file_among_the_bundled_systems(toy, bundle):
    bundle(toy, "strong", right_on(range(40)))
    bundle(toy, "weak", right_on([]))
    found = evaluator.score(toy.run(right_on(range(20))), rank=True)
    assert [(s.system, s.rank[0]) for s in found] == [("strong", 1), ("mine", 2), ("weak", 3)]


def test_a_dev_twin_is_scored_but_never_ranked(tmp_path, bundle):
    bundle(Toy(tmp_path, QUERIES, ranked=False), "tool", right_on(range(10)))
    [found] = evaluator.score()
    assert (found.measures["success@1"].value, found.rank) == (0.25, None)
    assert boards() == []


@pytest.mark.parametrize(("cores", "comparable"), [(2, True), (8, False)])
@pytest.mark.slow
def test_latency_from_another_machine_is_called_not_comparable(
    toy, bundle, capsys, cores, comparable
):
    bundle(toy, "one", right_on([], latency_ms=1), machine={"cores": 2})
    bundle(toy, "two", right_on([], latency_ms=2), machine={"cores": cores})
    evaluator.score()
    assert ("latencies are not comparable" not in capsys.readouterr().err) == comparable
    assert boards()[0].one_machine == comparable


@pytest.mark.slow
def test_boards_that_mix_machines_share_one_warning(capsys):
    # code-review-graph's runs of these were made on one core, and ripgrep's on two.
    twins = ["callers-python-dev", "symbol-python-dev"]
    evaluator.score("ripgrep", "code-review-graph", board=twins)
    [warning] = [line for line in capsys.readouterr().err.splitlines() if "one machine" in line]
    assert "callers-python-dev@2.0, symbol-python-dev@2.0: by their run.json" in warning
