"""A run takes each corpus in turn, and indexes it once for all the datasets that use it."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host import sandbox
from groundtruth.host.console import progress, say, warn
from groundtruth.host.escaping import printable
from groundtruth.host.tokens import count_tokens
from groundtruth.loading import CorpusRecord, Dataset
from submissions.formats.predictions import predicted_hit
from submissions.formats.record import CorpusRun, Isolation, RunLimits, RunRecord, Selection
from submissions.formats.system import Hit, System, ToolError, ToolTimeout
from submissions.registry.builds import tool_digest
from submissions.registry.folder import CONFIG_FILE, SystemFolder
from submissions.registry.install import Environment, install
from submissions.replies.places import IdHit
from submissions.runner import plan
from submissions.runner.adapters import load_adapter
from submissions.runner.carrying import carry_over
from submissions.runner.machine import this_machine
from submissions.runner.misreading import warn_if_misread
from submissions.runner.rereading import Rereader, reader_digest, stored_traces
from submissions.runner.scripts import ScriptRunner
from submissions.runner.session import QueryResult, Session, explain
from submissions.runner.watchdog import LOADS
from submissions.runner.workspace import open_workspace
from submissions.runner.writer import RunWriter, open_writer
from submissions.transports.rate_limit import stopping_at_quota

_FAULTS_SHOWN = 3


@dataclass(frozen=True)
class Job:
    """A job is one query to ask, in one of the run's repeats."""

    dataset: Dataset
    writer: RunWriter
    query: plan.Query
    repeat: int


@dataclass
class RunSummary:
    written: Counter[str] = field(default_factory=Counter)
    """The new lines, by status."""
    reread: int = 0
    """How many of those were read from stored replies."""
    kept: int = 0
    """The chosen queries that were answered already."""
    carried: int = 0
    """The answers that were copied from a stored run of the dataset's previous version."""


def run_system(
    system: SystemFolder,
    datasets: Sequence[Dataset],
    selection: Selection,
    out: Path,
    *,
    fresh: bool = False,
    carry: bool = False,
    only: str | None = None,
) -> RunSummary:
    """Write predictions into `out`, resuming what is there unless `fresh`. `only` is a query id."""
    check_runnable(system)
    datasets = list({dataset.major_id: dataset for dataset in datasets}.values())
    corpora = plan.corpora_of(datasets, selection)
    for operation in sorted({d.task.operation for d in datasets} & set(system.config.unavailable)):
        warn(f"{system.name}: {operation} is unavailable. {system.config.unavailable[operation]}")
    adapter = load_adapter(system.path)
    languages = sorted({dataset.manifest.language for dataset in datasets})
    environments = {language: install(system.in_language(language)) for language in languages}
    count_tokens("")  # Any download of the vocabulary comes before the first index.
    if sandbox.strongest() == "none":
        warn("no sandbox works here, so the network and the gold are not hidden from the tool.")

    summary = RunSummary()
    with stopping_at_quota(system.name), ExitStack() as stack:
        parts = []
        for dataset in datasets:
            record = new_record(system, environments[dataset.manifest.language], dataset, selection)
            writer = stack.enter_context(open_writer(out, record, system, fresh))
            chosen = [
                q for q in plan.queries_of(dataset, selection) if only in (None, q["query_id"])
            ]
            summary.kept += sum(
                q["query_id"] in ids for q in chosen for ids in writer.done.values()
            )
            if carry:
                summary.carried += carry_over(system, dataset, writer, chosen)
            parts.append((dataset, writer, chosen))
        for corpus in corpora:
            environment = environments[corpus.language]
            for batch in _batches(parts, corpus, selection.repeat):
                jobs = []
                for job in batch:
                    if plan.is_offered(job.query, system.config, job.dataset):
                        jobs.append(job)
                    else:
                        asked = {"query_id": job.query["query_id"]}
                        job.writer.add(job.repeat, asked | {"status": "unsupported"}, asked)
                        summary.written["unsupported"] += 1
                jobs = _reread(system, adapter, environment, corpus, jobs, summary)
                if jobs:
                    statuses = _run_corpus(system, adapter, environment, corpus, datasets, jobs)
                    summary.written += statuses
        for dataset, writer, _ in parts if only is None else ():
            warn_if_misread(dataset, writer.predictions(1))
    return summary


def _batches(
    parts: list[tuple[Dataset, RunWriter, list[plan.Query]]], corpus: CorpusRecord, repeats: int
) -> list[list[Job]]:
    """Group the jobs that are left by index. A script changes files, so it needs its own."""
    batches: dict[tuple[str, int] | None, list[Job]] = defaultdict(list)
    for repeat in range(1, repeats + 1):
        for dataset, writer, queries in parts:
            if _is_about(dataset, corpus):
                own = (dataset.major_id, repeat) if dataset.task.scored_as == "script" else None
                batches[own] += [
                    Job(dataset, writer, query, repeat)
                    for query in queries
                    if query["corpus"] == corpus.name
                    and query["query_id"] not in writer.done[repeat]
                ]
    return list(batches.values())


