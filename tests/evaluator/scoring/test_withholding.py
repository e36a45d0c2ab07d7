"""Withholding an answer never raises the headline of a current board."""

import random

import numpy as np
import pytest

import groundtruth
from evaluator.measures import parse_measure
from evaluator.statistics.intervals import estimate
from evaluator.statistics.jackknife import Design
from tests.evaluator.edited_runs import drawn_lines, emptied, graded_lines, stored_lines

pytestmark = pytest.mark.slow

# One board of each task, with a run that is far from perfect where there is one.
# The run of a timed board is drawn by chance, so that it has every kind of fault.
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
    "freshness-python@2": None,
    "freshness-callers-python@2": None,
    "upgrade-python@2": None,
    "gate-python@1": "serena",
    "memory-python@1": "notes-file",
}
WAYS = ("left out", "unsupported", "error", "timeout", "emptied")
WAYS_OF_A_PROBE = ("emptied before", "emptied after")


def withheld(line, way):
    if not way.startswith("emptied"):
        return None if way == "left out" else {"query_id": line["query_id"], "status": way}
    if not (observed := line.get("observed")):
        return line | {"hits": []}
    if way != "emptied before":
        observed = observed | {"answers": list(map(emptied, observed["answers"]))}
    if way != "emptied after" and observed.get("before"):
        observed = observed | {"before": emptied(observed["before"])}
    return line | {"hits": [], "observed": observed}


def nothing_is_right(graded):
    """Find the queries to which an empty reply is the right answer, and not a withheld one."""
    outcomes = graded.entries[0].first
    asks_for_nothing = [
        v.stopped is not None or (v.not_stale is not None and v.fresh is None and v.stable is None)
        for v in outcomes.verdicts
    ]
    return set(graded.queries.ids[np.array(asks_for_nothing or ~outcomes.answerable)])


def test_the_task_and_headline_of_every_current_board_are_tried():
    current = [d for d in groundtruth.datasets() if d.ranks_predictions and not d.is_superseded]
    tried = {(d.task.name, d.task.headline) for d in map(groundtruth.load, BOARDS)}
    assert {(d.task.name, d.task.headline) for d in current} <= tried


@pytest.mark.parametrize(("board", "system"), BOARDS.items())
def test_withholding_an_answer_never_raises_a_headline(tmp_path, board, system):
    if not groundtruth.load(board).is_here:
        pytest.skip(f"{board} is imported, and is not built here")
    lines = stored_lines(system, board) if system else drawn_lines(board, seed=board)
    real = [line | {"hits": line.get("hits", [])[:3]} for line in lines]
    draw = random.Random(board)
    alone = graded_lines(tmp_path, {"real": real})
    headline, is_timed = parse_measure(alone.headline), alone.dataset.task.timed
    values = headline.sample(alone.entries[0].first).values
    imperfect, silent = set(alone.queries.ids[values != 1]), nothing_is_right(alone)
    runs = {"real": real}
    for way in WAYS + WAYS_OF_A_PROBE * is_timed:
        # A cheat would withhold its misses. The other choice is by chance.
        by_chance = {query_id for query_id in alone.queries.ids if draw.random() < 0.3}
        for name, chosen in {"misses": imperfect, "any": by_chance}.items():
            if way == ("emptied after" if is_timed else "emptied"):
                chosen = chosen - silent
            lines = [withheld(x, way) if x["query_id"] in chosen else x for x in real]
            runs[f"{way} {name}"] = list(filter(None, lines))
    graded = graded_lines(tmp_path, runs)
    samples = [headline.sample(entry.first) for entry in graded.entries]
    design = Design.of(graded.queries, pooled=graded.pooled)
    scores = dict(zip(runs, (e.value for e in estimate(design, samples)), strict=True))
    assert [name for name in runs if scores[name] > scores["real"] + 1e-12] == []
    assert all(scores[f"{way} any"] < scores["real"] for way in WAYS)
    if is_timed:
        # Probes vouch for one another, so no single one may gain either, nor go uncounted.
        assert all((sample.values <= values).all() for sample in samples)
