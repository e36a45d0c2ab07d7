"""`submissions ask` lists a server's tools, or asks one query and has the evaluator judge it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

import groundtruth
from groundtruth.errors import InputError
from groundtruth.host import sandbox
from groundtruth.host.console import progress, say, warn
from groundtruth.host.escaping import printable
from groundtruth.loading import Dataset
from submissions.formats.record import Selection
from submissions.formats.system import System, ToolError
from submissions.registry.folder import SystemFolder
from submissions.registry.install import install
from submissions.runner import plan
from submissions.runner.loop import check_runnable, run_system
from submissions.runner.session import Session, explain
from submissions.runner.workspace import open_workspace


def list_tools(system: SystemFolder, named: str | None) -> list[str]:
    """Start the server on a small corpus, and return the lines that describe its tools."""
    check_runnable(system)
    assert system.config.server
    if (transport := system.config.server.transport) in ("command", "jsonl"):
        offered = ", ".join(system.config.operations) or "no operation"
        return [f"The {transport} transport lists no tools. system.toml offers {offered}."]
    dataset = groundtruth.load(named) if named else _dev_dataset(system)
    corpus = plan.corpora_of([dataset], Selection())[0]
    environment = install(system.in_language(corpus.language))
    with (
        open_workspace(system, environment, corpus, sandbox.strongest(), [dataset.folder]) as space,
        closing(Session(system, System, space, [])) as session,
    ):
        # Some servers list their tools only once they have an index.
        with progress(f"{system.name}: indexing {corpus.name}"):
            run = session.prepare()
        if run.outcome != "ok":
            warn(system.without_keys(f"{corpus.name}: no index ({run.outcome}): {run.reason}"))
        try:
            lines = session.listing()
        except ToolError as error:
            raise InputError(
                system.without_keys(f"{system.name}: {explain(error)}. Check [server].")
            ) from None
    return [printable(part) for line in lines for part in system.without_keys(line).split("\n")]


def ask_query(system: SystemFolder, query_id: str, named: str | None, format: str) -> int:
    """Ask one query as a run would, and print its explanation. Returns the exit code.

    This stage may not read gold, so the answer goes to `evaluator explain` as a run's files.
    """
    if query_id.count(":") < 2:
        raise InputError(
            f"--query {query_id}: is not a whole id, such as symbol-python-dev@1:requests:0001. "
            "Copy one from `evaluator explain`."
        )
    major_id = query_id.partition(":")[0]
    is_bare = named == major_id.partition("@")[0] and named in _released_names()
    dataset = groundtruth.load(named if named and not is_bare else major_id)
    query = next((q for q in dataset.queries.to_pylist() if q["query_id"] == query_id), None)
    if query is None:
        raise InputError(
            f"--query {query_id}: is not in {dataset.major_id}. Copy one from `evaluator explain`."
        )
    if not plan.is_offered(query, system.config, dataset):
        raise InputError(
            f"{system.name} does not offer {query['operation']} in {dataset.manifest.language}, "
            f"so it is not asked {query_id}. Check [operations] and [languages] in its system.toml."
        )
    evaluator = _evaluator()
    if dataset.task.scored_as == "script":
        say("This query is part of a script of edits, which is played from its start up to it.")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, system.name)
        run_system(system, [dataset], Selection(corpora=[query["corpus"]]), out, only=query_id)
        words = [evaluator, "explain", out, "--query", query_id, "--format", format]
        return subprocess.run(
            [*words, *(["--dataset", dataset.folder] if named else [])]
        ).returncode


def _released_names() -> set[str]:
    return {dataset.manifest.name for dataset in groundtruth.datasets()}


def _dev_dataset(system: SystemFolder) -> Dataset:
    datasets = [d for d in groundtruth.datasets() if d.manifest.name.endswith("-dev")]
    taken = [d for d in datasets if system.config.takes(d.manifest.language)]
    lookups = (d for d in taken if d.task.operation == "find" and not d.is_superseded)
    if dataset := next(lookups, None):
        return dataset
    raise InputError(f"{system.name} takes no language of a dev dataset. Name one with --dataset.")


def _evaluator() -> str:
    """Prefer the command that was installed with this one, which need not be on the PATH."""
    folders = [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent), *os.get_exec_path()]
    if command := shutil.which("evaluator", path=os.pathsep.join(folders)):
        return command
    raise InputError("The command `evaluator` is not installed. Install plumbrank with pip.")
