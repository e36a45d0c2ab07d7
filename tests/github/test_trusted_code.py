import json
import subprocess
import tomllib

import pytest

from submissions.formats import runfiles

TOML = """format = 1
version = "1"
description = "Mine."
server = {transport = "jsonl", command = ["a"]}
"""
COMMANDS = TOML + '[install]\ncommands = [["other"]]\n'
RUN = "runs/1/symbol-python@1"


def record(toml):
    return json.dumps({"system": tomllib.loads(toml)})


@pytest.fixture
def code(script, tmp_path, monkeypatch):
    """Of two systems, `mine` is trusted and `theirs` is not."""
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    monkeypatch.setattr(runfiles, "SYSTEMS", tmp_path / "systems")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "theirs"):
        (tmp_path / f"systems/{name}/runs/1").mkdir(parents=True)
        (tmp_path / f"systems/{name}/system.toml").write_text(TOML)
        (tmp_path / f"systems/{name}/adapter.py").write_text("pass")
    (tmp_path / "list").touch()
    script("trusted_code").trust(["mine"], tmp_path / "list")
    return script("trusted_code")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("adapter.py", "other()"),
        ("system.toml", COMMANDS),
        ("system.toml", "["),
        ("sitecustomize.py", "other()"),
        ("runs/1/hidden.py", "other()"),
        (f"{RUN}.run.json", record(COMMANDS)),
    ],
)
def test_changed_code_inherits_no_trust_until_it_is_read_again(code, tmp_path, file, text):
    (tmp_path / "systems/mine" / file).write_text(text)
    assert code.trusted(tmp_path / "list") == []
    with pytest.raises(SystemExit, match=r"mine has changed.*trusted_code.py trust mine"):
        code.withhold(tmp_path / "list")
    code.trust(["mine"], tmp_path / "list")
    assert code.trusted(tmp_path / "list") == ["mine"]


def test_a_compiled_file_counts_once_it_is_committed(code, tmp_path):
    (tmp_path / ".gitignore").write_text("*.pyc")
    (tmp_path / "systems/mine/adapter.pyc").write_text("other()")
    assert code.trusted(tmp_path / "list") == ["mine"]
    subprocess.run(["git", "add", "--force", "systems"], check=True)
    assert code.trusted(tmp_path / "list") == []


def test_new_words_and_new_runs_keep_the_trust(code, tmp_path):
    (tmp_path / "systems/mine/system.toml").write_text("# A note.\n" + TOML.replace("Mine", "Ours"))
    (tmp_path / f"systems/mine/{RUN}.jsonl").write_text("{}")
    (tmp_path / f"systems/mine/{RUN}.run.json").write_text(record(TOML))
    assert code.trusted(tmp_path / "list") == ["mine"]


def test_code_that_was_never_trusted_is_deleted_but_only_in_a_workflow(code, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS")
    with pytest.raises(SystemExit, match="only in a workflow"):
        code.withhold(tmp_path / "list")
    assert runfiles.bundled_systems() == ["mine", "theirs"]
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    code.withhold(tmp_path / "list")
    assert runfiles.bundled_systems() == ["mine"]
