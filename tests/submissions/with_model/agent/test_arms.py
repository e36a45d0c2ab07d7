import json
import shutil
from pathlib import Path

import pytest

from groundtruth.errors import InputError
from groundtruth.host import confined
from submissions.with_model.agent.memory import NOTE_PROMPT
from tests.submissions.fakes import fake_system
from tests.submissions.with_model.agent.toy import (
    FIXES,
    LATER,
    PRICE,
    SUBMIT,
    TAX,
    agent,
    applying,
    bash,
    last,
    opening,
    patches,
    predictions,
    scored,
)
from tests.submissions.with_model.models.scripted import Call, Fail

pytestmark = [pytest.mark.slow, pytest.mark.network, pytest.mark.usefixtures("shop")]

RUNS = Path("runs/agent-swebench")
NOTE = "The shop keeps its sums in shop.py, says the canary."

# Answers by key only, and says with each note which files it now sees.
KEYED = """\
import json, os, sys
notes = {}
for line in sys.stdin:
    asked = json.loads(line)
    if asked["operation"] == "remember":
        notes[asked["name"]] = [asked["text"], asked["path"]]
    files = sorted(name for name in os.listdir() if name.endswith(".py"))
    print(json.dumps([notes[asked["name"]], files, "// 4" in open("shop.py").read()]), flush=True)
"""


def learner(request):
    return NOTE if last(request) == NOTE_PROMPT else SUBMIT


def openings(server):
    return [opening(request) for request in server.requests if len(request["messages"]) == 2]


def test_the_control_writes_swebench_predictions_that_score(scripted):
    server = scripted([applying(FIXES[PRICE]), SUBMIT, SUBMIT])
    agent(server, "control", "--limit", 2)
    first, second = predictions(RUNS / "control")
    assert (first["instance_id"], first["model_name_or_path"]) == (PRICE, "control.scripted")
    assert first["model_patch"].startswith("diff --git a/shop.py b/shop.py\n")
    spent = {key: first["cost"][key] for key in ("input_tokens", "output_tokens", "steps")}
    assert spent == {"input_tokens": 200, "output_tokens": 20, "steps": 2}
    assert first["cost"]["seconds"] > 0
    assert second["model_patch"] == ""
    assert "Issue 1: the shop's {{ sums }} are wrong." in opening(server.requests[0])
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["bash"]
    arm = scored(RUNS / "control")
    assert (arm["instances"], arm["resolved"]["value"], arm["tokens"]["value"]) == (2, 0.5, 165)


def test_the_workspace_holds_no_history_no_hidden_test_and_no_way_to_the_gold(scripted, shop):
    look = f"git log --all --format=%s; grep -rl test_new .; ls -A . {shop} {shop}/swebench"
    server = scripted([bash(f"{look} 2>/dev/null"), SUBMIT])
    agent(server, "control", "--limit", 1)
    seen = last(server.requests[1]).split("<output>")[1].split()
    assert seen == [
        *("release", ".:", ".git", "old.py", "shop.py", "tests"),
        *(f"{shop}:", "python", "</output>"),
    ]


@pytest.mark.parametrize(
    ("script", "status", "steps"),
    [
        (lambda _: bash("true"), "LimitsExceeded", 4),
        (lambda _: "I call no tool.", "RepeatedFormatError", 3),
        (lambda _: Call("find", {"name": "price"}), "RepeatedFormatError", 3),
        (lambda _: Fail(400, "the request exceeds the available context size"), "Refused", 1),
    ],
)
def test_an_attempt_that_never_submits_has_an_empty_patch(scripted, script, status, steps):
    agent(scripted(script), "control", "--limit", 1, "--steps", 4)
    (line,) = predictions(RUNS / "control")
    assert (line["exit_status"], line["cost"]["steps"], line["model_patch"]) == (status, steps, "")


def test_a_command_may_be_huge_or_hold_any_byte(scripted):
    server = scripted([bash(f": {'x' * 200_000}\0; echo done"), SUBMIT])
    agent(server, "control", "--limit", 1)
    assert last(server.requests[1]).endswith("done\n</output>")


