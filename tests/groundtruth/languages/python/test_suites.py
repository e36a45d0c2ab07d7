"""Recording a trace of a test suite, and the traces that are stored."""

from pathlib import Path

import pytest

from groundtruth.corpora.pins import pins
from groundtruth.languages.calls.trace import TRACES
from groundtruth.languages.python.suites import run_suite, suite_of
from tests.groundtruth.samples import parse_corpus, write_folder

OVERFLOWING = """\
import pytest
def forever(): forever()
def later(): ...
def test_overflow():
    with pytest.raises(RecursionError):
        forever()
def test_later(): later()
"""


@pytest.mark.slow
def test_a_test_that_overflows_the_stack_does_not_end_the_trace(tmp_path):
    files = {"test_deep.py": OVERFLOWING}
    project = write_folder(tmp_path / "project", files)
    packages = Path(pytest.__file__).parent.parent
    trace = run_suite(parse_corpus(files), project, ["--disable-plugin-autoload"], [packages])
    assert trace.tests == {"passed": 2}
    assert [(call.line, call.callee) for call in trace.calls] == [
        (2, "test_deep.py::forever"),
        (6, "test_deep.py::forever"),
        (7, "test_deep.py::later"),
    ]


def test_eight_ranked_corpora_have_a_trace_and_each_can_be_recorded_again():
    traced = {name: pin for name, pin in pins().items() if (TRACES / f"{name}.json.gz").exists()}
    assert sum(pin.split == "test" for pin in traced.values()) >= 8
    for name in traced:
        assert all("==" in package for package in suite_of(name)["requires"].split())
