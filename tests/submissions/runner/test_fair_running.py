"""What a tool can see, and what is recorded of it."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from groundtruth.host import sandbox
from groundtruth.host.tokens import count_tokens
from submissions.runner import watchdog
from tests.submissions.fakes import SERVERS, fake_system, lines, record, run

# Each test runs a tool, and counting its tokens needs the vocabulary.
pytestmark = [pytest.mark.slow, pytest.mark.network]


def seen(out):
    return json.loads(lines(out, "trace.jsonl")[0]["calls"][0]["reply"])["saw"]


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.mark.parametrize(
    ("kind", "hosted", "reaches_network", "reaches_gold"),
    [
        ("bubblewrap", "false", False, False),
        ("bubblewrap", "true", True, False),
        ("unshare", "false", False, False),
        ("unshare", "true", True, False),
        ("none", "false", True, True),
    ],
)
def test_the_record_tells_the_truth_of_isolation(
    tmp_path, shop, listener, monkeypatch, kind, hosted, reaches_network, reaches_gold
):
    if not sandbox.works(kind):
        pytest.skip(f"{kind} is not installed, or this kernel refuses it")
    monkeypatch.setattr(sandbox, "strongest", lambda: kind)
    env = f'[env]\nTEST_PORT = "{listener}"\nTEST_GOLD = "{shop.folder}"'
    folder = fake_system(tmp_path, "jsonl", "look-around", "*", f"hosted = {hosted}", env)
    out = run(folder, shop, limit=1)
    assert (seen(out)["reached"], bool(seen(out)["gold"])) == (reaches_network, reaches_gold)
    assert record(out)["isolation"] == {
        "sandbox": kind,
        "network_blocked": not reaches_network,
        "gold_hidden": not reaches_gold,
    }


def test_a_tool_gets_a_scratch_copy_and_none_of_our_environment(tmp_path, shop, code, monkeypatch):
    monkeypatch.setenv("OUR_SECRET", "1")
    saw = seen(run(fake_system(tmp_path, "mcp", "look-around", "*"), shop, limit=1))
    root = Path(saw["cwd"]).parent
    assert re.fullmatch(r"plumbrank-\d{9}", root.name)
    assert saw["env"]["HOME"] == str(root / "home")
    assert "OUR_SECRET" not in saw["env"]
    assert not (code / "scribble.txt").exists()
    assert not root.exists()


def test_a_request_holds_the_question_only(tmp_path, shop):
    (call,) = lines(run(fake_system(tmp_path), shop, limit=1), "trace.jsonl")[0]["calls"]
    asked = {key for key, value in call["request"]["arguments"].items() if value is not None}
    assert {"name", "limit"} <= asked <= {"name", "scope", "scope_path", "limit"}
    assert call["request"]["arguments"]["limit"] == 10


@pytest.mark.parametrize("transport", SERVERS)
def test_every_transport_finds_the_same_places_and_counts_the_reply_once(tmp_path, shop, transport):
    out = run(fake_system(tmp_path, transport), shop, limit=8)
    names = shop.queries["name"].to_pylist()
    at = next(n for n, name in enumerate(names) if re.fullmatch(r"stock_\d+", name))
    hit = {"path": "shop/stock.py", "start_line": 4 * int(names[at][6:]) + 1}
    reply = json.dumps({"hits": [hit]}) + ("\n" if transport == "command" else "")
    assert (lines(out)[at]["hits"], lines(out)[at]["tokens"]) == ([hit], count_tokens(reply))
    schema_tokens = record(out)["corpora"]["market"]["schema_tokens"]
    assert (schema_tokens is not None) == transport.startswith("mcp")


def test_every_call_of_an_adapter_is_counted(tmp_path, shop):
    folder = fake_system(tmp_path)
    (once,) = lines(run(folder, shop, limit=1, out=tmp_path / "once"))
    (folder / "adapter.py").write_text(
        "from submissions import System\n"
        "class Twice(System):\n"
        "    def find(self, request):\n"
        "        self.ask(request)\n"
        "        return super().find(request)\n"
    )
    (twice,) = lines(run(folder, shop, limit=1))
    assert twice["tokens"] == 2 * once["tokens"]


def test_the_size_and_memory_of_an_index_are_measured(tmp_path, shop):
    script = "import time; b = b'x' * 200_000_000; open('db', 'wb').write(b[:5000]); time.sleep(1)"
    folder = fake_system(tmp_path, tables=f'[[index]]\ncommand = ["python", "-c", "{script}"]')
    measured = record(run(folder, shop, limit=1))["corpora"]["market"]
    assert measured["index_bytes"] == 5000
    assert measured["peak_memory_bytes"] > 200_000_000


MAPS = (
    "import mmap; f = open('db', 'w+b'); f.truncate(200_000_000); "
    "b = mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ); b.find(b'x')"
)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the two apart")
@pytest.mark.parametrize(
    ("work", "large", "small"),
    [("b = b'x' * 200_000_000", "allocated", "mapped"), (MAPS, "mapped", "allocated")],
    ids=["allocates", "maps"],
)
def test_allocated_memory_is_told_from_mapped_files(tmp_path, shop, work, large, small):
    disks = psutil.disk_partitions(all=True)
    if large == "mapped" and ("/tmp", "tmpfs") in [(d.mountpoint, d.fstype) for d in disks]:
        pytest.skip("the scratch folder is in memory here, so a file in it is allocated")
    script = f"import time; {work}; time.sleep(1)"
    folder = fake_system(tmp_path, tables=f'[[index]]\ncommand = ["python", "-c", "{script}"]')
    measured = record(run(folder, shop, limit=1))["corpora"]["market"]
    assert measured["peak_memory_bytes"] >= measured[f"peak_{large}_bytes"] >= 200_000_000
    assert measured[f"peak_{small}_bytes"] < 60_000_000
    assert measured["other_busy_cores"] >= 0


def test_a_child_that_has_not_yet_started_its_program_is_not_the_tools_memory():
    forks = "import os; child = os.fork(); print(flush=True); os.read(0, 1); child and os.wait()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", forks], **pipes) as runner:
        runner.stdout.readline()
        process = psutil.Process(runner.pid)
        assert len(process.children()) == 1
        usage = watchdog._Usage(process)
        usage.sample()
        runner.communicate()
    assert "peak_memory_bytes" not in usage.figures()


def test_the_load_of_other_processes_leaves_out_the_runs_own(monkeypatch):
    now = SimpleNamespace(clock=0, busy=100, own=5)
    monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: now.clock))
    monkeypatch.setattr(watchdog, "_busy_seconds", lambda: now.busy)
    runner = SimpleNamespace(
        cmdline=list, pid=0, children=lambda recursive: [], cpu_times=lambda: [now.own]
    )
    usage = watchdog._Usage(runner)
    # The run uses 6 s, loses a killed tool's times, and uses 4 s more. The machine is busy for 15.
    for now.own in (5, 11, 7, 11):
        usage.sample()
    now.clock, now.busy = 10, 115
    assert usage.figures() == {"other_busy_cores": 0.5}
    usage.begin_asking()
    now.clock, now.busy, now.own = 12, 119, 12
    usage.sample()
    assert usage.figures() == {"other_busy_cores": 0.67, "other_busy_cores_asking": 1.5}


def test_the_cpu_time_of_a_sandboxed_step_is_the_runs_own(tmp_path, shop):
    script = "import time; all(time.process_time() < 1.5 for _ in iter(int, 1))"
    folder = fake_system(tmp_path, tables=f'[[index]]\ncommand = ["python", "-c", "{script}"]')
    before = os.times().children_user + os.times().children_system
    run(folder, shop, limit=1)
    assert os.times().children_user + os.times().children_system - before >= 1.45


def test_a_resumed_run_keeps_the_load_under_which_its_first_answers_were_timed(tmp_path, shop):
    folder = fake_system(tmp_path)
    [file] = run(folder, shop, limit=1).glob("*.run.json")
    first = json.loads(file.read_text())
    first["corpora"]["market"]["other_busy_cores_asking"] = 999
    file.write_text(json.dumps(first))
    assert record(run(folder, shop, limit=2))["corpora"]["market"]["other_busy_cores_asking"] == 999


def test_a_system_that_offers_no_such_operation_is_unsupported(tmp_path, shop):
    out = run(fake_system(tmp_path), shop, limit=2, changes=["operations={}"])
    assert [line["status"] for line in lines(out)] == ["unsupported", "unsupported"]


@pytest.mark.parametrize("transport", ["mcp", "mcp-http"])
def test_a_server_made_with_the_official_library_is_understood(tmp_path, shop, transport):
    folder = fake_system(tmp_path, transport)
    start = '"streamable-http", port=int(sys.argv[1])' if transport == "mcp-http" else ""
    (folder / "server.py").write_text(
        "import sys, fake_tool\n"
        "from mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('official')\n"
        "@server.tool()\n"
        "def find(name: str) -> str:\n"
        "    return fake_tool.find(name)\n"
        f"server.run({start})\n"
    )
    command = f'server.command=["{sys.executable}", "{{system}}/server.py", "{{port}}"]'
    official = lines(run(folder, shop, limit=5, changes=[command]))
    plain = lines(run(folder, shop, limit=5, out=tmp_path / "plain"))
    assert [line["hits"] for line in official] == [line["hits"] for line in plain]
