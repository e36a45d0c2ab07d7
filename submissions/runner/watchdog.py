"""The watchdog is a process that measures a tool's memory, and cleans up after the tool.

It is separate from the runner so that it outlives a runner that was killed, and so that sampling
takes no time from the runner's clock. A line on its input asks for the peak memory. The end of
its input tells it to clean up.
"""

import os
import select
import shutil
import sys
from contextlib import suppress

import psutil

MARK = "PLUMBRANK_WORKSPACE"
"""Every process of a workspace has this variable, by which even a daemon can be found."""

_SAMPLE_SECONDS = 0.25


def end_processes(workspace: str) -> None:
    """Kill every process that was started in the workspace, and no other."""
    while marked := [p for p in psutil.process_iter() if _is_marked(p, workspace)]:
        for process in marked:
            with suppress(psutil.Error):
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.Error):
                        member.kill()


def _is_marked(process: psutil.Process, workspace: str) -> bool:
    try:
        return process.environ().get(MARK) == workspace
    except (psutil.Error, OSError):
        return False


def _memory(runner: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in runner.children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_info().rss if process.pid != os.getpid() else 0
    return total


def _watch(workspace: str) -> None:
    try:
        runner, peak = psutil.Process(os.getppid()), 0
        while True:
            asked = select.select([sys.stdin], [], [], _SAMPLE_SECONDS)[0]
            peak = max(peak, _memory(runner))
            if asked and not sys.stdin.readline():
                return
            if asked:
                print(peak, flush=True)
    finally:
        end_processes(workspace)
        shutil.rmtree(workspace, ignore_errors=True)


if __name__ == "__main__":
    _watch(sys.argv[1])
