"""With CI=true, a skipped test fails, so that a missing program cannot hide a whole file."""

import os
import re

import pytest

# No installation would cure these: data that is not ours to commit, an operation that a tool
# lacks, and a property of the machine.
MAY_SKIP = re.compile(
    r"PLUMBRANK_SOURCES|shared/data|is imported"
    r"|^\S+ has no \w+$"
    r"|only Linux|scratch folder is in memory"
)


def fail_if_skipped(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not MAY_SKIP.search(reason):
            report.outcome = "failed"
            report.longrepr = (
                f"With CI=true, no test may skip for this reason: {reason}\n"
                "Install what it needs in .ci/run, or add the reason to tests/conftest.py."
            )
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
