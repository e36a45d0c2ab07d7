import subprocess
import sys

import pytest

from groundtruth.swebench.logs import passed_in_pytest, passed_in_unittest

SUITE = '''\
import sys, unittest

class A(unittest.TestCase):
    def test_plain(self): pass
    def test_described(self):
        """Says what it does."""
    def test_noisy(self): print("some\\nnoise", file=sys.stderr)
    def test_fails_saying_ok(self):
        print("ok", file=sys.stderr)
        self.fail()
    def test_part_fails(self):
        for n in (0, 1):
            with self.subTest(n=n):
                self.assertEqual(n, 1)
    @unittest.skip("not ok")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_twin(self):
        """Shared."""

class B(unittest.TestCase):
    def test_twin(self):
        """Shared."""
        raise OSError

class C(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never_run(self): pass
'''


def log_of(folder, *command):
    command = [sys.executable, "-m", *command]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, text=True, **merged).stdout


@pytest.fixture(scope="module")
def unittest_log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "suite.py").write_text(SUITE)
    return log_of(folder, "unittest", "-v", "suite")


def test_a_passed_test_is_known_by_its_new_name_and_its_old(unittest_log):
    passed = ["test_plain", "test_described", "test_noisy", "test_known", "test_twin"]
    names = {f"{name} (suite.A{end})" for name in passed for end in ("", f".{name}")}
    assert passed_in_unittest(unittest_log) == names | {"Says what it does."}


def test_nothing_passes_in_a_log_that_is_cut_short(unittest_log):
    assert passed_in_unittest(unittest_log[: unittest_log.index("=" * 70)]) == set()


@pytest.mark.slow
def test_a_pytest_name_passes_only_if_it_does_in_every_file(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\n"
        "def test_good(): print('PASSED test_a.py::test_printed')\n"
        "def test_twin(): pass\n"
        "def test_skipped(): pytest.skip()\n"
        "def test_known(): pytest.xfail('known')\n"
    )
    (tmp_path / "test_b.py").write_text("def test_twin(): assert 0\n")
    log = log_of(tmp_path, "pytest", "-q", "-rA", "--disable-plugin-autoload")
    assert passed_in_pytest(log) == {"test_good", "test_known"}
