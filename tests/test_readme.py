"""The README's findings, held against the evaluator."""

import re
from pathlib import Path

import pytest

import evaluator
from evaluator.scoring.grid import render_grid
from submissions.formats.runfiles import bundled_systems
from submissions.registry.folder import open_system

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
FINDINGS = re.findall(r"^- \*\*.+?\*\* \(`(.+?)`(?:, stratum `(\w+)`)?\): (.+)$", README, re.M)
MEASURES = {
    "success@1": "success@1",
    "F1": "f1",
    "nDCG@10": "ndcg@10",
    "right_in_1s": "right_in_1s",
}
FIGURE = r"([\w-]+) \((\d\.\d+)"


def test_every_score_in_the_readme_is_in_a_finding():
    in_findings = [figure for *_, text in FINDINGS for figure in re.findall(FIGURE, text)]
    assert in_findings
    assert in_findings == re.findall(FIGURE, README)


@pytest.mark.slow
@pytest.mark.parametrize(("board", "stratum", "text"), FINDINGS, ids=[f[0] for f in FINDINGS])
def test_each_score_in_the_findings_is_the_evaluators(board, stratum, text):
    names = {open_system(name).title: name for name in bundled_systems()}
    stated = {names[title]: figure for title, figure in re.findall(FIGURE, text)}
    (measure,) = [MEASURES[title] for title in re.findall(r"\d ([\w@]+)\)", text)]
    by = "stratum" if stratum else None
    scores = evaluator.score(*stated, board=board, measures=[measure], by=by)
    asked = [score for score in scores if score.group == (stratum or None)]
    assert {score.system: f"{score.measures[measure].value:.3f}" for score in asked} == stated


@pytest.mark.slow
def test_the_first_command_does_not_warn_of_the_stored_runs_hits(capsys):
    assert "ripgrep" in render_grid()
    assert " hits " not in capsys.readouterr().err
