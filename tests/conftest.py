"""Fixtures for every package, and a rule for skips.

With CI=true, a skipped test fails, so that a missing program cannot hide a whole file.
"""

import gc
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


def pytest_collection_finish():
    """Keep the garbage collector from walking the imported libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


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


@pytest.fixture(scope="session")
def first_versions(tmp_path_factory):
    """A folder of released datasets in which version 1 is the only one."""
    from tests.versions import copy_version_1

    return copy_version_1(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def version_1(first_versions):
    """In a module that uses this, version 1 is current, so its stored runs give known figures."""
    from tests.versions import as_released

    with as_released(first_versions):
        yield
