"""These tests hold the sampler to its rules: few questions from many files, in a stated mix."""

import random
from collections import Counter
from itertools import count

import pytest

from groundtruth.builders.question import Label, Question
from groundtruth.builders.selection import across_files
from groundtruth.host.sampling import SeededRandom

RNG = SeededRandom("0")
RIGHT = [Label("a.py::f", "a.py", "right", 1, "the function")]


def asked(stratum, files, each=1):
    return [
        Question(stratum, f"{file}.py", RIGHT, f"{stratum}{number}")
        for file in range(files)
        for number in range(each)
    ]


def sampled(groups, total, per_file=2, fewest_files=20, **quotas):
    limits = {"total": total, "per_file": per_file, "fewest_files": fewest_files}
    return across_files(groups, dict.fromkeys(groups, total) | quotas | limits, RNG)


def test_no_file_gives_a_second_question_while_another_has_given_none():
    sample = sampled({"a": asked("a", 30, 5), "b": asked("b", 30, 5)}, 30)
    assert len({question.cluster for question in sample}) == 30


def test_a_small_corpus_keeps_the_mix_of_the_quotas():
    sample = sampled({"a": asked("a", 20, 5), "b": asked("b", 20, 5)}, 100, a=75, b=25)
    assert Counter(question.stratum for question in sample) == {"a": 30, "b": 10}


def test_other_groups_make_up_for_a_scarce_one_in_proportion_to_their_quotas():
    groups = {name: asked(name, files) for name, files in [("a", 2), ("b", 90), ("c", 90)]}
    sample = sampled(groups, 50, c=5)
    assert Counter(question.stratum for question in sample) == {"a": 2, "b": 44, "c": 4}


@pytest.mark.parametrize(("files", "fewest_files", "size"), [(19, 20, 0), (20, 20, 40), (1, 0, 2)])
def test_a_corpus_with_too_few_files_gives_nothing(files, fewest_files, size):
    assert len(sampled({"a": asked("a", files, 9)}, 100, fewest_files=fewest_files)) == size


def test_a_group_is_read_no_further_than_is_needed():
    numbers = count()
    sampled({"a": (Question("a", f"{number}.py", RIGHT) for number in numbers)}, 25)
    assert next(numbers) == 25


@pytest.mark.parametrize("seed", range(40))
def test_every_sample_keeps_every_limit(seed):
    draw = random.Random(seed)
    files, total, per_file = draw.randint(25, 90), draw.randint(40, 120), draw.randint(1, 6)
    quotas = {"a": total, "b": draw.randint(0, 40), "none": draw.randint(0, 40)}
    groups = {
        name: [
            Question(
                stratum=name,
                cluster=f"{int(files * draw.random() ** 2)}.py",
                labels=[] if name == "none" else RIGHT,
                name=f"{name}{number}",
                about_tests=draw.random() < 0.3,
            )
            for number in range(300)
        ]
        for name in quotas
    }
    sample = sampled(groups, total, per_file, **quotas)
    assert 20 <= len({question.name for question in sample}) == len(sample) <= total
    fullest = max(Counter(question.cluster for question in sample).values())
    assert fullest <= min(per_file, 0.05 * len(sample))
    assert Counter(question.stratum for question in sample) <= Counter(quotas)
    assert 100 * sum(question.about_tests for question in sample) <= 15 * len(sample)
    assert 100 * sum(question.has_no_answer for question in sample) <= 15 * len(sample)
    assert sampled(groups, total, per_file, **quotas) == sample
