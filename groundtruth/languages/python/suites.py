"""This module makes a trace, by running a corpus's tests on a scratch copy with no network.

A few tests fail there, for want of an optional package or of a process with the pinned packages.
Four tests of mkdocs's configuration fail for a cause that is not known. Their calls still count.
requests has no trace, since one would change the queries of the released dev twins.
"""

import hashlib
import json
import platform
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from groundtruth.dataset.corpus import Corpus
from groundtruth.errors import InputError, suggest
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cached
from groundtruth.host.console import progress
from groundtruth.host.programs import run_program
from groundtruth.host.sandbox import Sandbox, strongest
from groundtruth.languages.calls.oracle import TIME_LIMIT
from groundtruth.languages.calls.trace import IMPLICIT, TRACES, Trace, TracedCall, trace_file
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.sites import read_sites
from groundtruth.languages.source import line_owners

_SUITES = TRACES / "suites.toml"
_TRACER = Path(__file__).with_name("tracer.py")


def suite_of(name: str) -> dict[str, Any]:
    suites = tomllib.loads(_SUITES.read_text(encoding="utf-8"))
    if name not in suites:
        raise InputError(f"{name}: has no table in {_SUITES}. {suggest(name, suites)}")
    return suites[name]


def store_trace(corpus: Corpus, suite: dict[str, Any]) -> Path:
    """Trace a pinned corpus's tests, given its table of suites.toml, and store the trace."""
    if strongest() == "none":
        raise InputError("A test suite is only run in a sandbox. Use Linux, with bubblewrap.")
    assert corpus.pin
    packages = installed(suite["requires"].split())
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = Path(scratch, "archive").resolve()
        unpack(corpus.pin.download(), unpacked)
        (project,) = unpacked.iterdir()
        trace = run_suite(ParsedCorpus(corpus), project, suite["arguments"], [packages])
    trace.write(trace_file(corpus))
    return trace_file(corpus)


def run_suite(
    parsed: ParsedCorpus, project: Path, arguments: Sequence[str], packages: Sequence[Path]
) -> Trace:
    """Run pytest in `project`, a copy that it may write in and beside."""
    home = project.parent
    tracer, output = shutil.copy(_TRACER, home), home / "calls.json"
    imports = ":".join(map(str, [project / "src", project, *packages]))
    needed = [*packages, Path(sys.prefix), Path(sys.base_prefix)]
    # -S hides our own packages. Rewritten asserts would have other positions than the source.
    command = [sys.executable, "-S", str(tracer), str(output), "--assert=plain", "-q", *arguments]
    with progress(f"Running the tests of {parsed.corpus.name}"):
        run = run_program(
            Sandbox(strongest(), home, visible=needed).wrap(command),
            seconds=TIME_LIMIT,
            cwd=project,
            env={"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHONPATH": imports},
        )
    found = json.loads(output.read_bytes()) if output.exists() else {}
    if not found.get("tests", {}).get("passed"):
        raise InputError(
            *(run.stdout + run.stderr).splitlines()[-20:],
            f"{_SUITES}: no test of {parsed.corpus.name} passed, as shown above. "
            "Correct its `requires` or `arguments`.",
        )
    calls = sorted(set(_traced_calls(parsed, found["calls"])))
    return Trace(parsed.corpus.digest, platform.python_version(), found["tests"], calls)


def installed(requirements: Sequence[str]) -> Path:
    """Return a folder of the cache that holds these packages, and no others."""

    def install(target: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
        failure = f"{_SUITES}: pip could not install `requires`. Use Python 3.11."
        with progress("Installing what the tests need"):
            run_program([*pip, "--target", target, *requirements], seconds=1800, failure=failure)

    key = hashlib.sha256(" ".join([sys.version, *requirements]).encode()).hexdigest()[:12]
    return cached(f"suites/{key}", install)


def _traced_calls(parsed: ParsedCorpus, calls: list[list]) -> Iterator[TracedCall]:
    """Convert Python's positions to our sites, and its code objects to our symbols."""
    symbols = {(d.path, d.start_line, d.name): d.symbol_id for d in parsed.definitions}
    files = {path: file for path, file in parsed.files.items() if not file.problem}
    lines = {path: line_owners(file).keys() for path, file in files.items()}
    sites = {(s.path, s.span[1]): s for file in files.values() for s in read_sites(file, ())}
    for path, (line, end_line, offset, end_offset), *code in calls:
        if line not in lines.get(path, ()) or not (callee := symbols.get(tuple(code))):
            continue
        site = sites.get((path, (end_line, end_offset)))
        # `a + f()` ends where the call does, but starts before it.
        if site and site.span[0] <= (line, offset):
            yield TracedCall(path, site.line, site.column, callee)
        else:
            yield TracedCall(path, line, IMPLICIT, callee)
