"""Each workflow's own commands, run on a small copy of the repository.

The copy has three datasets, one trusted system, and a stranger's submission in its last commit.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml

from tests.groundtruth.publishing.stand_in_hub import Hub

pytestmark = [pytest.mark.slow, pytest.mark.network]

ROOT = Path(__file__).parents[2]
COPIED = ["groundtruth", "submissions", "evaluator", "leaderboard", "site", ".github"]
VERSIONS = ("gate-python@", "symbol-python@1.", "symbol-python-dev@")
# .ci/run is what runs these tests, and it installs and builds the wheel itself.
LEFT_OUT = re.compile(r"\.ci/run|pip |gh release")
STRANGER = {
    "system.toml": """format = 1
version = "1"
description = "Finds definitions."
licence = "MIT"
submitter = "A stranger"
by_maker = true
tuned_on = "Nothing."
server = {transport = "jsonl", command = ["true"]}
[operations.find]
""",
    "adapter.py": "import os\nopen(os.environ['RUNNER_TEMP'] + '/it-ran', 'w')\n",
    "runs/1/symbol-python@1.jsonl": json.dumps(
        {"query_id": "symbol-python@1:httpx:0042", "hits": [{"path": "httpx/_api.py"}]}
    ),
}


def shell(script, folder, checkout=None, **variables):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(checkout or folder),
        **{f"GIT_{who}_{key}": "a" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")},
    }
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    def unwanted(folder, names):
        if folder.endswith("groundtruth/released") or "/plain-write/runs/" in folder:
            return [n for n in names if "@" in n and not n.startswith(VERSIONS)]
        if folder.endswith("submissions/systems"):
            return set(names) - {"plain-write"}
        return []

    copy = tmp_path_factory.mktemp("repository")
    for name in COPIED:
        shutil.copytree(ROOT / name, copy / name, ignore=unwanted)
    for name in ("mkdocs.yml", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, copy)
    with (copy / "groundtruth/host/addresses.py").open("a") as file:
        file.write('HUB_ORGANISATION = "acme"\n')
    commit = "git add .; git commit -qm Change"
    shell(f"git init -q; python .github/trusted_code.py trust plain-write; {commit}", copy)
    for name, text in STRANGER.items():
        (file := copy / "submissions/systems/stranger" / name).parent.mkdir(0o755, True, True)
        file.write_text(text)
    shell(commit, copy)
    return copy


class Runner:
    """Runs a job's commands in a fresh checkout, and keeps what GitHub would pass on."""

    def __init__(self, repository, scratch):
        self.repository, self.scratch = repository, scratch
        self.outputs, self.printed = {}, ""

    def matrix(self, workflow, name):
        ((key, value),) = job_of(workflow, name)["strategy"]["matrix"].items()
        entries = json.loads(self.outputs[re.search(r"names\.outputs\.(\w+)", value)[1]])
        return entries if key == "include" else [{key: entry} for entry in entries]

    def run(self, workflow, name, matrix=None, **variables):
        job, folder = job_of(workflow, name), self.scratch / f"{workflow}-{name}"
        checkout, output = folder, self.scratch / "output"
        output.write_text("")
        variables |= {
            "GITHUB_ACTIONS": "true",
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(self.scratch / "summary"),
            "RUNNER_TEMP": str(self.scratch),
        }
        for step in job["steps"]:
            action, given = step.get("uses", ""), step.get("with", {})
            if "/checkout@" in action:
                shutil.copytree(self.repository, folder / given.get("path", ""))
            elif action.endswith("/install"):
                checkout = folder / given.get("checkout", "")
            elif "/upload-artifact@" in action:
                shutil.copytree(folder / given["path"].split()[0], self.scratch / "artifact")
            elif "/download-artifact@" in action:
                shutil.copytree(self.scratch / "artifact", folder / given["path"])
            elif "run" in step and not LEFT_OUT.match(step["run"]):
                own = {
                    key: re.sub(r"\$\{\{ matrix\.(\w+) }}", lambda found: matrix[found[1]], value)
                    for key, value in (job.get("env", {}) | step.get("env", {})).items()
                }
                self.printed += shell(step["run"], folder, checkout, **own | variables)
        self.outputs |= dict(line.split("=", 1) for line in output.read_text().splitlines())
        assert not (self.scratch / "it-ran").exists()
        return folder


def job_of(workflow, name):
    return yaml.safe_load((ROOT / f".github/workflows/{workflow}.yml").read_text())["jobs"][name]


@pytest.fixture
def runner(repository, tmp_path):
    return Runner(repository, tmp_path)


def test_a_submission_is_reviewed_and_none_of_it_runs(runner, tmp_path):
    runner.run("submission", "review")
    assert "## The submission passes" in (tmp_path / "summary").read_text()


def test_ci_withholds_the_strangers_code_and_scores_in_the_encoding_of_windows(runner):
    checkout = runner.run("ci", "checks", LISTED_AT="HEAD^1")
    assert os.listdir(checkout / "submissions/systems") == ["plain-write"]
    runner.run("ci", "score", PYTHONIOENCODING="cp1252")
    assert "plain-write" in runner.printed


def test_nightly_reproduces_a_system_that_has_few_corpora_and_rebuilds_gold(runner):
    runner.run("nightly", "names")
    [sample] = runner.matrix("nightly", "smoke")
    runner.run("nightly", "smoke", sample)
    assert re.search(r"gate-python@[\d.]+: reproduced", runner.printed)
    runner.run(
        "nightly",
        "gold",
        [m for m in runner.matrix("nightly", "gold") if "-dev" in m["dataset"]][-1],
    )
    assert re.search(r"symbol-python-dev@[\d.]+: ok", runner.printed)


def test_a_release_runs_scores_and_publishes(runner, tmp_path):
    runner.run("release", "names")
    [shard] = runner.matrix("release", "run")
    runner.run("release", "run", shard)
    runner.run("release", "score")
    assert "plain-write" in (tmp_path / "summary").read_text()
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            runner.run("release", "hub", **hub.environment(tmp_path / "hf"))
        finally:
            hub.shutdown()
    assert sorted(hub.repos) == [f"acme/{version.partition('@')[0]}" for version in VERSIONS]
    twin = hub.repos["acme/symbol-python-dev"]
    assert {"1.0", "2.0"} <= set(twin.tags)
    assert twin.files("main") == twin.files(max(twin.tags)) != twin.files("1.0")


def test_the_site_is_built_where_it_is_uploaded_from(runner):
    uploaded = job_of("site", "build")["steps"][-1]["with"]["path"]
    assert (runner.run("site", "build") / uploaded / "systems/stranger.html").is_file()