def _is_about(dataset: Dataset, corpus: CorpusRecord) -> bool:
    return (corpus.name, corpus.digest) in {(c.name, c.digest) for c in dataset.manifest.corpora}


def _reread(
    system: SystemFolder,
    adapter: type[System],
    environment: Environment,
    corpus: CorpusRecord,
    jobs: list[Job],
    summary: RunSummary,
) -> list[Job]:
    """Answer what can be answered from stored replies, and return the jobs that are left."""
    if not any(job.writer.record.reread_from for job in jobs):
        return jobs
    left: list[Job] = []
    statuses: Counter[str] = Counter()
    # The copy is only for `read`, whose text is looked for in the files. No tool is started.
    plain = system.changed(git=False, project_files=False, rust_project=False)
    with open_workspace(plain, environment, corpus, sandbox.strongest(), []) as workspace:
        rereader, modules = (
            Rereader(system, adapter, workspace),
            plan.modules_of(jobs[0].dataset, corpus),
        )
        for (writer, repeat), group in groupby(jobs, attrgetter("writer", "repeat")):
            own = {job.query["query_id"]: job for job in group}
            traces = stored_traces(writer.earlier_traces(repeat), own)
            for query_id, job in own.items():
                trace = traces.get(query_id)
                if trace and (
                    answer := rereader.answer(plan.request_of(job.query, modules), trace)
                ):
                    statuses[record_answer(job, answer, trace["placeholders"])] += 1
                    _show_fault(system, job, answer, statuses)
                else:
                    left.append(job)
    summary.written += statuses
    summary.reread += statuses.total()
    return left


def _show_fault(system: SystemFolder, job: Job, answer: QueryResult, so_far: Counter[str]) -> None:
    is_fault = answer.fault and answer.status != "unsupported"
    if is_fault and answer.fault and so_far["error"] + so_far["timeout"] <= _FAULTS_SHOWN:
        say(printable(system.without_keys(f"{job.query['query_id']}: {explain(answer.fault)}")))


def _run_corpus(
    system: SystemFolder,
    adapter: type[System],
    environment: Environment,
    corpus: CorpusRecord,
    datasets: Sequence[Dataset],
    jobs: list[Job],
) -> Counter[str]:
    writers = list(dict.fromkeys(job.writer for job in jobs))
    statuses: Counter[str] = Counter()
    gold = [dataset.folder for dataset in datasets]
    in_script = jobs[0].dataset.task.scored_as == "script"
    here = [d for d in datasets if _is_about(d, corpus) and d.task.scored_as != "script"]
    warm_up = plan.warm_up_requests([jobs[0].dataset] if in_script else here, corpus)
    if in_script:
        # Work kept from an earlier run would make a refresh look fast.
        system = system.changed(cache="")
    with (
        open_workspace(system, environment, corpus, sandbox.strongest(), gold) as workspace,
        closing(Session(system, adapter, workspace, warm_up, in_script)) as session,
    ):
        with progress(f"{system.name}: indexing {corpus.name}"):
            run = session.prepare()
        unindexed = None
        if run.outcome != "ok":
            warn(system.without_keys(f"{corpus.name}: no index ({run.outcome}): {run.reason}"))
            kind = ToolTimeout if run.outcome == "timeout" else ToolError
            unindexed = QueryResult(fault=kind(f"no index ({run.outcome})"))

        earlier = {writer: writer.record.corpora.get(corpus.name) for writer in writers}

        def save(asking_begins: bool = False) -> None:
            figures = workspace.usage(asking_begins) | {"restarts": session.restarts}
            measured = run.model_copy(update=figures)
            for writer in writers:
                writer.record.corpora[corpus.name] = _with_load_of(earlier[writer], measured)
                writer.save_record()

        save(asking_begins=True)
        modules = plan.modules_of(jobs[0].dataset, corpus)
        if unindexed:
            answers = ((job, unindexed) for job in jobs)
        elif in_script:
            answers = _script_results(
                jobs, ScriptRunner(session, system.config, workspace.corpus, workspace.files)
            )
        else:
            answers = ((job, session.answer(plan.request_of(job.query, modules))) for job in jobs)
        changing = ["corpus", *(name for step in system.config.index for name in step.capture)]
        placeholders = {name: workspace.values.get(name) for name in changing}
        with progress(f"{system.name}: asking about {corpus.name}", len(jobs)) as advance:
            for job, answer in answers:
                statuses[record_answer(job, answer, placeholders)] += 1
                if not unindexed:
                    _show_fault(system, job, answer, statuses)
                advance()
        save()
    return statuses


