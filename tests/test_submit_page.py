"""The examples of site/submit.md, followed in order as a new submitter would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from submissions.formats import runfiles

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[1] / "site/submit.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    identity = {
        f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    environment = os.environ | identity | {"PATH": path}
    result = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_folder_of_predictions_goes_from_the_queries_to_a_reviewed_commit(tmp_path):
    export, check, commit, review = (e for e in examples("sh") if "evaluator verify" not in e)
    shutil.copytree(runfiles.SYSTEMS, tmp_path / "submissions/systems")
    shutil.copy(runfiles.SYSTEMS.with_name("trust.toml"), tmp_path / "submissions")
    shell(f"git init -q\n{export}", tmp_path)
    (line,) = examples("json")
    query_id = json.loads(line)["query_id"]
    assert query_id in (tmp_path / "build/exported/queries.jsonl").read_text()

    (tmp_path / "mytool/runs/1.4.0").mkdir(parents=True)
    (tmp_path / f"mytool/runs/1.4.0/{query_id.partition(':')[0]}.jsonl").write_text(line)
    (tmp_path / "mytool/system.toml").write_text(*examples("toml"))
    checked = shell(check, tmp_path)
    assert "mytool: ok" in checked
    assert re.search(r"^\d\S* +mytool\*", checked, re.MULTILINE)

    summary = shell(commit + review, tmp_path)
    assert "## The submission passes" in summary
    assert re.search(r"^\| \*\*`mytool`\*\* \| \d", summary, re.MULTILINE)


@pytest.mark.skipif(not shutil.which("readtags"), reason="needs Universal Ctags")
@pytest.mark.parametrize(
    ("place", "verdict"),
    # Fresh queries need every corpus. tests/evaluator/vetting/test_verify.py draws them on one.
    [(0, "reproduced"), pytest.param(1, "no real drop", marks=pytest.mark.heavy)],
)
def test_a_bundled_system_is_reproduced_and_holds_on_fresh_queries(tmp_path, place, verdict):
    example = [example for example in examples("sh") if "evaluator verify" in example][place]
    assert re.search(rf"symbol-python@[\d.]+: {verdict}\.", shell(example, tmp_path))
