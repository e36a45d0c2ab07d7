"""A run can stop at any moment, be split, or be repeated, and no line is lost or doubled."""

import json
import signal
import subprocess
import sys
import time
import uuid

import psutil
import pytest

import evaluator
from groundtruth.errors import InputError
from groundtruth.host import sandbox
from tests.submissions.fakes import fake_system, lines, record, run

pytestmark = [pytest.mark.slow, pytest.mark.network]


def ids(shop, limit=None):
    return shop.queries["query_id"].to_pylist()[:limit]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def tagged(tag):
    return [p for p in psutil.process_iter(["cmdline"]) if tag in (p.info["cmdline"] or [])]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    ("transport", "kind"), [("mcp", "bubblewrap"), ("jsonl", "unshare"), ("mcp", "none")]
)
def test_a_killed_run_leaves_no_process_and_resumes_whole(
    tmp_path, monkeypatch, shop, stop, transport, kind
):
    if not sandbox.works(kind):
        pytest.skip(f"{kind} is not installed, or this kernel refuses it")
    tag = uuid.uuid4().hex
    folder = fake_system(tmp_path, transport, "daemon", "*", tables=f'[env]\nTAG = "{tag}"')
    out = tmp_path / "out"
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"from groundtruth.host import sandbox; sandbox.strongest = lambda: {kind!r}; "
        "from submissions.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "run", folder, shop.folder, "--out", out]
    file = out / f"{shop.major_id}.jsonl"

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as runner:
        wait_until(lambda: file.exists() and file.read_text().count("\n") >= 2)
        assert tagged(tag)
        runner.send_signal(stop)
        assert "Traceback" not in runner.communicate()[1]
    wait_until(lambda: not tagged(tag))
    before = file.read_text()
    answered = before.count("\n")
    assert answered < len(ids(shop))

    monkeypatch.setattr(sandbox, "strongest", lambda: kind)
    run(folder, shop, limit=answered + 2)
    assert file.read_text().startswith(before)
    assert [line["query_id"] for line in lines(out)] == ids(shop, answered + 2)
    assert [line["query_id"] for line in lines(out, "trace.jsonl")] == ids(shop, answered + 2)
    assert not tagged(tag)


def test_a_line_cut_short_is_asked_again(tmp_path, shop):
    folder = fake_system(tmp_path)
    file = run(folder, shop, limit=3) / f"{shop.major_id}.jsonl"
    file.write_bytes(file.read_bytes()[:-9])
    assert [line["query_id"] for line in lines(run(folder, shop, limit=4))] == ids(shop, 4)


def test_a_changed_setup_starts_over_and_keeps_the_earlier_run(tmp_path, shop):
    folder = fake_system(tmp_path)
    run(folder, shop, limit=3)
    out = run(folder, shop, limit=1, changes=["misbehaviour=slow"])
    assert (len(lines(out)), len(lines(out / ".earlier-1"))) == (1, 3)
    assert record(out)["system"]["settings"]["misbehaviour"] == "slow"


def test_a_changed_description_does_not_start_over(tmp_path, shop):
    run(fake_system(tmp_path), shop, limit=3)
    assert len(lines(run(fake_system(tmp_path, top='description = "New"'), shop, limit=1))) == 3


def test_a_foreign_line_is_refused_and_kept(tmp_path, shop):
    folder = fake_system(tmp_path)
    file = run(folder, shop, limit=1) / f"{shop.major_id}.jsonl"
    file.write_text(file.read_text() + "a note\n")
    with pytest.raises(InputError, match=r"jsonl:2: the runner did not write this line"):
        run(folder, shop, limit=2)
    assert file.read_text().endswith("a note\n")


def test_shards_score_as_the_whole_run(tmp_path, shop):
    folder = fake_system(tmp_path)
    whole = run(folder, shop, out=tmp_path / "whole")
    for index in (1, 2, 3):
        parts = run(folder, shop, shard=(index, 3), out=tmp_path / "parts")
    asked = [line["query_id"] for n in (1, 2, 3) for line in lines(parts, f"{n}-of-3.jsonl")]
    assert asked == ids(shop)
    (one,), (other,) = (evaluator.score(out, dataset=shop.folder) for out in (whole, parts))
    assert one.measures["success@1"] == other.measures["success@1"]
    assert other.status["ok"] == len(asked)


def test_repeats_are_kept_apart_from_first_answers(tmp_path, shop):
    out = run(fake_system(tmp_path), shop, limit=2, repeat=3)
    assert [len(lines(out, end)) for end in ("@1.jsonl", "-2.jsonl", "-3.jsonl")] == [2, 2, 2]
    (score,) = evaluator.score(out, dataset=shop.folder)
    assert (score.status["ok"], score.repeats.askings, score.repeats.changed) == (2, 3, 0)


def test_two_datasets_share_one_index(tmp_path, shop, other_shop):
    folder = fake_system(tmp_path, misbehaviour="look-around", victim="*")
    out = run(folder, shop, other_shop, limit=1)
    traces = [json.loads(file.read_text()) for file in out.glob("*.trace.jsonl")]
    places = [json.loads(trace["calls"][0]["reply"])["saw"]["cwd"] for trace in traces]
    assert len(places) == 2
    assert places[0] == places[1]
