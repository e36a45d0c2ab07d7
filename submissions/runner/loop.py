"""A run takes each corpus in turn, and indexes it once for all the datasets that use it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host import sandbox
from groundtruth.host.console import progress, say, warn
from groundtruth.host.tokens import count_tokens
from groundtruth.loading import CorpusRecord, Dataset
from submissions.formats.predictions import predicted_hit
from submissions.formats.record import Isolation, RunLimits, RunRecord, Selection
from submissions.formats.system import System, ToolError, ToolTimeout
from submissions.registry.folder import CONFIG_FILE, SystemFolder
from submissions.registry.install import Environment, install
from submissions.runner import plan
from submissions.runner.adapters import load_adapter
from submissions.runner.machine import this_machine
from submissions.runner.scripts import ScriptRunner
from submissions.runner.session import QueryResult, Session, explain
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


def run_system(
    system: SystemFolder, datasets: Sequence[Dataset], selection: Selection, out: Path
) -> Counter[str]:
    """Write predictions into `out`, resuming what is there. Returns the new lines by status."""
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

    statuses: Counter[str] = Counter()
    with stopping_at_quota(system.name), ExitStack() as stack:
        parts = []
        for dataset in datasets:
            record = new_record(system, environments[dataset.manifest.language], dataset, selection)
            writer = stack.enter_context(open_writer(out, record, system))
            parts.append((dataset, writer, plan.queries_of(dataset, selection)))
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
                        statuses["unsupported"] += 1
                if jobs:
                    statuses += _run_corpus(system, adapter, environment, corpus, datasets, jobs)
    return statuses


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

        def save() -> None:
            run.peak_memory_bytes, run.restarts = workspace.peak_memory(), session.restarts
            for writer in writers:
                writer.record.corpora[corpus.name] = run
                writer.save_record()

        save()
        modules = plan.modules_of(jobs[0].dataset, corpus)
        if unindexed:
            answers = ((job, unindexed) for job in jobs)
        elif in_script:
            answers = _script_results(
                jobs, ScriptRunner(session, system.config, workspace.corpus, workspace.files)
            )
        else:
            answers = ((job, session.answer(plan.request_of(job.query, modules))) for job in jobs)
        with progress(f"{system.name}: asking about {corpus.name}", len(jobs)) as advance:
            for job, answer in answers:
                statuses[record_answer(job, answer)] += 1
                faults = statuses.total() - statuses["ok"]
                if answer.fault and not unindexed and faults <= _FAULTS_SHOWN:
                    say(system.without_keys(f"{job.query['query_id']}: {explain(answer.fault)}"))
                advance()
        save()
    return statuses


def _script_results(jobs: list[Job], script: ScriptRunner) -> Iterator[tuple[Job, QueryResult]]:
    """A script is always played from its start, since each scene builds on those before it."""
    waiting = {job.query["query_id"]: job for job in jobs}
    for query_id, answer in script.play(jobs[0].dataset, jobs[0].query["corpus"]):
        if job := waiting.pop(query_id, None):
            yield job, answer
        if not waiting:
            return


def record_answer(job: Job, answer: QueryResult) -> str:
    """Write an answer as a prediction and a trace; return its status."""
    line: dict[str, Any] = {"query_id": job.query["query_id"]}
    trace = line | {"calls": answer.calls}
    if answer.fault:
        line["status"] = answer.status
        line["message"] = str(answer.fault)
        trace["fault"] = answer.fault.detail[-4000:]
    else:
        line["hits"] = [predicted_hit(hit) for hit in answer.hits]
        line["tokens"] = sum(count_tokens(call["reply"]) for call in answer.calls)
        line["latency_ms"] = round(answer.seconds * 1000, 3)
    if answer.observed:
        line["observed"] = answer.observed
        trace["earlier"] = answer.earlier
    job.writer.add(job.repeat, line, trace)
    return answer.status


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
    return RunRecord(
        name=system.name,
        version=config.version,
        dataset=dataset.major_id,
        queries_digest=dataset.manifest.queries_digest,
        system=config.model_dump(mode="json", exclude_unset=True),
        setup_digest=system.setup_digest(),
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
