"""Folders for the fake tool, and reading what a run wrote."""

import json
import shutil
from pathlib import Path

from submissions.formats.record import Selection
from submissions.registry.folder import open_system
from submissions.runner.loop import run_system

TOOL = '"python", "{system}/fake_tool.py"'
ACTS = '"{misbehaviour}", "{victim}"'
CALL = '[operations.find]\ntool = "find"\narguments = { name = "{name}" }'
SERVERS = {
    "jsonl": f'command = [{TOOL}, "jsonl", {ACTS}]\n[operations.find]',
    "command": f'[operations.find]\ncommand = [{TOOL}, "command", {ACTS}, "{{name}}"]',
    "mcp": f'command = [{TOOL}, "mcp", {ACTS}]\n{CALL}',
    "mcp-http": f'command = [{TOOL}, "mcp-http", {ACTS}, "{{port}}"]\n'
    f'url = "http://127.0.0.1:{{port}}/mcp"\n{CALL}',
}


def fake_system(parent, transport="jsonl", misbehaviour="none", victim="", top="", tables=""):
    folder = parent / "fake"
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("fake_tool.py"), folder)
    (folder / "system.toml").write_text(
        f'format = 1\nversion = "1.0"\n{top}\n'
        f'[settings]\nmisbehaviour = "{misbehaviour}"\nvictim = "{victim}"\n'
        "[limits]\nready_seconds = 0.1\nreply_bytes = 200_000\n"
        f'[server]\ntransport = "{transport}"\n{SERVERS[transport]}\n{tables}\n'
    )
    return folder


def run(folder, *datasets, changes=(), out=None, **selection):
    out = out or folder.parent / "out"
    run_system(open_system(folder, changes), datasets, Selection(**selection), out)
    return out


def lines(out, ending="@1.jsonl"):
    (file,) = out.glob(f"*{ending}")
    return [json.loads(line) for line in file.read_text().splitlines()]


def record(out):
    (file,) = out.glob("*.run.json")
    return json.loads(file.read_text())
