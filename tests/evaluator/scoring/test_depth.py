"""A measure that is deeper than a run was asked for is not ranked or compared."""

import pytest

import evaluator
from groundtruth import InputError
from tests.evaluator.toy import PAY, Toy, at, query, right

LONG = [[*(at(f"no{n}.py") for n in range(10)), at(PAY, 5)]] * 4


@pytest.fixture
def toy(tmp_path, bundle):
    toy = Toy(tmp_path, [query(right(PAY, "charge"))] * 4, task="nearmiss")
    bundle(toy, "ten", [[at(PAY, 5)], [], [], []], limits={"hits": 10})
    return toy


def test_a_deep_cutoff_is_blank_for_the_shallow_run_and_the_reason_is_said(toy, capsys):
    scores = evaluator.score(toy.run(LONG), "ten", measures=["recall@100", "recall@10"])
    values = [[e.value for e in score.measures.values()] for score in scores]
    assert values == [[1, 0], [None, 0.25]]
    reason = "for ten: recall@100 is deeper than the 10 hits that were asked for. Use recall@10."
    assert reason in capsys.readouterr().err
    assert reason in scores.to_latex()


def test_a_longer_run_has_no_rank_on_a_headline_with_no_cutoff(toy):
    ten, mine = evaluator.score(toy.run(LONG), rank=True)
    assert (ten.rank, mine.rank) == ((1, 1), None)
    assert [mine.measures[n].value for n in ("discrimination", "mrr", "success@10")] == [
        None,
        None,
        0,
    ]
    assert ten.measures["mrr"].value == 0.25


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["R@100", "mrr", "map", "file_recall@10", "discrimination"])
def test_compare_refuses_it(toy, measure):
    with pytest.raises(InputError, match=r"cannot compare .*asked for"):
        evaluator.compare("ten", toy.run(LONG), measures=measure)


@pytest.mark.slow
def test_runs_of_one_depth_are_compared_with_no_cutoff(toy):
    [found] = evaluator.compare("ten", toy.run([hits[1:] for hits in LONG]), measures="mrr")
    assert (found.value_a, found.value_b) == pytest.approx((0.25, 0.1))


def test_a_run_alone_keeps_its_figure_with_a_warning(toy, capsys):
    assert evaluator.score("ten", measures="recall@100")[0].measures["recall@100"].value == 0.25
    assert "deeper than the 10 hits" in capsys.readouterr().err


def test_a_run_with_no_record_that_looks_cut_is_warned_of(toy, capsys):
    short = toy.run([hits[:5] for hits in LONG], "short.jsonl")
    evaluator.score(toy.run(LONG), short, measures="recall@100")
    assert "short on toy@1.0: it stops at 5 hits" in capsys.readouterr().err
