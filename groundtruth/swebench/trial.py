"""This module applies a patch to a copy of a release, adds the instance's tests and runs them."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from groundtruth.host.confined import Confinement, Limit, Limits
from groundtruth.swebench.instances import Instance
from groundtruth.swebench.logs import passed_in_pytest, passed_in_unittest
from groundtruth.swebench.releases import check_out, confinement

LIMITS = Limits(seconds=600)

_RUNNERS = {
    "django": (
        "python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1",
        passed_in_unittest,
    ),
    "pytest": ("python -m pytest -q -rA --tb=short -p no:cacheprovider", passed_in_pytest),
}
# Python would take an earlier run's bytecode for a file patched in that second to the same size.
_NO_BYTECODE = ("env", "PYTHONDONTWRITEBYTECODE=1")
# As in the official harness, a patch that git refuses gets a looser second try.
_APPLY = """
cat > "$TMPDIR/patch"
git apply "$TMPDIR/patch" || patch --batch --forward --fuzz=5 -p1 -i "$TMPDIR/patch"
"""
# Whatever a patch did to the files of the tests is undone first.
_ADD_TESTS = """
for file; do rm -rf -- "$file"; git checkout -q HEAD -- "$file" 2>/dev/null; done
git apply
"""


@dataclass(frozen=True)
class PatchOutcome:
    applied: bool
    passed: frozenset[str] = frozenset()
    stopped_by: Limit | None = None
    log: str = ""


@dataclass(frozen=True)
class PatchTester:
    """A copy of an instance's release, on which patches are tested."""

    instance: Instance
    where: Confinement

    def run(self, patch: str) -> PatchOutcome:
        """Apply a patch, on top of any earlier ones in this copy, and run the tests."""
        instance = self.instance
        files = dict.fromkeys(
            re.findall(r"^(?:---|\+\+\+) [ab]/(.+?)\t?$", instance.test_patch, re.M)
        )
        steps = [(["sh", "-c", _APPLY], patch.removesuffix("\n") + "\n")] if patch.strip() else []
        steps.append((["sh", "-c", _ADD_TESTS, "sh", *files], instance.test_patch))
        for command, diff in steps:
            ran = self.where.run(command, diff.encode(errors="replace"))
            if ran.returncode:
                return PatchOutcome(applied=False, log=ran.output)
        command, passed_in = _RUNNERS[instance.release.runner]
        ran = self.where.run([*_NO_BYTECODE, *command.split(), *instance.targets])
        return PatchOutcome(True, frozenset(passed_in(ran.output)), ran.stopped_by, ran.output)


@contextmanager
def open_trial(instance: Instance, allow_unconfined: bool = False) -> Iterator[PatchTester]:
    with tempfile.TemporaryDirectory(prefix="plumbrank-trial-") as scratch:
        check_out(instance.release, Path(scratch), allow_unconfined)
        yield PatchTester(instance, confinement(Path(scratch), LIMITS, allow_unconfined))
