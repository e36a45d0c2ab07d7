"""Tests call a builder as `--repo` does, with the quotas of datasets.toml."""

from functools import cache

from groundtruth.dataset.declarations import own_code
from groundtruth.host.sampling import SeededRandom

_own_code = cache(own_code)


def questions_of(builder, parsed, seed="0", **quotas):
    task = builder.__name__.rpartition(".")[2]
    return builder.questions(parsed, SeededRandom(seed), _own_code()[task].quotas | quotas)