def test_an_mcp_tool_sees_the_agents_edits_and_speaks_of_its_paths(scripted, tmp_path):
    system = fake_system(tmp_path, "mcp", "look-around", "added")
    add = bash("printf 'def added(): pass\\n' > extra.py")
    both = [Call("find", {"name": "added"}), applying(FIXES[PRICE])]
    server = scripted([add, both, SUBMIT])
    agent(server, system, "--limit", 1)
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["bash", "find"]
    reply = json.loads(server.requests[2]["messages"][-2]["content"])
    assert reply["hits"] == [{"path": "extra.py", "start_line": 1}]
    assert reply["saw"]["cwd"] == "/workspace"
    arm = scored(RUNS / "fake")
    assert (arm["status"]["resolved"], arm["tool_calls"], arm["system_errors"]) == (1, 1, 0)


def test_a_system_sees_neither_the_sources_nor_shows_its_key(scripted, tmp_path, monkeypatch):
    sources = tmp_path / "fake" / "sources"
    sources.mkdir(parents=True)
    (sources / "gold.parquet").touch()
    monkeypatch.setenv("PLUMBRANK_SOURCES", str(sources))
    monkeypatch.setenv("MADE_UP_KEY", "hunter2")
    env = f'[env]\nTEST_GOLD = "{sources}"'
    system = fake_system(tmp_path, "jsonl", "look-around", "tax", 'keys = ["MADE_UP_KEY"]', env)
    server = scripted([Call("find", {"name": "tax"}), SUBMIT])
    agent(server, system, "--limit", 1)
    saw = json.loads(last(server.requests[1]))["saw"]
    assert (saw["gold"], saw["env"]["MADE_UP_KEY"]) == ([], "[key]")


def test_a_tool_that_crashes_is_counted_and_started_again(scripted, tmp_path):
    asks = [Call("find", {"name": name}) for name in ("tax", "label")]
    server = scripted([*asks, SUBMIT])
    agent(server, fake_system(tmp_path, "mcp", "crash", "tax"), "--limit", 1)
    assert last(server.requests[1]).startswith("Error: ")
    assert last(server.requests[2]) == '{"hits": [{"path": "shop.py", "start_line": 9}]}'
    assert predictions(RUNS / "fake")[0]["cost"]["system_errors"] == 1


