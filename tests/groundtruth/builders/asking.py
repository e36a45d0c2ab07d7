"""Tests call a builder as `--repo` does, with the quotas of datasets.toml."""

from groundtruth.builders.old import OLD
from groundtruth.host.sampling import SeededRandom


def questions_of(builder, parsed, seed="0", **quotas):
    task = builder.__name__.rpartition(".")[2]
    return builder.questions(parsed, SeededRandom(seed), OLD[task] | quotas)
