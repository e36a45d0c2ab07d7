"""The examples of the quick start and the architecture page, and those that boards print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evaluator
from tests.groundtruth.examples import clone

ROOT = Path(__file__).parents[3]
QUICK_START = (ROOT / "site/quickstart.md").read_text(encoding="utf-8")
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def example(heading, language="sh"):
    section = QUICK_START.partition(f"## {heading}\n")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def run(folder, *command):
    env = os.environ | {"PATH": PATH, "PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("heading", "printed"),
    [
        ("See the boards", ["symbol-python@", "by stratum", "The difference", "bad_retrieval"]),
        pytest.param("Run a system", ["only those answered"], marks=pytest.mark.network),
    ],
)
@pytest.mark.slow
def test_the_quick_starts_commands_work(tmp_path, heading, printed):
    # A ranked board, one of sets and a script stand for all, which .ci/run scores and explains.
    clone(tmp_path, runs_of=["symbol-python", "callers-rust", "freshness-python"])
    output = run(tmp_path, "sh", "-ec", example(heading))
    assert [text for text in printed if text not in output] == []


@pytest.mark.slow
@pytest.mark.network
def test_the_quick_starts_program_writes_a_file_that_scores(tmp_path):
    heading = "Score answers of your own"
    run(tmp_path, sys.executable, "-c", example(heading, "python"))
    assert "mine on symbol-python-dev" in run(tmp_path, "sh", "-ec", example(heading))
    strata = {s.group: s for s in evaluator.score(tmp_path / "mine.jsonl", by="stratum")}
    assert [strata[name].measures["success@1"].value for name in ("unique", "typo")] == [1, 0]


@pytest.mark.slow
def test_a_boards_command_gives_its_figures(page):
    board = page("boards/callers-python")
    output = run(ROOT, "sh", "-ec", board.pre.text)
    scores = [cell.text for cell in board.select(".board .score")]
    assert len(scores) == 3
    assert all(f"{score} (" in output for score in scores)


@pytest.mark.slow
def test_a_failed_querys_command_explains_it(page, tmp_path):
    _, answer, *_, command = page("systems/serena").find(class_="example")("dd")
    assert answer.code.text in run(tmp_path, "sh", "-ec", command.text)


def test_each_path_of_the_architecture_exists():
    text = (ROOT / "site/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w./]+(?:/|\.py|\.toml))`", text)
    for package, folders in re.findall(r"^(\w+/) .*\n((?:  .*\n)+)", text, re.MULTILINE):
        paths += [package + line.split()[0] for line in folders.splitlines()]
    assert len(paths) > 30
    assert [path for path in paths if not (ROOT / path).exists()] == []
