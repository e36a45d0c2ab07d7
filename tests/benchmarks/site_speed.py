"""How the time of `leaderboard build` grows with the number of systems.

usage: python -m tests.benchmarks.site_speed

It builds sites of 25, 50 and 100 systems on three boards. Each is a real run with some of its
replies emptied by lot, so that they differ. The pairwise tests, which must grow with the square,
are timed apart.
"""

import gzip
import json
import random
import tempfile
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from evaluator.scoring import board
from leaderboard.boards import losses
from leaderboard.pages.building import build_site
from submissions.formats.runfiles import stored_run
from submissions.registry.folder import open_system

BOARDS = ["definition-python@1", "callers-python@1", "read-python@1"]
SIZES = [25, 50, 100]
PAIRWISE = [(module, name) for module in (board, losses) for name in ("paired_tests", "corrected")]


def growth(folder):
    systems = [weakened(folder / f"system-{number}", number) for number in range(max(SIZES))]
    build_site(folder / "site", systems[:1])  # So that no size pays for the imports.
    rest = {}
    for size in SIZES:
        whole, pairs = timed_build(folder / "site", systems[:size])
        rest[size] = whole - pairs
        print(f"{size} systems: {rest[size]:.1f} CPU s, and {pairs:.1f} of pairwise tests")
    for few, many in pairwise(SIZES):
        each = (rest[many] - rest[few]) / (many - few)
        print(f"{few} to {many}: {rest[many] / rest[few]:.2f} times, {each:.3f} s a system added")


def weakened(folder, seed):
    lot = random.Random(seed)
    emptied = lot.random() / 2
    (folder / "runs/1").mkdir(parents=True)
    (folder / "system.toml").write_text('format = 1\nversion = "1"\n')
    for dataset in BOARDS:
        with gzip.open(stored_run("codegraph") / f"{dataset}.jsonl.gz") as lines:
            replies = [json.loads(line) for line in lines]
        replies = [reply | {"hits": []} if lot.random() < emptied else reply for reply in replies]
        (folder / f"runs/1/{dataset}.jsonl").write_text("\n".join(map(json.dumps, replies)))
    return open_system(folder)


def timed_build(out, systems):
    pairs = []

    def timed(function):
        def wrapped(*arguments):
            start = time.thread_time()
            result = function(*arguments)
            pairs.append(time.thread_time() - start)
            return result

        return wrapped

    with ExitStack() as patches:
        for module, name in PAIRWISE:
            patches.enter_context(patch.object(module, name, timed(getattr(module, name))))
        start = time.process_time()
        build_site(out, systems)
        return time.process_time() - start, sum(pairs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch))
