"""How long `leaderboard try` takes on a small repository, and how it grows on a large one.

usage: python -m tests.benchmarks.trial_speed [small|growth] [SYSTEM,...]

`small` is Jinja's source archive, with its tests. `growth` is Django's: an eighth and then
all of it. The part is made of whole folders, in a seeded order. The systems are installed
before the clock starts, and no answer of pyright is kept from an earlier run. Memory is the peak
sum of all processes, sampled.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from groundtruth.corpora.pins import pins
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cache_dir
from groundtruth.host.registries import REGISTRIES
from groundtruth.host.sampling import SeededRandom
from groundtruth.host.tokens import count_tokens
from leaderboard.trial.systems import QUICK
from submissions.registry.folder import open_system
from submissions.registry.install import install

JINJA = (
    "jinja2",
    "jinja2-3.1.4.tar.gz",
    "4a3aee7acbbe7303aede8e9648d13b8bf88a429282aa6122a993f0ac800cb369",
)
NAME = "trial-speed"
STAGE = re.compile(r"Running (\S+),|(Scoring)")


def small(scratch, systems):
    files = python_files(scratch, *JINJA)
    seconds, _ = timed_trial(scratch, files, systems)
    print(f"target: 180 s, {'met' if seconds <= 180 else 'missed'}")


def growth(scratch, systems):
    pin = pins()["django"]
    files = python_files(scratch, pin.name, pin.archive, pin.sha256)
    folders = defaultdict(dict)
    for path, data in files.items():
        folders["/".join(path.split("/")[:-1][: 3 if "contrib" in path else 2])][path] = data
    order = SeededRandom("growth").shuffled(folders)
    part, before = {}, None
    for share in (8, 1):
        while order and (share == 1 or lines(part) < lines(files) / share):
            part |= folders[order.pop()]
        now = lines(part), *timed_trial(scratch, part, systems)
        if before:
            size, seconds, memory = (new / old for new, old in zip(now, before, strict=True))
            print(f"  {size:.2f} times the lines: {seconds:.2f} the time, {memory:.2f} the memory")
        before = now


def python_files(scratch, *release):
    unpack(REGISTRIES["pypi"].download(*release), scratch / "archive")
    [top] = (scratch / "archive").iterdir()
    found = (file for file in sorted(top.rglob("*.py")) if file.is_file())
    return {file.relative_to(top).as_posix(): file.read_bytes() for file in found}


def lines(files):
    return sum(data.count(b"\n") for data in files.values())


def timed_trial(scratch, files, systems):
    code, out = scratch / NAME, scratch / "out"
    for folder in (code, out):
        shutil.rmtree(folder, ignore_errors=True)
    for path, data in files.items():
        (code / path).parent.mkdir(parents=True, exist_ok=True)
        (code / path).write_bytes(data)
    for answers in cache_dir().glob(f"pyright/{NAME}-*"):
        answers.unlink()
    command = [sys.executable, "-c", "from leaderboard.cli import main; main()", "try", code]
    command += ["--out", out, "--systems", systems]
    starts, log, peak = {"datasets": time.perf_counter()}, [], 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(command, **pipes) as trial, ThreadPoolExecutor(1) as pool:

        def follow():
            for line in trial.stdout:
                log.append(line)
                if stage := STAGE.match(line):
                    starts[stage[1] or "site"] = time.perf_counter()

        following = pool.submit(follow)
        while wait([following], timeout=0.5).not_done:
            peak = max(peak, memory(trial))
    times = [*starts.values(), time.perf_counter()]
    if trial.returncode or len(starts) != systems.count(",") + 3:
        sys.exit("".join(log))
    stages = ", ".join(f"{name} {times[n + 1] - times[n]:.0f}" for n, name in enumerate(starts))
    built = sum(line.startswith("Built ") for line in log)
    seconds = times[-1] - times[0]
    print(
        f"{lines(files):,} lines, {built} datasets: {seconds:.0f} s ({stages}), {peak // 10**6} MB"
    )
    print(*(line for line in log if line.startswith("No index")), sep="", end="", flush=True)
    return seconds, peak


def memory(trial):
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in [trial, *trial.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


if __name__ == "__main__":
    chosen = sys.argv[2] if len(sys.argv) > 2 else ",".join(QUICK)
    count_tokens("")
    for name in chosen.split(","):
        install(open_system(name).in_language("python"))
    for measure in sys.argv[1:2] or ["small", "growth"]:
        with tempfile.TemporaryDirectory() as folder:
            {"small": small, "growth": growth}[measure](Path(folder), chosen)
