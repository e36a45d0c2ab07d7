"""`--max-drop` and `--fail-on-regression`, as a tool's CI uses them."""

import shlex

import pytest
from click.testing import CliRunner

import evaluator
from evaluator.cli import app
from groundtruth import InputError
from tests.evaluator.toy import PAY, Toy, at, query, right
from tests.groundtruth.examples import examples

pytestmark = pytest.mark.slow

RIGHT = {"hits": [at(PAY, 5)], "tokens": 400, "latency_ms": 10}
CRASHED = [{"status": "error"}] * 4 + [RIGHT] * 36


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path, [query(right(PAY, "charge"), cluster=f"f{n // 4}") for n in range(40)])


def drops(toy, new, **options):
    runs = {"old": toy.lines([RIGHT] * 40), "new": toy.lines(new)}
    return [d.sentence for d in evaluator.compare(runs, dataset=toy.folder, **options).drops]


def test_the_manuals_recipe_fails_a_crash_that_the_test_calls_noise(toy, monkeypatch):
    monkeypatch.chdir(toy.home)
    toy.run([RIGHT] * 40, "baseline/run.jsonl")
    toy.run(CRASHED, "runs/new/run.jsonl")
    [recipe] = examples("statistics.md", "sh")
    _, quality, cost = recipe.replace("symbol-python-dev", "toy").splitlines()

    def invoked(line):
        return CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)

    failed, noise = invoked(quality), invoked(quality.replace("--max-drop 0.02", ""))
    assert (failed.exit_code, noise.exit_code, invoked(cost).exit_code) == (1, 0, 0)
    assert "success@1 went from 1.000 (baseline) to 0.900 (new), worse by 0.100" in failed.stderr
    for result in (failed, noise):
        assert "  toy@1:shop:0003  1.000 to 0.000 (error)\n" in result.stderr
        assert "new errors. The status went from ok to error on 4 queries" in result.stderr


def test_a_drop_of_exactly_the_limit_passes(toy):
    assert drops(toy, CRASHED, max_drop=0.1) == []


def test_tokens_and_latency_go_by_a_share_of_the_old_value(toy):
    new = [RIGHT | {"tokens": 500, "latency_ms": 13}] * 40
    assert drops(toy, new, max_drop=0.25, measures=["tokens", "latency_p50"]) == [
        "latency_p50 went from 10.0 (old) to 13.0 (new), worse by 30.0%."
    ]


def test_a_cost_that_is_no_longer_stated_fails(toy):
    assert drops(toy, [RIGHT["hits"]] * 40, max_drop=0.5, measures="tokens") == [
        "tokens is 400.0 for old, but new does not state it."
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_drop": 5}, "For 5 points, write 0.05"),
        ({"max_drop": float("nan")}, "Give 0 or more"),
        ({"max_drop": 0.1, "measures": "saving"}, "old: has no saving"),
    ],
)
def test_a_check_that_could_not_fail_is_refused(toy, options, message):
    with pytest.raises(InputError, match=message):
        drops(toy, CRASHED, **options)
