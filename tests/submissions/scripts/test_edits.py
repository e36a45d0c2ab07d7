"""The runner reads the files to see whether a tool made the edit that it was asked for."""

from types import SimpleNamespace

import pytest

from groundtruth.dataset.steps import Step
from submissions import Request
from submissions.formats.config import SystemConfig
from submissions.runner.scripts import ScriptRunner
from submissions.runner.session import QueryResult

# The function that is to go, the one that stays, and the latter as a tool might tidy it.
FILES = {
    "a.py": ("def old(): pass\n", "def kept(): return 1\n", "def kept():\n    return 1  # one\n"),
    "a.ts": ("function old() {}\n", "function kept() {}\n", "// one\nfunction kept() {\n}\n"),
    "a.rs": ("fn old() {}\n", "fn kept() {}\n", "// one\nfn kept() {\n}\n"),
}


def seen_after_asking_to_delete(folder, path, left):
    file = folder / path
    file.write_text("".join(FILES[path][:2]))

    def answer(request):
        file.unlink() if left is None else file.write_text(left)
        return QueryResult()

    session = SimpleNamespace(
        answer=answer, refresh=lambda: None, report=id, paths=SimpleNamespace(add=id)
    )
    runner = ScriptRunner(session, SystemConfig(format=1, version="1"), folder, [path])
    step = Step(action="edit", path=path, line=1, end_line=1)
    return runner._edit(step, Request(operation="edit", name="old", path=path, line=1))[1]


@pytest.mark.parametrize("path", FILES)
def test_only_the_asked_code_counts_as_the_edit_whatever_its_layout(tmp_path, path):
    old, kept, tidied = FILES[path]
    outcomes = {"exact": kept, "tidied": tidied, "untouched": old + kept, "wrong function": old}
    outcomes |= {"broken": kept + "((", "file deleted": None}
    made = [
        name
        for name, left in outcomes.items()
        if seen_after_asking_to_delete(tmp_path, path, left)["as_asked"]
    ]
    assert made == ["exact", "tidied"]


def test_the_session_hears_how_each_file_changed(tmp_path):
    for name in ("a.py", "b.py"):
        (tmp_path / name).touch()
    heard = {}
    session = SimpleNamespace(report=heard.update, paths=SimpleNamespace(add=id))
    runner = ScriptRunner(session, SystemConfig(format=1, version="1"), tmp_path, ["a.py", "b.py"])
    runner._write({"a.py": b"x = 1", "b.py": None, "c.py": b""})
    assert heard == {"a.py": "changed", "b.py": "deleted", "c.py": "created"}
