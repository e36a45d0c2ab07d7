"""Copies of the bundled runs, edited as a submitter might edit them."""

import gzip
import json
import random
from collections import defaultdict

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.matching.scripts.states import States
from evaluator.reading.runs import find_runs
from groundtruth.dataset.tables import Symbol
from submissions.formats import runfiles
from tests.evaluator.entries import DECLARED
from tests.evaluator.toy import write_lines


def stored_lines(system, board):
    [file] = runfiles.SYSTEMS.glob(f"{system}/runs/*/{board}.jsonl.gz")
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


def drawn_lines(board, seed, faults=0.4):
    """Make up a run of a timed board, with some answers late, stale, or missed before the edit."""
    dataset, draw = groundtruth.load(board), random.Random(seed)
    states = States(Symbol(**row) for row in dataset.symbols.to_pylist())
    gold = defaultdict(list)
    for row in dataset.gold.to_pylist():
        gold[row["query_id"]].append(row)

    def answer(query, back):
        rows = gold[query["query_id"]]
        state = max(row["state"] for row in rows) - back
        right = (row for row in rows if (row["label"], row["state"]) == ("right", state))
        places = (states.place(query["corpus"], r["path"], r["symbol_id"], state) for r in right)
        return {"hits": [{"path": place.path, "start_line": place.def_line} for place in places]}

    lines = []
    for query in dataset.stored_queries.to_pylist():
        fault = draw.choice(["late", "stale", "unknown"]) if draw.random() < faults else None
        old, new, ms = answer(query, 1), answer(query, 0), draw.uniform(50, 900)
        timeline = {"late": [(ms, old), (ms + 1000, new)], "stale": [(ms, old)]}
        answers = [s | {"asked_ms": t - 20, "ms": t} for t, s in timeline.get(fault, [(ms, new)])]
        before = emptied(old) if fault == "unknown" else old
        lines.append(
            {
                "query_id": query["query_id"],
                "hits": answers[-1]["hits"],
                "latency_ms": draw.uniform(15, 20),
                "observed": {"before": before, "refreshed_ms": 1, "answers": answers},
            }
        )
    return lines


def submission(folder, board, lines):
    write_lines(folder / f"runs/1.0/{board}.jsonl", lines)
    (folder / "system.toml").write_text(DECLARED, encoding="utf-8")
    return folder


def graded_lines(folder, runs):
    """Grade lists of lines, each under its name."""
    files = [write_lines(folder / f"{name}.jsonl", lines) for name, lines in runs.items()]
    [graded] = grade_runs(find_runs(files))
    return graded


def emptied(answer):
    nothing = {"hits": [], "notes": [], "changed": [], "as_asked": False}
    return answer | {key: value for key, value in nothing.items() if key in answer}


def with_nothing_before(line):
    return line | {"observed": line["observed"] | {"before": {"hits": []}}}
