"""This module runs a corpus's own tests, confined, on a copy in which one file may be changed."""

import compileall
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any, Literal

from groundtruth.corpora.pins import pins
from groundtruth.host.archives import unpack
from groundtruth.host.confined import CommandResult, Confinement, Limits
from groundtruth.languages.python.bodies import code_of, function_in, statements, with_body
from groundtruth.languages.python.suites import installed, suite_of

Result = Literal["passed", "failed", "timeout"]

_SCRIPT = Path(__file__).with_name("pytest_script.py")
_MARK = "\ntests: "
_QUIET = ["-q", "--tb=line", "--assert=plain", "-p", "no:cacheprovider"]
_WHOLE_SUITE_SECONDS = 900


@dataclass(frozen=True)
class SuiteRunner:
    project: Path
    """The project's folder is never written to: each run has a copy."""
    packages: Sequence[Path]
    allow_unconfined: bool = False
    seconds: float = 120
    """The tests of one attempt may take this long."""

    def trace(self, arguments: Sequence[str], watch: Sequence[str]) -> dict[str, dict[str, Any]]:
        """For each test, count the cases that `passed` and `failed`, and list what it `called`."""
        return _report(self._run(arguments, {}, watch, _WHOLE_SUITE_SECONDS))

    def own_body(self, symbol_id: str) -> str:
        path, _, qualname = symbol_id.partition("::")
        return code_of(statements(function_in((self.project / path).read_bytes(), qualname)))

    def attempt(self, symbol_id: str, code: str, tests: Mapping[str, int]) -> Result:
        """Run `tests` with `code` as the function's body. Each gives the cases that must pass."""
        path, _, qualname = symbol_id.partition("::")
        changed = with_body((self.project / path).read_bytes(), qualname, code)
        ran = self._run(["-x", *tests], {path: changed}, [], self.seconds)
        if ran.stopped_by == "time":
            return "timeout"
        # The cases are counted, since code that skips its tests or ends the process fails none.
        found = _report(ran)
        passed = {name: test["passed"] for name, test in found.items() if not test["failed"]}
        return "passed" if passed == tests else "failed"

    def _run(
        self,
        arguments: Sequence[str],
        changes: Mapping[str, bytes],
        watch: Sequence[str],
        seconds: float,
    ) -> CommandResult:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(self.project, Path(scratch, "project")))
            for path, data in changes.items():
                (copy / path).write_bytes(data)
                # Python would trust it for a file of the same size, changed in the same second.
                Path(cache_from_source(copy / path)).unlink(missing_ok=True)
            imports = ":".join(map(str, ["src", ".", *self.packages]))
            where = Confinement(
                copy,
                [*self.packages, _SCRIPT],
                {"PYTHONPATH": imports},
                Limits(seconds=seconds),
                self.allow_unconfined,
            )
            request = json.dumps({"arguments": [*_QUIET, *arguments], "watch": watch})
            # -S hides our own packages, and -P the script's neighbours.
            python = str(Path(sys.executable).resolve())
            return where.run([python, "-S", "-P", str(_SCRIPT)], request.encode())


@contextmanager
def open_suite(name: str, allow_unconfined: bool = False) -> Iterator[SuiteRunner]:
    """Unpack a corpus of suites.toml. Its archive and packages are fetched into the cache once."""
    packages = installed(suite_of(name)["requires"].split())
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = Path(scratch, "archive")
        unpack(pins()[name].download(), unpacked)
        [project] = unpacked.iterdir()
        for manual in ("doc", "docs"):  # Most of the files that each run would copy.
            shutil.rmtree(project / manual, ignore_errors=True)
        # Compiling here saves doing so in every run.
        compileall.compile_dir(project, quiet=2)
        yield SuiteRunner(project, [packages], allow_unconfined)


def _report(ran: CommandResult) -> dict[str, dict[str, Any]]:
    """Return what the script printed, or nothing if it did not reach its end."""
    try:
        found = json.loads(ran.output.rpartition(_MARK)[2].partition("\n")[0])
    except ValueError:
        return {}
    return found if isinstance(found, dict) and not ran.stopped_by else {}
