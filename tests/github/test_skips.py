import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest

@pytest.mark.skipif(True, reason="ripgrep is not installed")
def test_marked(): pass
def test_program(): pytest.skip("needs bubblewrap")
def test_data(): pytest.skip("PLUMBRANK_SOURCES lacks the upstream files")
def test_operation(): pytest.skip("ctags has no callers")
@pytest.mark.xfail
def test_expected(): assert False
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ci", "summary"),
    [("true", "1 failed, 2 skipped, 1 xfailed, 2 errors"), ("", "5 skipped, 1 xfailed")],
)
def test_in_ci_a_skip_for_a_missing_program_fails(tmp_path, ci, summary):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('absent')")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[-1].startswith(summary)