def test_a_tool_that_runs_commands_is_not_offered(scripted, tmp_path):
    tool = fake_system(tmp_path, "mcp") / "fake_tool.py"
    listed = '[{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]'
    names = 'NAMES = ["execute_shell_command", "replace_symbol", "graph.query"]\n'
    own = '[{"name": "find", "inputSchema": {"type": "object"}}]'
    tool.write_text(names + tool.read_text().replace(own, listed))
    server = scripted([SUBMIT])
    agent(server, tool.parent, "--limit", 1)
    offered = [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert offered == ["bash", "replace_symbol", "graph_query"]


@pytest.mark.skipif(not shutil.which("readtags"), reason="needs Universal Ctags")
def test_a_system_without_mcp_offers_its_operations_and_is_refreshed(scripted):
    calls = [Call("find", {"name": 7}), Call("find", {"name": "added"})]
    server = scripted([bash("echo 'def added(): pass' >> shop.py"), *calls, SUBMIT])
    agent(server, "ctags", "--limit", 1)
    assert last(server.requests[2]) == "Error: name is missing, or is no string."
    assert json.loads(last(server.requests[3]))["hits"][0]["start_line"] == 11


def test_a_system_with_no_index_stops_the_run_before_the_model_is_asked(scripted, tmp_path):
    server = scripted([])
    with pytest.raises(InputError, match=r"fake: could not index shop-1\.0 \(empty\)"):
        agent(server, fake_system(tmp_path, "jsonl", "nothing", "*"))
    assert server.requests == []


def test_the_memory_arms_second_task_sees_the_first_ones_note_and_the_controls_does_not(scripted):
    with_memory, control = scripted(learner), scripted(learner)
    agent(with_memory, "notes-file", "--memory", "--limit", 2)
    agent(control, "control", "--limit", 2)
    assert [NOTE in text for text in openings(with_memory)] == [False, True]
    assert [NOTE in text for text in openings(control)] == [False, False]
    assert openings(with_memory)[0] == openings(control)[0]
    lines = predictions(RUNS / "notes-file-memory")
    assert [(line["cost"]["notes_recalled"], line["cost"]["input_tokens"]) for line in lines] == [
        (0, 200),
        (1, 200),
    ]
    asked = with_memory.requests[1]["messages"]
    assert asked[-2]["tool_call_id"] == asked[-3]["tool_calls"][0]["id"]


def test_a_resumed_memory_keeps_its_notes_and_follows_the_release(scripted, tmp_path):
    (system := tmp_path / "keyed").mkdir()
    (system / "tool.py").write_text(KEYED)
    (system / "system.toml").write_text(
        'format = 1\nversion = "1"\n[server]\ntransport = "jsonl"\n'
        'command = ["python", "{system}/tool.py"]\n'
        '[operations.remember]\n[operations.recall]\nby = ["key"]\n'
    )
    server = scripted([SUBMIT, "first", applying(FIXES[TAX]), SUBMIT, "second", SUBMIT, "third"])
    agent(server, system, "--memory", "--limit", 2)
    agent(server, system, "--memory")
    notes = [line for line in openings(server)[2].splitlines() if line.startswith("[[")]
    assert list(map(json.loads, notes)) == [
        [["second", "shop.py"], ["new.py", "shop.py"], False],
        [["first", None], ["new.py", "shop.py"], False],
    ]
    order = [line["instance_id"] for line in predictions(RUNS / "keyed-memory")]
    assert order == [PRICE, TAX, LATER]


def test_a_spent_budget_keeps_what_is_done_and_a_rerun_does_the_rest(scripted, monkeypatch):
    server = scripted(lambda _: SUBMIT)
    monkeypatch.setattr("submissions.with_model.models.client.input_tokens", lambda _: 100)
    with pytest.raises(InputError, match="--budget"):
        agent(server, "control", "--budget", 8192 + 250)
    assert scored(RUNS / "control")["status"]["missing"] == 1
    assert "control has no patch for 1 of them" in patches("report", RUNS / "control")
    agent(server, "control")
    assert (len(predictions(RUNS / "control")), len(server.requests)) == (3, 3)


def test_a_run_is_not_resumed_with_another_step_budget(scripted):
    server = scripted([SUBMIT])
    agent(server, "control", "--limit", 1)
    with pytest.raises(InputError, match="holds a run that differs in steps"):
        agent(server, "control", "--steps", 9)
    assert json.loads((RUNS / "control/arm.json").read_text())["steps"] == 50


def test_a_dry_run_sends_and_writes_nothing(scripted):
    server = scripted([])
    said = agent(server, "codegraph", "--dry-run", "--steps", 10)
    assert "30 calls" in said
    assert "Dry run: 3 calls" in said
    assert (server.requests, Path("runs").exists()) == ([], False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["control", "--memory"], "control: has no remember and recall"),
        (["ripgrep", "--memory"], "ripgrep: has no remember and recall"),
        (["notes-file"], "has no tools to offer an agent. Give --memory"),
        (["control", "--instance", "toy__shop-77"], "Did you mean toy__shop-7"),
    ],
)
def test_an_arm_that_cannot_be_is_refused(scripted, words, message):
    with pytest.raises(InputError, match=message):
        agent(scripted([]), *words)


def test_kage_has_what_the_memory_arm_needs(scripted):
    assert "Dry run: 3 calls" in agent(scripted([]), "kage", "--memory", "--dry-run")


def test_without_a_sandbox_the_agent_runs_only_when_told(scripted, monkeypatch):
    monkeypatch.setattr(confined, "available", lambda: False)
    server = scripted([applying(FIXES[PRICE]), SUBMIT])
    with pytest.raises(InputError, match="--unconfined"):
        agent(server, "control", "--limit", 1)
    assert (server.requests, Path("runs").exists()) == ([], False)
    agent(server, "control", "--limit", 1, "--unconfined")
    assert json.loads((RUNS / "control/arm.json").read_text())["confined"] is False
    assert "-    return sum(items) + 1" in predictions(RUNS / "control")[0]["model_patch"]
