import time

import psutil
import pytest

from groundtruth.host.programs import ProgramError, run_program


def test_a_program_gets_its_input_and_any_bytes_of_output_are_read():
    done = run_program(["sh", "-c", r"cat; printf '\377' >&2; exit 3"], seconds=60, stdin="é")
    assert (done.returncode, done.stdout, done.stderr) == (3, "é", "\ufffd")


def test_a_failure_gives_the_remedy_the_command_and_its_last_lines():
    with pytest.raises(ProgramError) as raised:
        run_program(["/bin/sh", "-c", "seq 12; exit 3"], seconds=60, failure="Check it.")
    assert raised.value.problems[:3] == (
        "Check it.",
        "`sh -c 'seq 12; exit 3'` failed with exit code 3.",
        "3",
    )


def test_a_missing_program_is_an_error_that_names_it(tmp_path):
    with pytest.raises(ProgramError, match="`gone` could not be started"):
        run_program([tmp_path / "gone"], seconds=60)


@pytest.mark.slow
def test_the_time_limit_ends_a_program_and_its_children(tmp_path):
    with pytest.raises(ProgramError, match="stopped at its time limit of 1 s"):
        run_program(["sh", "-c", "sleep 600 & echo $! > pid; wait"], seconds=1, cwd=tmp_path)
    pid = int((tmp_path / "pid").read_text())
    for _ in range(100):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    pytest.fail("the child is still running")
