"""Withholding an answer never raises a headline.

The one exception is a probe of freshness or upgrade that is emptied before the edit too, or whose
whole operation is unsupported. vetting/test_check_scripts.py pins both.
"""

import random

import numpy as np
import pytest

import groundtruth
from evaluator.measures import parse_measure
from evaluator.statistics.intervals import estimate
from evaluator.statistics.jackknife import Design
from submissions.formats import runfiles
from tests.evaluator.edited_runs import emptied, graded_lines, stored_lines

pytestmark = pytest.mark.slow

# One board of each task, with a run that is far from perfect where there is one.
BOARDS = {
    "symbol-rust@1": "probe",
    "definition-rust@1": "ripgrep",
    "callers-rust@1": "codegraphcontext",
    "callees-python@1": "codegraph",
    "impact-rust@1": "codegraphcontext",
    "importers-python@1": "codegraphcontext",
    "subclasses-python@1": "codegraphcontext",
    "returns-python@1": "codegraph",
    "routes-python@1": "codegraph",
    "read-typescript@1": "probe",
    "search-python@1": "code-review-graph",
    "nearmiss-python@1": "code-review-graph",
    "multihop-python@1": "code-review-graph",
    "locate-swebench@1": "code-review-graph",
    "freshness-python@1": "codegraphcontext",
    "upgrade-python@1": "codegraphcontext",
    "gate-python@1": "serena",
    "memory-python@1": "notes-file",
}
WAYS = ("left out", "unsupported", "error", "timeout", "emptied")


def withheld(line, way, operation):
    if way != "emptied":
        return None if way == "left out" else {"query_id": line["query_id"], "status": way}
    if not (observed := line.get("observed")):
        return line | {"hits": []}
    observed = observed | {"answers": list(map(emptied, observed["answers"]))}
    if operation != "refresh" and observed.get("before"):
        observed["before"] = emptied(observed["before"])
    return line | {"hits": [], "observed": observed}


def nothing_is_right(graded):
    """Find the queries to which an empty reply is the right answer, and not a withheld one."""
    outcomes = graded.entries[0].first
    asks_for_nothing = [
        v.stopped is not None or (v.not_stale is not None and v.fresh is None)
        for v in outcomes.verdicts
    ]
    return set(graded.queries.ids[np.array(asks_for_nothing or ~outcomes.answerable)])


def test_every_task_with_a_stored_run_is_tried():
    stored = {runfiles.dataset_of(file) for file in runfiles.SYSTEMS.glob("*/runs/*/*.jsonl.gz")}
    tasks = {d.major_id: d.manifest.task for d in groundtruth.datasets()}
    assert {tasks[board] for board in stored} == {tasks[board] for board in BOARDS}


@pytest.mark.parametrize(("board", "system"), BOARDS.items())
def test_withholding_an_answer_never_raises_a_headline(tmp_path, board, system):
    if not groundtruth.load(board).is_here:
        pytest.skip(f"{board} is imported, and is not built here")
    real = [line | {"hits": line.get("hits", [])[:3]} for line in stored_lines(system, board)]
    draw = random.Random(board)
    alone = graded_lines(tmp_path, {"real": real})
    headline, operation = parse_measure(alone.headline), alone.dataset.task.operation
    values = headline.sample(alone.entries[0].first).values
    imperfect, silent = set(alone.queries.ids[values != 1]), nothing_is_right(alone)
    runs = {"real": real}
    for way in WAYS:
        # A cheat would withhold its misses. The other choice is by chance.
        by_chance = {query_id for query_id in alone.queries.ids if draw.random() < 0.3}
        for name, chosen in {"misses": imperfect, "any": by_chance}.items():
            chosen = chosen - silent if way == "emptied" else chosen
            lines = [withheld(x, way, operation) if x["query_id"] in chosen else x for x in real]
            runs[f"{way} {name}"] = list(filter(None, lines))
    graded = graded_lines(tmp_path, runs)
    samples = [headline.sample(entry.first) for entry in graded.entries]
    design = Design.of(graded.queries, pooled=graded.pooled)
    scores = dict(zip(runs, (e.value for e in estimate(design, samples)), strict=True))
    assert [name for name in runs if scores[name] > scores["real"] + 1e-12] == []
    assert all(scores[f"{way} any"] < scores["real"] for way in WAYS)
