"""Which files a tool can read in the sandbox, however plumbrank is installed."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest

import groundtruth
from groundtruth.host import sandbox
from tests.groundtruth.samples import write_folder
from tests.submissions.fakes import lines

pytestmark = [pytest.mark.slow, pytest.mark.network]

TOOL = """\
import json, os, pathlib, sys
files = json.loads(pathlib.Path(__file__).with_name("files.json").read_text())
saw = sorted(name for name, path in files.items() if os.access(path, os.R_OK))
for line in sys.stdin:
    print(json.dumps({"hits": [{"path": "shop/store.py"}], "saw": saw}), flush=True)
"""
ENTRY = """\
format = 1
version = "1.0"
[env]
PYTHONPATH = "{system}/../borrowed"
[server]
transport = "jsonl"
command = ["python", "{system}/tool.py", "--engine=BUILD"]
[operations.find]
"""
ANSWERS = {
    "routers": "groundtruth/released/routers/shop.jsonl",
    "traces": "groundtruth/released/traces/shop.json.gz",
    "proofs": "groundtruth/swebench/proofs.jsonl",
    "a stored run": "submissions/systems/other/runs/1.0/symbol.jsonl",
    "a stored outcome": "submissions/outcomes/other/answers.jsonl",
}
NEEDED = {
    "borrowed code": "systems/borrowed/syntax.py",
    "its build": "engine/dist/main.js",
    "its build's packages": "engine/node_modules/parser.js",
}


@pytest.fixture
def machine():
    # Not in /tmp, which a tool has always been shown empty.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder).resolve()


def install_plumbrank(machine, editable):
    """Copy the code, with no gold, for a new Python that borrows this one's other packages."""
    venv.create(machine / "venv", symlinks=True)
    (site,) = machine.glob("venv/lib/python*/site-packages")
    packages = machine / "clone" if editable else site
    (site / "found.pth").write_text(f"{packages}\n{sysconfig.get_path('purelib')}\n")
    without = shutil.ignore_patterns("released", "systems", "outcomes")
    for name in ("groundtruth", "submissions"):
        shutil.copytree(
            Path(groundtruth.__file__).parents[1] / name, packages / name, ignore=without
        )
    return packages


@pytest.mark.parametrize(
    ("kind", "editable", "also_seen"),
    [("bubblewrap", True, []), ("bubblewrap", False, []), ("unshare", True, ["unrelated"])],
    ids=["editable", "under sys.prefix", "unshare"],
)
def test_a_tool_sees_what_it_needs_and_no_answers(machine, shop, kind, editable, also_seen):
    if not sandbox.works(kind):
        pytest.skip(f"{kind} is not installed, or this kernel refuses it")
    packages = install_plumbrank(machine, editable)
    others = NEEDED | {"sources": "sources/cosqa.json", "unrelated": "documents/gold.jsonl"}
    files = {name: str(packages / path) for name, path in ANSWERS.items()}
    files |= {name: str(machine / path) for name, path in others.items()}
    write_folder(packages, dict.fromkeys(ANSWERS.values(), ""))
    write_folder(machine, dict.fromkeys([*others.values(), "engine/package.json"], ""))
    entry = ENTRY.replace("BUILD", files["its build"])
    system = {"tool.py": TOOL, "system.toml": entry, "files.json": json.dumps(files)}
    write_folder(machine / "systems/mock", system)

    program = (
        f"from groundtruth.host import sandbox; sandbox.strongest = lambda: {kind!r}\n"
        "from submissions.cli import main; main()"
    )
    arguments = ["run", "systems/mock", shop.folder, "--limit", "1", "--out", "out"]
    subprocess.run(
        [machine / "venv/bin/python", "-c", program, *arguments],
        cwd=machine,
        env=os.environ | {"PLUMBRANK_SOURCES": "sources", "PYTHONPATH": ""},
        check=True,
    )
    (call,) = lines(machine / "out", "trace.jsonl")[0]["calls"]
    assert json.loads(call["reply"])["saw"] == [*NEEDED, *also_seen]
