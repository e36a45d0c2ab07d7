"""This script runs pytest, and prints the result of each test function and what it called.

It runs in the tested project's environment, so it imports nothing of ours. Standard input holds
JSON: pytest's `arguments`, and the functions to `watch`, each as `path:first line`.
"""

import json
import os
import sys
import threading
from collections import defaultdict
from types import FrameType
from typing import Any

import pytest

_ROOT = os.getcwd() + os.sep
_tests: dict[str, dict[str, Any]] = defaultdict(lambda: {"passed": 0, "failed": 0, "called": []})
_entered: set[tuple[str, int]] = set()
_watched: set[str] = set()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    test = _tests[report.nodeid.partition("[")[0]]
    test["passed"] += report.passed and report.when == "call"
    test["failed"] += report.failed
    places = {f"{file.removeprefix(_ROOT)}:{line}" for file, line in _entered.copy()}
    test["called"] = sorted({*test["called"], *(places & _watched)})
    _entered.clear()


def pytest_collection_finish() -> None:
    if _watched:
        threading.settrace(_record_call)
        sys.settrace(_record_call)


def _record_call(frame: FrameType, event: str, _: Any) -> None:
    if (code := frame.f_code).co_filename.startswith(_ROOT):
        _entered.add((code.co_filename, code.co_firstlineno))


def main() -> None:
    request = json.load(sys.stdin)
    _watched.update(request["watch"])
    pytest.main(request["arguments"], plugins=[sys.modules[__name__]])
    sys.settrace(None)
    print(f"\ntests: {json.dumps(_tests)}", flush=True)
    # A thread that a failed test left behind would hold the process until its time is up.
    os._exit(0)


if __name__ == "__main__":
    main()
