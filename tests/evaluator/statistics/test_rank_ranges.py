"""A lower score never holds a better rank than a higher one."""

import random
from itertools import combinations, permutations

from evaluator.statistics.intervals import Estimate
from evaluator.statistics.significance import PairedTest, rank_ranges


def real(winner, loser):
    return PairedTest(loser, winner, Estimate(0.1), 0.001, 0.001)


def test_an_erratic_low_score_does_not_share_first_place():
    scores = {"best": 1.0, "steady": 0.77, "erratic": 0.52}
    ranks = rank_ranges(scores, [real("best", "steady")])
    assert ranks == {"best": (1, 2), "steady": (2, 3), "erratic": (2, 3)}


def test_an_erratic_high_score_does_not_share_last_place():
    scores = {"erratic": 0.9, "steady": 0.8, "last": 0.7}
    ranks = rank_ranges(scores, [real("steady", "last")])
    assert ranks == {"erratic": (1, 2), "steady": (1, 2), "last": (2, 3)}


def test_whatever_the_tests_say_ranks_follow_the_scores():
    chance = random.Random(0)
    for _ in range(500):
        scores = {str(n): chance.randrange(8) / 8 for n in range(chance.randint(1, 8))}
        density = chance.random()
        pairs = [chance.sample(pair, 2) for pair in combinations(scores, 2)]
        wins = [pair for pair in pairs if chance.random() < density]
        ranks = rank_ranges(scores, [real(*pair) for pair in wins])
        for one, other in permutations(scores, 2):
            if scores[one] >= scores[other]:
                assert ranks[one][0] <= ranks[other][0]
                assert ranks[one][1] <= ranks[other][1]
        for place, name in enumerate(sorted(scores, key=lambda name: -scores[name]), 1):
            assert ranks[name][0] <= place <= ranks[name][1]
            if ranks[name] == (1, 1):
                assert sum(winner == name for winner, _ in wins) == len(scores) - 1
