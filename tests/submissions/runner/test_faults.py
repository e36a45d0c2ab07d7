"""Faults are results: the query or corpus is marked, and the run goes on."""

import pytest

from tests.submissions.fakes import SERVERS, fake_system, lines, record, run

pytestmark = [pytest.mark.slow, pytest.mark.network]


@pytest.mark.parametrize("transport", SERVERS)
@pytest.mark.parametrize(
    ("misbehaviour", "status", "message"),
    [
        ("hang", "timeout", "time limit"),
        ("crash", "error", "the tool"),
        ("flood", "error", "more than 200,000 bytes"),
        ("error-text", "error", "names no place"),
    ],
)
def test_a_fault_costs_one_query_and_the_tool_is_restarted(
    tmp_path, shop, second_name, transport, misbehaviour, status, message
):
    folder = fake_system(tmp_path, transport, misbehaviour, second_name)
    patience = 2 if misbehaviour == "hang" else 30
    out = run(folder, shop, limit=3, changes=[f"limits.query_seconds={patience}"])
    first, second, third = lines(out)
    assert (second["status"], "hits" in first, "hits" in third) == (status, True, True)
    assert message in second["message"]
    assert second.keys() == {"query_id", "status", "message"}
    assert record(out)["corpora"]["market"]["restarts"] == 1


@pytest.mark.parametrize(
    ("step", "outcome", "reason"),
    [
        ('command = ["sh", "-c", "echo no space >&2; exit 4"]', "failed", "code 4: no space"),
        ('command = ["no-such-indexer"]', "failed", "no-such-indexer"),
        ('command = ["echo", "0 functions"]\nerror = "^0 f"', "failed", "0 functions"),
        ('command = ["echo", "done"]\ncapture = { id = "id=(.+)" }', "failed", "holds no id"),
        ('command = ["sleep", "600"]', "timeout", "not ready within 1.5 s"),
        ('command = ["yes"]', "timeout", "not ready within 1.5 s"),
        ('command = ["echo", "working"]\nuntil = "ready"', "timeout", "not ready within 1.5 s"),
    ],
)
def test_a_bad_index_marks_its_corpus_with_the_reason(tmp_path, shop, step, outcome, reason):
    folder = fake_system(tmp_path, tables=f"[[index]]\n{step}")
    patience = 1.5 if outcome == "timeout" else 30
    out = run(folder, shop, limit=2, changes=[f"limits.index_seconds={patience}"])
    marked = record(out)["corpora"]["market"]
    assert marked["outcome"] == outcome
    assert reason in marked["reason"]
    status = "timeout" if outcome == "timeout" else "error"
    assert [line["status"] for line in lines(out)] == [status, status]


def test_an_index_that_finds_nothing_is_empty_and_not_a_run_of_empty_answers(tmp_path, shop):
    out = run(fake_system(tmp_path, misbehaviour="nothing", victim="*"), shop, limit=2)
    assert record(out)["corpora"]["market"]["outcome"] == "empty"
    assert [line["status"] for line in lines(out)] == ["error", "error"]


@pytest.mark.parametrize("transport", ["jsonl", "mcp", "mcp-http"])
def test_a_server_that_dies_at_the_start_is_quoted(tmp_path, shop, transport):
    dies = 'server.command=["sh", "-c", "echo licence expired >&2; exit 1"]'
    out = run(fake_system(tmp_path, transport), shop, limit=1, changes=[dies])
    assert "licence expired" in record(out)["corpora"]["market"]["reason"]


def test_a_rerun_tries_a_failed_index_again(tmp_path, shop):
    folder = fake_system(tmp_path, tables='[[index]]\ncommand = ["cat", "{system}/mended"]')
    assert [line["status"] for line in lines(run(folder, shop, limit=2))] == ["error", "error"]
    (folder / "mended").touch()
    assert [line.get("status") for line in lines(run(folder, shop, limit=2))] == [None, None]


def test_an_adapter_that_raises_gives_an_error_with_its_line(tmp_path, shop, second_name, capsys):
    folder = fake_system(tmp_path)
    (folder / "adapter.py").write_text(
        "from submissions import System\n"
        "class Mine(System):\n"
        "    def find(self, request):\n"
        f"        assert request.name != {second_name!r}\n"
        "        return super().find(request)\n"
    )
    assert [line.get("status") for line in lines(run(folder, shop, limit=3))] == [
        None,
        "error",
        None,
    ]
    assert "adapter.py:4: AssertionError" in capsys.readouterr().err
