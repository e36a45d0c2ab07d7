import socket
import sys
import time
from pathlib import Path

import pytest

from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.host.confined import Confinement, Limits

PYTHON = str(Path(sys.base_prefix, "bin", "python3"))
sandboxed = pytest.mark.skipif(not confined.available(), reason="bubblewrap does not work here")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture(params=[pytest.param(True, marks=sandboxed), False], ids=["confined", "unconfined"])
def shell(request, folder, monkeypatch):
    monkeypatch.setattr(confined, "available", lambda: request.param)

    def run(script, stdin=b"", **limits):
        where = Confinement(folder, limits=Limits(**limits), allow_unconfined=True)
        return where.run(["sh", "-c", script], stdin)

    return run


def test_a_command_reads_its_input_and_leaves_its_files(shell, folder):
    ran = shell("cat > kept; echo out; echo err >&2; exit 3", b"given")
    assert (ran.returncode, ran.output, ran.stopped_by) == (3, "out\nerr\n", None)
    assert (folder / "kept").read_text() == "given"


def test_no_variable_of_ours_is_passed_on(shell, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "canary")
    output = shell("env; cat /proc/1/environ 2>/dev/null" if confined.available() else "env").output
    assert "HOME=" in output
    assert "canary" not in output


@pytest.mark.parametrize("script", ["echo early; sleep 60", "echo early; exec >&- 2>&-; sleep 60"])
@pytest.mark.slow
def test_the_time_limit_stops_a_command_and_keeps_its_output(shell, script):
    ran = shell(script, seconds=0.3)
    assert (ran.stopped_by, ran.output) == ("time", "early\n")


def test_the_output_limit_stops_a_command(shell):
    ran = shell("yes", output_bytes=10)
    assert (ran.stopped_by, ran.output) == ("output", "y\n" * 5)


@pytest.mark.slow
def test_the_process_limit_stops_a_command(shell):
    assert shell("for n in 1 2 3 4 5 6 7 8; do sleep 60 & done; wait", processes=6).stopped_by == (
        "processes"
    )


def test_a_file_cannot_grow_past_its_limit(shell, folder):
    assert shell("head -c 100000 /dev/zero > big", file_bytes=8192).returncode != 0
    assert (folder / "big").stat().st_size <= 16384  # bash counts in blocks of 1024


@pytest.mark.slow
def test_nothing_is_left_running(shell, folder):
    assert shell("(sleep 1.2; touch late) &").stopped_by is None
    time.sleep(1.4)
    assert not (folder / "late").exists()


@sandboxed
def test_one_process_cannot_take_more_than_the_memory_limit(folder):
    where = Confinement(folder, limits=Limits(memory_bytes=100 << 20))
    assert "MemoryError" in where.run([PYTHON, "-S", "-c", "bytes(200 << 20)"]).output


@sandboxed
@pytest.mark.slow
def test_several_processes_share_the_memory_limit(folder):
    hold = f"{PYTHON} -S -c 'import time; held = b\"x\" * (50 << 20); time.sleep(60)'"
    where = Confinement(folder, limits=Limits(memory_bytes=100 << 20))
    assert where.run(["sh", "-c", f"{hold} & {hold} & wait"]).stopped_by == "memory"


@sandboxed
def test_only_the_named_folders_are_in_sight_and_they_are_read_only(folder, tmp_path):
    for name in ("shown", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "canary").write_text(f"in {name}\n")
    where = Confinement(folder, visible=[tmp_path / "shown"])
    script = f"cat {tmp_path}/*/canary; touch {tmp_path}/shown/new 2>/dev/null || echo refused; pwd"
    assert where.run(["sh", "-c", script]).output == "in shown\nrefused\n/workspace\n"


@sandboxed
def test_the_released_gold_stays_hidden_inside_a_visible_folder(folder):
    package = Path(confined.__file__).parents[1]
    ran = Confinement(folder, visible=[package.parent]).run(["ls", "-A", str(package)])
    assert (ran.returncode, ran.output) == (0, "")


@sandboxed
def test_a_server_on_this_machine_is_out_of_reach(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()!r})"
        assert "ConnectionRefusedError" in Confinement(folder).run([PYTHON, "-c", connect]).output


def test_without_a_sandbox_it_refuses(folder, monkeypatch):
    monkeypatch.setattr(confined, "available", lambda: False)
    with pytest.raises(InputError, match=r"no working sandbox.*--unconfined"):
        Confinement(folder)