def _with_load_of(earlier: CorpusRun | None, run: CorpusRun) -> CorpusRun:
    """A resumed run keeps its earlier answers and their times, and so it keeps the higher load."""
    if not earlier or earlier.outcome != "ok":
        return run
    before = {name: getattr(earlier, name) or 0 for name in LOADS}
    higher = {name: load for name, load in before.items() if load > (getattr(run, name) or 0)}
    return run.model_copy(update=higher)


def _script_results(jobs: list[Job], script: ScriptRunner) -> Iterator[tuple[Job, QueryResult]]:
    """A script is always played from its start, since each scene builds on those before it."""
    waiting = {job.query["query_id"]: job for job in jobs}
    for query_id, answer in script.play(jobs[0].dataset, jobs[0].query["corpus"]):
        if job := waiting.pop(query_id, None):
            yield job, answer
        if not waiting:
            return


def record_answer(job: Job, answer: QueryResult, placeholders: object = None) -> str:
    """Write an answer as a prediction and a trace; return its status.

    `placeholders` are those that differ from run to run, which reading the trace again needs.
    """
    line: dict[str, Any] = {"query_id": job.query["query_id"]}
    trace = (
        line | {"calls": answer.calls} | ({"placeholders": placeholders} if placeholders else {})
    )
    if answer.fault:
        line["status"] = answer.status
        line["message"] = str(answer.fault)
        trace["fault"] = answer.fault.detail[-4000:]
    else:
        line["hits"] = _predicted(answer.hits, job)
        line["tokens"] = sum(count_tokens(call["reply"]) for call in answer.calls)
        line["latency_ms"] = round(answer.seconds * 1000, 3)
    if answer.observed:
        line["observed"] = answer.observed
        trace["earlier"] = answer.earlier
    job.writer.add(job.repeat, line, trace)
    return answer.status


def _predicted(hits: list[Hit], job: Job) -> list[dict[str, Any]]:
    """An id of ours names one definition exactly, whereas a symbol fits any that ends in it."""
    ids: dict[Hit, str] = {hit: hit.symbol_id for hit in hits if isinstance(hit, IdHit)}
    known = plan.known_ids(job.dataset, job.query["corpus"], list(ids.values())) if ids else ()
    return [
        predicted_hit(hit) | ({"symbol_id": ids[hit]} if ids.get(hit) in known else {})
        for hit in hits
    ]


def check_runnable(system: SystemFolder) -> None:
    if os.name == "nt":
        raise InputError("Systems run on Linux and macOS. On Windows, use WSL.")
    if system.config.server is None:
        raise InputError(
            f"{system.path / CONFIG_FILE}: has no [server], so it cannot be run. Add one."
        )
    if missing := [key for key in system.config.keys if not os.environ.get(key)]:
        raise InputError(
            f"{system.name} needs {' and '.join(missing)} in the environment. "
            f"Run: export {missing[0]}=..."
        )


def sandbox_of(system: SystemFolder) -> sandbox.Kind:
    """A server that we do not start is in no sandbox of ours."""
    server = system.config.server
    remote = server and server.transport == "mcp-http" and not server.command
    return "none" if remote else sandbox.strongest()


def new_record(
    system: SystemFolder, environment: Environment, dataset: Dataset, selection: Selection
) -> RunRecord:
    config = system.config
    kind = sandbox_of(system)
    tool, reader = tool_digest(system, environment.programs.values()), reader_digest()
    # What is read decides a script's next calls and when they come, and a language server's
    # calls depend on what it says it can do. A trace holds neither, so it is never read again.
    if dataset.task.scored_as == "script" or (config.server and config.server.transport == "lsp"):
        tool = hashlib.sha256(f"{tool} {reader} {system.setup_digest()}".encode()).hexdigest()
    return RunRecord(
        name=system.name,
        version=config.version,
        dataset=dataset.major_id,
        queries_digest=dataset.manifest.queries_digest,
        system=config.model_dump(mode="json", exclude_unset=True),
        setup_digest=system.setup_digest(),
        tool_digest=tool,
        reader_digest=reader,
        installed=environment.versions,
        plumbrank=version("plumbrank"),
        date=datetime.now(UTC).date().isoformat(),
        machine=this_machine(),
        isolation=Isolation(
            sandbox=kind,
            network_blocked=kind != "none" and not config.hosted,
            gold_hidden=kind != "none",
        ),
        limits=RunLimits(
            **config.limits.model_dump(exclude={"ready_seconds", "stop_early"}),
            hits=plan.hits_asked(dataset.task.operation),
        ),
        selection=selection,
    )
