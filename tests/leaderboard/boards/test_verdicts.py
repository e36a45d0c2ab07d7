"""The rule for a pair's verdict, and who leads a board by it."""

import random
from itertools import combinations
from types import SimpleNamespace

import pytest

import groundtruth
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.significance import PairedTest
from leaderboard.boards.findings import summary
from leaderboard.boards.leaders import lead_of
from leaderboard.boards.profiles import weakest_stratum
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.boards.verdicts import verdict_of
from leaderboard.pages.charts import charts_of
from submissions.formats.config import SystemConfig


def row(name, score, tokens=100, trust="maintainer-run", strata=()):
    def scored(value, group=None):
        measures = {"success@1": Estimate(value, value, value), "tokens": Estimate(tokens)}
        return SimpleNamespace(group=group, measures=measures, busy=None)

    system = SimpleNamespace(name=name, title=name, config=SystemConfig(format=1, version="1"))
    by_stratum = {group: scored(value, group) for group, value in dict(strata).items()}
    standing = SimpleNamespace(overall=scored(score), by_stratum=by_stratum, rank=(1, 1))
    return BoardRow(system, standing, "1", [], trust, [], [], [], [], None, None)


def board(*rows, half_width=0.01):
    """A pair differs really if its scores are over twice the interval's half width apart."""
    tests = []
    for a, b in combinations(rows, 2):
        gap = b.score - a.score
        p = 0.001 if abs(gap) > 2 * half_width else 0.5
        ends = Estimate(gap, gap - half_width, gap + half_width)
        tests.append(PairedTest(a.system.name, b.system.name, ends, p, p))
    return Ranking(groundtruth.load("symbol-python"), {r.system.name: r for r in rows}, tests)


@pytest.mark.parametrize(
    ("difference", "p", "score_gap", "of_b", "of_a"),
    [
        ((0.02, 0.01, 0.03), 0.01, 0.02, "ahead", "behind"),
        ((0.0, -0.05, 0.05), 1, 0, "tied", "tied"),
        ((0.0, -0.051, 0.01), 1, 0, "undecided", "undecided"),
        ((0.4, 0.18, 0.61), 0.06, 0.4, "undecided", "undecided"),
        ((0.0, -0.03, 0.03), 1, 0.36, "undecided", "undecided"),
        ((None, None, None), 1, 0, "undecided", "undecided"),
    ],
    ids=["real", "close", "wide", "far but not real", "alike only where shared", "nothing shared"],
)
def test_a_pair_is_tied_only_if_it_is_known_to_be_close(difference, p, score_gap, of_b, of_a):
    test = PairedTest("a", "b", Estimate(*difference), p, p)
    assert [verdict_of(test, name, score_gap).outcome for name in "ba"] == [of_b, of_a]


def test_a_difference_is_read_from_the_side_of_the_system_named_first():
    test = PairedTest("a", "b", Estimate(-0.2, -0.3, -0.1), 0.01, 0.02)
    assert verdict_of(test, "a", 0.2)[:3] == ("ahead", Estimate(0.2, 0.1, 0.3), 0.02)


def test_no_leader_is_ever_far_from_the_best_or_self_reported_beside_a_vouched_run():
    chance = random.Random(0)
    for _ in range(60):
        scores = sorted((round(chance.uniform(0.7, 1), 2) for _ in range(5)), reverse=True)
        trusts = [*chance.choices(["self-reported", "reproduced"], k=4), "maintainer-run"]
        rows = [row(str(n), s, trust=trusts[n]) for n, s in enumerate(scores)]
        ranking = board(*rows, half_width=chance.choice([0.01, 0.04, 0.3]))
        leaders = lead_of(ranking).leaders
        best = max(r.score for r in rows if r.trust != "self-reported")
        assert all(0 <= round(best - leader.score, 9) <= 0.05 for leader in leaders)
        named = [*leaders, *(ranking.rows[name] for name in ranking.frontier)]
        assert "self-reported" not in [r.trust for r in named]


def test_no_system_leads_while_one_that_scores_higher_does_not():
    ranking = board(row("A", 0.9), row("B", 0.89), row("C", 0.885))
    ranking.verdicts[0] = PairedTest("A", "B", Estimate(-0.01, -0.015, -0.005), 0.001, 0.001)
    assert ranking.verdict("C", "A").outcome == "tied"
    assert [leader.system.name for leader in lead_of(ranking).leaders] == ["A"]


def test_a_self_reported_run_is_named_apart_from_the_leader():
    ranking = board(row("New", 0.9, 1, "self-reported"), row("Old", 0.7), row("Last", 0.5))
    assert summary(ranking) == (
        "Of the runs that a maintainer made or reproduced, Old (0.700) is really ahead of every "
        "other. New‡ (0.900, self-reported) cannot lead until a maintainer has reproduced the "
        "result."
    )
    assert ranking.frontier == ["Old"]


@pytest.mark.parametrize(
    ("score", "strata", "weakest"),
    [
        (0.31, {"x": 0.35, "y": 0.5}, None),
        (0.999, {"x": 0.996, "y": 1}, None),
        (0.8, {"x": 0.9, "y": 0.6}, "y"),
    ],
)
def test_a_weakest_stratum_is_under_the_systems_score(score, strata, weakest):
    own = row("A", score, strata=strata)
    found = weakest_stratum(board(own), own)
    assert (found and found.group) == weakest


def test_every_point_of_a_crowded_chart_has_a_label_that_covers_no_other():
    rows = [row(f"a product with the name {n}", 1 - n % 2 / 100, 100 + n) for n in range(28)]
    charts = charts_of(board(*rows))
    assert list(charts) == ["wide", "narrow"]
    for chart in charts.values():
        assert len(chart.labels) == 28
        assert not [a for a, b in combinations(chart.labels.values(), 2) if a.overlaps(b)]
        assert all(0 < box.left < box.right < chart.width for box in chart.labels.values())


@pytest.mark.parametrize(("board", "signs"), [("symbol-python", ["¶"]), ("symbol-rust", [])])
def test_a_run_is_marked_on_the_dataset_that_it_was_tuned_on(board, signs):
    tuned = row("tuned", 0.9)
    tuned.system.config = SystemConfig(format=1, version="1", tuned_on_ranked="symbol-python")
    assert [mark.sign for mark in Ranking(groundtruth.load(board)).marks(tuned)] == signs
