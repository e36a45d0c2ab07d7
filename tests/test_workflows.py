"""What is in .github and beside it, held against the commands and settings that it names."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
WORKFLOWS = ROOT / ".github/workflows"
INSTALL = ROOT / ".github/actions/install/action.yml"
OURS = re.compile(r"^\s*(?:run: )?(groundtruth|submissions|evaluator|leaderboard) ([^>\n]+)", re.M)


def read(file):
    return yaml.safe_load(file.read_text())


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint, from conda-forge")
@pytest.mark.slow
def test_actionlint_finds_nothing():
    result = subprocess.run(["actionlint"], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("name", ["submission", "site", "nightly", "release"])
def test_each_command_of_ours_takes_what_a_workflow_gives_it(name):
    jobs = read(WORKFLOWS / f"{name}.yml")["jobs"].values()
    calls = OURS.findall("\n".join(step.get("run", "") for job in jobs for step in job["steps"]))
    assert calls
    for package, line in calls:
        group = import_module(f"{package}.cli").app
        command, *arguments = shlex.split(line)
        group.commands[command].make_context(command, arguments)


def test_a_pull_request_meets_no_secret_and_none_of_its_code_is_installed():
    workflow = read(WORKFLOWS / "submission.yml")
    assert list(workflow[True]) == ["pull_request"]  # YAML reads the key `on` as true.
    assert workflow["permissions"] == {"contents": "read"}
    [job] = workflow["jobs"].values()
    assert "secrets." not in json.dumps([workflow, read(INSTALL)])
    assert "permissions" not in job
    checkout, _, install, _ = job["steps"]
    assert checkout["with"] == {"path": "proposed", "fetch-depth": 2, "persist-credentials": False}
    assert (install["uses"], install["with"]["checkout"]) == (
        "./base/.github/actions/install",
        "base",
    )
    assert read(WORKFLOWS / "ci.yml")[True]["pull_request"]["paths-ignore"] == [
        "submissions/systems/**"
    ]


def test_no_expression_is_pasted_into_a_shell():
    steps = [
        s for f in WORKFLOWS.iterdir() for job in read(f)["jobs"].values() for s in job["steps"]
    ]
    assert not [s for s in steps + read(INSTALL)["runs"]["steps"] if "${{" in s.get("run", "")]


def test_the_matrix_holds_the_systems_that_can_be_rerun(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["names.py", "systems"])
    runpy.run_path(str(ROOT / ".github/names.py"), run_name="__main__")
    systems = json.loads(capsys.readouterr().out)
    assert "ripgrep" in systems
    assert "nia" not in systems


def test_the_citation_is_of_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    citation = read(ROOT / "CITATION.cff")
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])


def test_contributing_links_to_files_that_exist_and_names_every_workflow():
    text = (ROOT / "CONTRIBUTING.md").read_text()
    assert not [link for link in re.findall(r"]\(([^)#]+)", text) if not (ROOT / link).exists()]
    assert set(re.findall(r"`(\w+\.yml)`", text)) == {file.name for file in WORKFLOWS.iterdir()}
    assert read(ROOT / ".github/ISSUE_TEMPLATE/dispute.yml")["name"] in text
