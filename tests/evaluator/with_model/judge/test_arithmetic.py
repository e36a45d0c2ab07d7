import random
from itertools import product

import pytest
import pytrec_eval

from evaluator.with_model.judge.calibration import FLOORS, Agreement, faults, kappa
from evaluator.with_model.judge.passages import prose_passages, unsigned
from evaluator.with_model.judge.report import context_precision


def test_kappa_is_that_of_the_textbook_table():
    # Observed agreement is 0.7, and chance gives 0.5.
    table = {(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}
    assert kappa([pair for pair, count in table.items() for _ in range(count)]) == 0.4


def test_kappa_is_undefined_when_nothing_varies():
    assert [kappa([]), kappa([(True, True)] * 5)] == [None, None]


def test_a_judge_that_guesses_is_never_fit_on_twenty_queries():
    draw = random.Random(0)
    guesses = ([(gold, draw.random() < 0.5) for gold in (True, False) * 20] for _ in range(1000))
    assert max(map(kappa, guesses)) < FLOORS["kappa_gold"]


def test_too_few_queries_make_a_perfect_judge_unfit():
    perfect = dict.fromkeys(FLOORS, 1.0)
    assert faults(Agreement(20, 120, 12, perfect)) == []
    assert faults(Agreement(19, 114, 0, perfect)) == ["calibration has 19 queries, and needs 20"]


def test_context_precision_is_average_precision_over_what_was_returned():
    assert context_precision([False, False, True, True, False]) == pytest.approx(5 / 12)
    assert context_precision([]) == 0
    for relevant in product([False, True], repeat=6):
        qrels = {"q": {f"d{rank}": int(one) for rank, one in enumerate(relevant)}}
        run = {"q": {f"d{rank}": 9.0 - rank for rank in range(6)}}
        oracle = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(run)["q"]["map"]
        assert context_precision(relevant) == pytest.approx(oracle)


def test_cutting_prose_loses_nothing_within_its_depth():
    draw = random.Random(0)
    for _ in range(50):
        words = (
            f"{n}" * draw.choice([1, 3, 40]) + draw.choice(["", " ", "\n\n"]) for n in range(200)
        )
        reply = "".join(words)[:9000]
        texts = [passage.text for passage in prose_passages(reply)]
        assert "".join("".join(texts).split()) == "".join(reply.split())
        assert max(map(len, texts)) <= 2000


def test_a_name_is_hidden_unless_the_question_is_about_that_word():
    reply = "Code Graph and codegraph_search probe the probed sockets."
    assert unsigned(reply, ["code-graph", "probe"], "How do I probe a socket?") == (
        "[tool] and [tool]_search probe the probed sockets."
    )
