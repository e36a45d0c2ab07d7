"""This module starts a system for an agent, on its own indexed copy of a release."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from groundtruth.corpora.access import swebench_corpus
from groundtruth.errors import InputError
from groundtruth.host import sandbox
from groundtruth.loading import CorpusRecord
from groundtruth.swebench.releases import Release, check_out
from submissions.formats.system import Request
from submissions.registry.folder import SystemFolder
from submissions.registry.install import install
from submissions.runner.adapters import load_adapter
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace


@dataclass(frozen=True)
class RunningSystem:
    system: SystemFolder
    session: Session
    folder: Path
    index_seconds: float


@contextmanager
def start_system(system: SystemFolder, release: Release, out: Path) -> Iterator[RunningSystem]:
    environment = install(system)
    # A release is a git repository already.
    system = system.changed(git=False)
    corpus = swebench_corpus(release.name)
    record = CorpusRecord(
        name=release.project,
        language=corpus.language,
        files=len(corpus.files),
        lines=sum(data.count(b"\n") for data in corpus.files.values()),
        digest=corpus.digest,
        symbols_digest="",
        version=release.version,
        derived=("swebench_release", release.name),
    )
    with open_workspace(system, environment, record, sandbox.strongest(), [out]) as workspace:
        check_out(release, workspace.corpus)
        # Some systems offer only one of the two, and each is asked only with what it offers.
        name = release.known_name
        warm_up = [Request(operation="find", name=name), Request(operation="search", text=name)]
        session = Session(system, load_adapter(system.path), workspace, warm_up, in_script=True)
        with closing(session):
            run = session.prepare()
            seconds = (run.index_seconds or 0) + (run.ready_seconds or 0)
            # Going on would put the control arm's results under this system's name.
            if run.outcome != "ok":
                raise InputError(
                    f"{system.name}: could not index {release.name} ({run.outcome}): "
                    f"{system.without_keys(run.reason or '')}. Correct that, with --set if need "
                    "be, and run the same command to resume."
                )
            yield RunningSystem(system, session, workspace.corpus, seconds)
