"""Times whole scoring processes, beside pytrec_eval and ir_measures. Linux and macOS only.

Run it from the root of the checkout: python -m tests.benchmarks.scoring_speed [PART...]
The parts are trec, unsorted, submissions and deep; the default is all of them.
"""

import json
import os
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

from submissions.formats import runfiles

EVALUATOR = str(Path(sysconfig.get_path("scripts")) / "evaluator")
MEASURES = ("ndcg@10", "map", "mrr", "precision@10", "recall@10")

PYTREC_EVAL = """
import json, statistics, sys, pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
names = ["ndcg_cut_10", "map", "recip_rank", "P_10", "recall_10"]
topics = pytrec_eval.RelevanceEvaluator(qrels, set(names)).evaluate(run).values()
print(json.dumps([statistics.fmean(topic[name] for topic in topics) for name in names]))
"""
IR_MEASURES = """
import json, sys, ir_measures as im
names = [im.nDCG@10, im.AP, im.RR, im.P@10, im.R@10]
means = im.calc_aggregate(names, im.read_trec_qrels(sys.argv[1]), im.read_trec_run(sys.argv[2]))
print(json.dumps([means[name] for name in names]))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def timed(command, **variables) -> Timing:
    # An installed wheel has its bytecode compiled.
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=inherited | variables) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, output)


def race(commands: dict, rounds: int, **variables) -> dict[str, Timing]:
    """Each command's fastest round, which other work disturbed least. They take turns."""
    timings = [{name: timed(c, **variables) for name, c in commands.items()} for _ in range(rounds)]
    return {name: min((t[name] for t in timings), key=lambda t: t.seconds) for name in commands}


def report(case: str, timings: dict[str, Timing]):
    for name, t in timings.items():
        figures = f"{t.seconds:.2f} | {t.cpu_seconds:.2f} | {t.megabytes:,.0f}"
        print(f"| {case} | {name} | {figures} |", flush=True)


def scorers(folder: str) -> dict[str, list[str]]:
    qrels, run = f"{folder}/qrels.txt", f"{folder}/run.txt"
    options = ["--format=json", *(f"--measure={name}" for name in MEASURES)]
    return {
        "evaluator": [EVALUATOR, "score", run, "--qrels", qrels, *options],
        "pytrec_eval": [sys.executable, "-c", PYTREC_EVAL, qrels, run],
        "ir_measures": [sys.executable, "-c", IR_MEASURES, qrels, run],
    }


def check_agreement(timings: dict[str, Timing]):
    def means(timing):
        found = json.loads(timing.output)
        return [m["value"] for m in found[0]["measures"].values()] if len(found) == 1 else found

    ours = means(timings["evaluator"])
    for name, timing in timings.items():
        if any(abs(a - b) > 1e-9 for a, b in zip(ours, means(timing), strict=True)):
            sys.exit(f"{name} gives {means(timing)}, and the evaluator {ours}")


def trec(inputs: dict):
    for case, folder in inputs["trec"].items():
        commands = scorers(folder)
        slowest = {"ir_measures": commands.pop("ir_measures")}
        timings = race(commands, rounds=5) | race(slowest, rounds=1)
        if case.startswith("10,000,000"):
            limited = {"evaluator, `PLUMBRANK_MEMORY=200MB`": commands["evaluator"]}
            timings |= race(limited, rounds=1, PLUMBRANK_MEMORY="200MB")
        check_agreement(timings)
        report(case, timings)


def unsorted(inputs: dict):
    for case, folder in inputs["unsorted"].items():
        commands = scorers(folder)
        timings = race({name: commands[name] for name in ("evaluator", "pytrec_eval")}, rounds=1)
        check_agreement(timings)
        report(case, timings)


def submissions(inputs: dict):
    commands = {'`python -c "import duckdb"`': [sys.executable, "-c", "import duckdb"]}
    for name in runfiles.bundled_systems():
        for run in runfiles.stored_versions(runfiles.SYSTEMS / name)[-1:]:
            for file in run.glob("symbol-python@1.jsonl.gz"):
                commands[f"the run of {name}"] = [EVALUATOR, "score", str(file)]
    case, file = next(iter(inputs["windows"].items()))
    commands[case] = [EVALUATOR, "score", file]
    commands["`evaluator --help`"] = [EVALUATOR, "--help"]
    report("symbol-python", race(commands, rounds=9))


def deep(inputs: dict):
    _, *cases = inputs["windows"].items()
    report("symbol-python", race({c: [EVALUATOR, "score", file] for c, file in cases}, rounds=1))


if __name__ == "__main__":
    # In a process of its own, because a child's peak memory starts from its parent's.
    made = subprocess.check_output([sys.executable, "-m", "tests.benchmarks.scoring_inputs"])
    parts = {part.__name__: part for part in (trec, unsorted, submissions, deep)}
    print("| Input | Process | Seconds | CPU seconds | Peak MB |\n|---|---|--:|--:|--:|")
    for part in sys.argv[1:] or parts:
        parts[part](json.loads(made))
