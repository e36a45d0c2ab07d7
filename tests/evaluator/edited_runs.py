"""Copies of the bundled runs, edited as a submitter might edit them."""

import gzip
import json

from evaluator.matching.grading import grade_runs
from evaluator.reading.runs import find_runs
from submissions.formats import runfiles
from tests.evaluator.entries import DECLARED
from tests.evaluator.toy import write_lines


def stored_lines(system, board):
    [file] = runfiles.SYSTEMS.glob(f"{system}/runs/*/{board}.jsonl.gz")
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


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
