import subprocess
import sys

import pytest

import groundtruth


@pytest.mark.parametrize("name", ["symbol-python@1", "symbol-python@1.0"])
def test_a_name_may_pin_a_major_or_a_whole_version(name):
    assert groundtruth.load(name).id == "symbol-python@1.0"


def test_a_bare_name_means_the_one_version_that_is_not_superseded():
    current = {d.manifest.name: d.major_id for d in groundtruth.datasets() if not d.is_superseded}
    assert current.keys() == {dataset.manifest.name for dataset in groundtruth.datasets()}
    for name in ("symbol-python", "callers-rust-dev", "routes-python"):
        assert groundtruth.load(name).major_id == current[name]


def test_opening_a_dataset_imports_nothing_heavy():
    code = (
        "import sys, groundtruth; groundtruth.load('symbol-python').table_files('symbols');"
        "print(sorted({'pyarrow', 'pydantic', 'click', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.slow
def test_the_tables_open_as_hugging_face_datasets():
    tables = groundtruth.load("symbol-python-dev@1").to_datasets()
    assert list(tables) == ["queries", "gold", "symbols"]
    assert tables["queries"][0]["query_id"] == "symbol-python-dev@1:requests:0001"


def test_a_notebook_shows_a_dataset_in_one_line():
    shown = repr(groundtruth.load("symbol-python-dev@1"))
    assert shown == "<Dataset symbol-python-dev@1.0: 148 queries on requests>"
