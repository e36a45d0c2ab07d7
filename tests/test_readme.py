"""The README's findings, held against the evaluator."""

import re
from pathlib import Path

import pytest

import evaluator
from submissions.formats.runfiles import bundled_systems
from submissions.registry.folder import open_system

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
FINDINGS = dict(re.findall(r"^- \*\*.+?\*\* \(`(.+?)`\): (.+)$", README, re.MULTILINE))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board", "measure"),
    [
        ("symbol-python", "success@1"),
        ("callers-python", "f1"),
        ("impact-python", "f1"),
        ("search-python", "ndcg@10"),
    ],
)
def test_each_score_in_the_findings_is_the_evaluators(board, measure):
    names = {open_system(name).title: name for name in bundled_systems()}
    stated = {
        names[title]: figure
        for title, figure in re.findall(r"([\w-]+) \((\d\.\d+)", FINDINGS[board])
    }
    scores = evaluator.score(*stated, board=board, measures=[measure])
    assert {score.system: f"{score.measures[measure].value:.3f}" for score in scores} == stated
