"""This module reads which tests passed from a log, under each name that SWE-bench may use."""

import re
from collections.abc import Iterable

# Python 3.11 ends the brackets with the method's name, which older ids lack. A docstring's first
# line follows on a line of its own, and older Pythons' logs gave only that as the id.
_UNITTEST_START = re.compile(
    r"(?P<method>\w+) \((?P<owner>[\w.]+)\.(?P=method)\)(?:\n(?P<docstring>.*?))? \.\.\. "
)
_UNITTEST_END = re.compile(r"^(?:={70}\n(?:ERROR|FAIL|UNEXPECTED SUCCESS): |-{70}\nRan \d+ )", re.M)
_UNITTEST_FAULT = re.compile(r"^(?:ERROR|FAIL|UNEXPECTED SUCCESS): \w+ \(([\w.]+)\)", re.M)
_PYTEST_LINE = re.compile(r"^(PASSED|XFAIL|FAILED|ERROR) \S+?::(\w+)(?:$| )", re.M)


def passed_in_unittest(log: str) -> set[str]:
    if not (end := _UNITTEST_END.search(log)):
        return set()
    faulty = set(_UNITTEST_FAULT.findall(log, end.start()))
    starts = list(_UNITTEST_START.finditer(log, 0, end.start()))
    outcomes = []
    for start, following in zip(starts, [*starts[1:], end], strict=False):
        # A test's own output may come before its outcome, and a class's after it.
        said = log[start.end() : following.start()]
        method, owner = start["method"], start["owner"]
        if f"{owner}.{method}" in faulty:
            passed = False
        elif said.startswith("skipped "):
            continue
        else:
            passed = re.search(r"(?:ok|expected failure)$", said, re.M) is not None
        names = [f"{method} ({owner}.{method})", f"{method} ({owner})", start["docstring"]]
        outcomes += [(name.strip(), passed) for name in names if name]
    return _always_passed(outcomes)


def passed_in_pytest(log: str) -> set[str]:
    """Read the summary that -rA prints. SymPy's ids are bare function names."""
    _, _, summary = log.rpartition(" short test summary info ")
    lines = _PYTEST_LINE.findall(summary)
    return _always_passed((name, outcome in ("PASSED", "XFAIL")) for outcome, name in lines)


def _always_passed(outcomes: Iterable[tuple[str, bool]]) -> set[str]:
    """Several tests may share a name, which passes only if all of them do."""
    passed: dict[str, bool] = {}
    for name, outcome in outcomes:
        passed[name] = passed.get(name, True) and outcome
    return {name for name, outcome in passed.items() if outcome}
