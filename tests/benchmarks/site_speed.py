"""How long `leaderboard build` takes, and how that grows with the number of systems.

usage: python -m tests.benchmarks.site_speed [bundled|growth]

`bundled` times the whole command on every stored run. `growth` builds sites of 25, 50 and 100
systems on three boards. Each is a real run with some of its replies emptied by lot, so that they
differ. The pairwise tests, which must grow with the square, are timed apart.
"""

import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from evaluator.scoring import board
from leaderboard.boards import losses
from leaderboard.pages.building import build_site
from submissions.formats.runfiles import SYSTEMS, stored_run
from submissions.registry.folder import open_system

BOARDS = ["definition-python@1", "callers-python@1", "read-python@1"]
SIZES = [25, 50, 100]
PAIRWISE = [(module, name) for module in (board, losses) for name in ("paired_tests", "corrected")]


def bundled(folder):
    command = [sys.executable, "-c", "from leaderboard.cli import main; main()", "build"]
    start = time.perf_counter()
    subprocess.run([*command, "--out", folder / "site"], check=True, stdout=subprocess.DEVNULL)
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    runs = len(list(SYSTEMS.glob("*/runs/*/*.jsonl.gz")))
    scored = len(list(folder.glob("site/boards/*.strata.csv")))
    cpu = used.ru_utime + used.ru_stime
    print(f"{runs} runs, {scored} boards: {seconds:.1f} s, {cpu:.1f} CPU s (target: 30 s)")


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
    for part in sys.argv[1:] or ["bundled", "growth"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"bundled": bundled, "growth": growth}[part](Path(scratch))
