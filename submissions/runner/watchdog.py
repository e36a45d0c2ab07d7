"""The watchdog is a process that measures a tool's memory and the machine's load, and cleans up.

It is separate from the runner so that it outlives a runner that was killed, and so that sampling
takes no time from the runner's clock. A line on its input asks for the figures, and the
line ASKING also says that the queries begin. The end of its input tells it to clean up.
"""

import json
import os
import re
import select
import shutil
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

MARK = "PLUMBRANK_WORKSPACE"
"""Every process of a workspace has this variable, by which even a daemon can be found."""

ASKING = "asking"
LOADS = ("other_busy_cores", "other_busy_cores_asking")
"""A long index would hide the load under which the queries were timed, so that has a figure too."""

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


class _Usage:
    """This holds what the runner's processes have used so far, under the names of run.json."""

    def __init__(self, runner: psutil.Process) -> None:
        self._runner, self._command = runner, runner.cmdline()
        self._peaks: Counter[str] = Counter()
        self._own_seconds, self._last_seconds = 0.0, None
        self._starts = {LOADS[0]: self._now()}

    def begin_asking(self) -> None:
        self._starts[LOADS[1]] = self._now()

    def sample(self) -> None:
        memory: Counter[str] = Counter()
        seconds = 0.0
        with suppress(psutil.Error):
            for process in [self._runner, *self._runner.children(recursive=True)]:
                with suppress(psutil.Error, OSError):
                    # A process that has ended counts in the times of the parent that waited for it.
                    seconds += sum(process.cpu_times()[:4])
                    # Until a child has started its program, it has the runner's command and memory.
                    if process.pid != os.getpid() and process.cmdline() != self._command:
                        memory.update(_memory(process))
        self._peaks |= memory
        # The sum falls when a tool is killed, since nothing waits for its children.
        if self._last_seconds is not None:
            self._own_seconds += max(0, seconds - self._last_seconds)
        self._last_seconds = seconds

    def figures(self) -> dict[str, float]:
        now, others = self._now()
        loads = {
            name: round(max(0, others - others_then) / (now - then), 2)
            for name, (then, others_then) in self._starts.items()
            if now - then > _SAMPLE_SECONDS
        }
        return {**self._peaks, **loads}

    def _now(self) -> tuple[float, float]:
        """Give the time, and the seconds for which other processes have kept a core busy."""
        return time.monotonic(), _busy_seconds() - self._own_seconds


def _memory(process: psutil.Process) -> dict[str, int]:
    sizes = {"peak_memory_bytes": process.memory_info().rss}
    if psutil.LINUX:
        # psutil's `shared` would count shared memory, which is allocated, among the files.
        status = Path(f"/proc/{process.pid}/status").read_bytes()
        parts = {kind: int(kb) * 1024 for kind, kb in re.findall(rb"\nRss(\w+):\s+(\d+)", status)}
        sizes["peak_mapped_bytes"] = parts.pop(b"File", 0)
        sizes["peak_allocated_bytes"] = sum(parts.values())
    return sizes


def _busy_seconds() -> float:
    """Sum the time for which the cores that this run may use have been busy."""
    cores = psutil.cpu_times(percpu=True)
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(cores))
    # A container may number the cores that it shows from 0.
    cores = [cores[number] for number in usable] if max(usable) < len(cores) else cores
    busy = ("user", "nice", "system", "irq", "softirq", "steal")
    return sum(getattr(core, kind, 0) for core in cores for kind in busy)


def _watch(workspace: str) -> None:
    try:
        usage = _Usage(psutil.Process(os.getppid()))
        usage.sample()
        while True:
            asked = select.select([sys.stdin], [], [], _SAMPLE_SECONDS)[0]
            usage.sample()
            if asked:
                if not (line := sys.stdin.readline()):
                    return
                if line.strip() == ASKING:
                    usage.begin_asking()
                print(json.dumps(usage.figures()), flush=True)
    finally:
        end_processes(workspace)
        shutil.rmtree(workspace, ignore_errors=True)


if __name__ == "__main__":
    _watch(sys.argv[1])
