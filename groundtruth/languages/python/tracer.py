"""This script runs pytest, and writes down each call between the files of the current folder.

It runs in the traced project's environment, so it imports nothing of ours.
Usage: python tracer.py OUTPUT [PYTEST ARGUMENT...]
"""

import json
import os
import sys
import threading
from collections import Counter
from inspect import CO_OPTIMIZED
from itertools import islice
from types import CodeType, FrameType
from typing import Any

import pytest

_ROOT = os.getcwd() + os.sep
# By identity, because equal code objects can come from different files.
_calls: dict[tuple[int, int, int], tuple[CodeType, CodeType]] = {}
_outcomes: Counter[str] = Counter()


def pytest_runtest_logstart() -> None:
    # Python drops a trace function that raises, as ours does when a test overflows the stack.
    sys.settrace(_note)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or not report.passed:
        _outcomes[report.outcome] += 1


def _note(frame: FrameType, event: str, _: Any) -> None:
    callee = frame.f_code
    if callee.co_filename.startswith(_ROOT) and (caller := frame.f_back):
        _calls[id(caller.f_code), caller.f_lasti, id(callee)] = (caller.f_code, callee)


def main(output: str, *arguments: str) -> None:
    # A trace function that returns None hears of nothing but the start of each frame.
    threading.settrace(_note)
    sys.settrace(_note)
    pytest.main(list(arguments), plugins=[sys.modules[__name__]])
    sys.settrace(None)
    calls = [
        (
            caller.co_filename.removeprefix(_ROOT),
            next(islice(caller.co_positions(), max(offset, 0) // 2, None)),
            callee.co_filename.removeprefix(_ROOT),
            callee.co_firstlineno,
            callee.co_name,
        )
        for (_, offset, _), (caller, callee) in _calls.copy().items()
        if caller.co_filename.startswith(_ROOT) and callee.co_flags & CO_OPTIMIZED
    ]
    with open(output, "w", encoding="utf-8") as file:
        json.dump({"tests": _outcomes, "calls": calls}, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
