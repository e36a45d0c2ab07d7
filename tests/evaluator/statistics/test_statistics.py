"""Intervals and tests, against paper, SciPy, the slow definition, and simulation."""

import numpy as np
import pytest
from scipy import stats

from evaluator.matching.outcomes import Queries
from evaluator.measures.sample import Sample
from evaluator.statistics import paired
from evaluator.statistics.intervals import estimate, t_quantile
from evaluator.statistics.jackknife import Design, jackknife
from evaluator.statistics.significance import adjusted_p, paired_tests
from tests.benchmarks import simulate_statistics as simulation


def design(clusters, corpora=None):
    names = np.full(len(clusters), None)
    corpora = np.zeros(len(clusters), int) if corpora is None else np.array(corpora)
    return Design.of(Queries(names, names, names, corpora, np.array(clusters)))


def shares(values):
    return Sample(np.array(values, float), is_share=True)


def test_with_one_query_a_cluster_the_interval_is_students():
    values = np.array([3.0, 5, 8, 9, 14, 15])
    [found] = estimate(design(range(6)), [Sample(values)])
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_the_fast_jackknife_is_the_slow_one():
    random = np.random.default_rng(0)
    clusters = np.sort(random.integers(0, 15, 90))
    corpora, values = clusters // 6, random.random(90)

    def score(kept):
        return np.mean([values[kept & (corpora == corpus)].mean() for corpus in range(3)])

    whole, variance = score(clusters >= 0), 0
    for corpus in range(3):
        own = set(clusters[corpora == corpus])
        variance += (1 - 1 / len(own)) * sum((score(clusters != c) - whole) ** 2 for c in own)
    found = jackknife(design(clusters, corpora), values[None])
    assert (found.mean[0], found.error[0]) == pytest.approx((whole, variance**0.5))


def test_copies_of_a_query_in_its_cluster_do_not_narrow_the_interval():
    values = [0, 1, 1, 0, 1, 1, 1, 0] * 3
    [once] = estimate(design(range(24)), [shares(values)])
    [often] = estimate(design(np.repeat(range(24), 5)), [shares(np.repeat(values, 5))])
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_t_quantile_is_scipys():
    for freedom in [*range(1, 40), 500, 100_000]:
        assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-5)


def test_all_wrong_and_all_right_get_wilsons_interval():
    wrong, right = estimate(design(range(20)), [shares([0] * 20), shares([1] * 20)])
    assert (wrong.low, wrong.high) == pytest.approx((0, 0.16113), abs=1e-5)
    assert (right.low, right.high) == pytest.approx((0.83887, 1), abs=1e-5)


def test_away_from_the_ends_a_share_has_students_interval():
    values = [1] * 140 + [0] * 60
    [found] = estimate(design(range(200)), [shares(values)])
    wanted = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted)


def test_one_miss_does_not_raise_the_lower_bound_above_that_of_a_perfect_run():
    perfect, one_miss = estimate(design(range(400)), [shares([1] * 400), shares([1] * 399 + [0])])
    assert one_miss.low < perfect.low


def test_one_cluster_gives_no_false_certainty():
    share, cost = estimate(design([0] * 50), [shares([0, 1] * 25), Sample(np.arange(50.0))])
    assert share.high - share.low > 0.85
    assert (cost.value, cost.low, cost.high) == (24.5, None, None)


def test_four_clusters_that_differ_are_not_enough_however_many_agree():
    samples = {"a": shares([0] * 1000), "b": shares([1] * 4 + [0] * 996)}
    assert paired_tests(design(range(1000)), samples)[0].p == 0.125


def test_holm_and_bonferroni():
    p = np.array([0.04, 0.01, 0.03, 0.5])
    assert adjusted_p(p, "holm") == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert adjusted_p(p, "bonferroni") == pytest.approx([0.16, 0.04, 0.12, 1])


def test_the_bootstrap_resamples_whole_clusters_and_follows_its_seed():
    # Two clusters give means of 0, 0.5 and 1 only; single queries would give about 0.4 to 0.6.
    two = design([0] * 50 + [1] * 50)
    assert paired.bootstrap(two, np.repeat([0.0, 1.0], 50), seed=0)[:2] == (0, 1)
    gaps, many = np.random.default_rng(0).normal(size=30), design(range(30))
    first, again, other = (paired.bootstrap(many, gaps, seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("rate", [0.5, 0.8])
@pytest.mark.slow
def test_intervals_cover_the_truth_93_to_97_times_in_100(rate):
    queries = simulation.real_layout()
    assert 0.93 <= simulation.coverage(queries, Design.of(queries), rate, 3000) <= 0.97


@pytest.mark.slow
def test_equal_systems_are_called_different_at_most_5_times_in_100():
    queries = simulation.real_layout()
    assert 0.02 < simulation.false_alarms(queries, Design.of(queries), 0.8, 4000) <= 0.05
