"""On SWE-bench's own instances. A scripted model is given the gold patch, to test the plumbing."""

import json
from pathlib import Path

import pytest

from groundtruth.swebench.instances import proofs, valid_instances
from submissions.with_model.agent.memory import NOTE_PROMPT
from tests.submissions.with_model.agent.conftest import need_sandbox
from tests.submissions.with_model.agent.toy import (
    SUBMIT,
    agent,
    applying,
    bash,
    last,
    opening,
    patches,
    scored,
)
from tests.submissions.with_model.models.scripted import Call

pytestmark = [pytest.mark.slow, pytest.mark.network]

FIRST, SECOND = "django__django-16595", "django__django-17029"
BOTH = ["--instance", FIRST, "--instance", SECOND]
RUNS = Path("runs/agent-swebench")
NOTE = "In this Django, run a test module with tests/runtests.py, says the canary."


@pytest.fixture
def runnable(swebench):
    need_sandbox()


def solver(first_step):
    fixes = {instance.issue: instance.patch for instance in valid_instances([FIRST, SECOND])}

    def reply(request):
        if last(request) == NOTE_PROMPT:
            return NOTE
        (patch,) = [patch for issue, patch in fixes.items() if issue in opening(request)]
        return [first_step, applying(patch), SUBMIT][len(request["messages"]) // 2 - 1]

    return reply


def test_the_proofs_are_of_at_least_fifty_instances_and_match_swebench(swebench):
    counts = {i.id: (len(i.fail_to_pass), len(i.pass_to_pass)) for i in valid_instances()}
    assert len(counts) >= 50
    assert counts == {
        id: (proof["fail_to_pass"], proof["pass_to_pass"])
        for id, proof in proofs().items()
        if proof["outcome"] == "valid"
    }


@pytest.mark.heavy
@pytest.mark.parametrize(("run", "status"), [("gold", "resolved"), ("empty", "empty")])
def test_gold_resolves_every_instance_and_an_empty_patch_none(runnable, run, status):
    arm = scored(run)
    assert arm["status"][status] == arm["instances"] >= 50


@pytest.mark.heavy
def test_both_are_solved_and_only_the_memory_arm_recalls_the_first(runnable, scripted):
    script = solver(bash("python tests/runtests.py --parallel 1 empty"))
    control, memory = scripted(script), scripted(script)
    agent(control, "control", *BOTH)
    agent(memory, "notes-file", "--memory", *BOTH)
    assert "Ran 1 test" in last(control.requests[1])
    assert [NOTE in opening(r) for r in control.requests] == [False] * 6
    assert [NOTE in opening(r) for r in memory.requests] == [False] * 4 + [True] * 4
    arms = [RUNS / "control", RUNS / "notes-file-memory"]
    assert [scored(arm)["status"]["resolved"] for arm in arms] == [2, 2]
    assert json.loads(patches("report", *arms, "--format", "json"))[1]["change"]["gained"] == 0


@pytest.mark.heavy
def test_one_is_solved_with_a_call_to_codegraph_over_mcp(runnable, scripted):
    server = scripted(solver(Call("codegraph_search", {"query": "get_swappable_settings_name"})))
    agent(server, "codegraph", "--instance", SECOND)
    assert "django/apps/registry.py" in last(server.requests[1])
    arm = scored(RUNS / "codegraph")
    assert (arm["status"]["resolved"], arm["tool_calls"], arm["system_errors"]) == (1, 1, 0)
