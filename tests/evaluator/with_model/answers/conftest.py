import pytest

from tests.submissions.with_model.models.fixtures import scripted, tiny  # noqa: F401

TOOL = """\
import json, sys

for line in sys.stdin:
    asked = json.loads(line)["text"]
    failed = "BREAK" in asked
    hits = [{"path": "src/requests/utils.py", "start_line": 1, "text": f"HINT for {asked}"}]
    print("not an answer" if failed else json.dumps({"hits": hits}), flush=True)
"""
ENTRY = """\
format = 1
version = "1.0"
[server]
transport = "jsonl"
command = ["python", "{system}/tool.py"]
[operations.search]
"""


@pytest.fixture
def echo(tmp_path):
    """A system whose context repeats the search."""
    folder = tmp_path / "echo"
    folder.mkdir()
    (folder / "tool.py").write_text(TOOL)
    (folder / "system.toml").write_text(ENTRY)
    return folder
