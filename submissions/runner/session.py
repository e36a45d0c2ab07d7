"""A session runs one system on one corpus: it indexes, asks, and restarts after a fault."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from groundtruth.host.tokens import count_tokens
from groundtruth.languages import language_of
from submissions.formats.config import IndexStep
from submissions.formats.placeholders import fill, fill_command
from submissions.formats.record import CorpusRun
from submissions.formats.system import (
    Arguments,
    Hit,
    Request,
    System,
    ToolError,
    ToolTimeout,
    Unsupported,
)
from submissions.registry.folder import SystemFolder
from submissions.replies.places import CorpusPaths
from submissions.replies.reader import means_empty
from submissions.runner.adapters import describe, for_transport
from submissions.runner.connection import Connection
from submissions.runner.hits import hits_for
from submissions.runner.listing import listing_of
from submissions.runner.workspace import Workspace
from submissions.transports.base import Change, Launch
from submissions.transports.connect import connector
from submissions.transports.lines import StrayLine
from submissions.transports.lsp import LspTransport
from submissions.transports.rate_limit import RateLimited

_MOST_FAILED_RESTARTS = 3


class EmptyIndex(ToolError):
    """The tool runs, but finds none of the names that the corpus is known to define."""


@dataclass(frozen=True)
class QueryResult:
    hits: list[Hit] = field(default_factory=list)
    fault: ToolError | None = None
    seconds: float = 0
    calls: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    observed: dict[str, Any] | None = None
    earlier: list[dict[str, Any]] = field(default_factory=list)
    """In a script, the calls behind each of the answers that `observed` lists."""

    @property
    def status(self) -> str:
        if self.fault is None:
            return "ok"
        if isinstance(self.fault, Unsupported):
            return "unsupported"
        return "timeout" if isinstance(self.fault, ToolTimeout) else "error"


class Session:
    def __init__(
        self,
        system: SystemFolder,
        adapter: type[System],
        workspace: Workspace,
        warm_up_requests: list[Request],
        in_script: bool = False,
    ) -> None:
        self._in_script = in_script
        self._system, self._config = system, system.config
        self._adapter, self._workspace = for_transport(adapter, system.config), workspace
        self._warm_up_requests = [
            request for request in warm_up_requests if request.operation in system.config.operations
        ]
        self.paths = CorpusPaths(str(workspace.corpus), workspace.files)
        assert self._config.server
        self._server = self._config.server
        self._start = connector(self._server.transport)
        self._connection: Connection | None = None
        self._adapted: System | None = None
        self._failed_restarts = 0
        self.restarts = 0

    def prepare(self) -> CorpusRun:
        """Index, start and warm up the tool. A failure is an outcome, not an exception."""
        run = CorpusRun(outcome="ok")
        began = time.monotonic()
        deadline = began + self._config.limits.index_seconds
        try:
            for step in self._config.index:
                output = self._index(step, deadline)
                run.warm |= bool(step.warm and re.search(step.warm, output))
            indexed = time.monotonic()
            run.index_seconds = None if run.warm else round(indexed - began, 3)
            run.ready_seconds = round(self._warm_up(deadline) - indexed, 3)
            run.index_bytes = self._workspace.written_bytes()
            schemas = self._connect(deadline).transport.schemas()
            run.schema_tokens = count_tokens(schemas) if schemas else None
        except ToolTimeout:
            run.outcome = "timeout"
            run.reason = f"not ready within {self._config.limits.index_seconds:g} s"
        except ToolError as error:
            run.outcome = "empty" if isinstance(error, EmptyIndex) else "failed"
            run.reason = explain(error)
        return run

    def answer(self, request: Request) -> QueryResult:
        return self._recovering(lambda _: self._ask(request, self._config.limits.query_seconds))

    def call(self, name: str, arguments: Arguments) -> QueryResult:
        """Make a call that a model chose, with no adapter. The reply is in the result's `calls`."""

        def make(connection: Connection) -> QueryResult:
            connection.begin(self._config.limits.query_seconds)
            connection.call(name, arguments)
            return QueryResult(seconds=connection.seconds, calls=connection.calls)

        return self._recovering(make)

    def description(self) -> tuple[str, list[dict[str, Any]]]:
        """Return an MCP server's instructions for an agent, and the tools that it lists."""
        transport = self._connect(time.monotonic() + self._config.limits.index_seconds).transport
        return getattr(transport, "instructions", ""), json.loads(transport.schemas() or "[]")

    def listing(self) -> list[str]:
        """Return lines that say what the server offers, for the writer of a system.toml."""
        deadline = time.monotonic() + self._config.limits.index_seconds
        return listing_of(self._connect(deadline).transport)

    def report(self, changes: Mapping[str, Change]) -> None:
        """Tell a language server of changed files, since its protocol leaves that to the client."""
        if self._connection and isinstance(server := self._connection.transport, LspTransport):
            try:
                server.report(changes, self._config.limits.query_seconds)
            except ToolError:
                self.close()  # The next query starts it again, which counts as a restart.

    def _recovering(self, work: Callable[[Connection], QueryResult]) -> QueryResult:
        if self._connection is None and (fault := self._restart()):
            return QueryResult(fault=fault)
        assert self._connection
        connection = self._connection
        try:
            return work(connection)
        except Unsupported as lack:
            return QueryResult(fault=lack, calls=connection.calls)
        except ToolError as fault:
            # In a script a restart could stand in for a refresh, so only a broken tool gets one.
            is_sound = isinstance(fault, StrayLine) and fault.has_finished
            if not is_sound and (connection.broken or not self._in_script):
                self.close()
            return QueryResult(fault=fault, calls=connection.calls)

    def refresh(self) -> ToolError | None:
        """Tell the tool that files have changed, in the way that its system.toml gives."""
        if not (way := self._config.operations.get("refresh")):
            return None
        steps = [IndexStep(command=way.command, error=way.error)] if way.command else []
        steps += self._config.index if way.reindex else []
        if way.tool:
            steps.append(IndexStep(tool=way.tool, arguments=way.arguments, error=way.error))
        deadline = time.monotonic() + self._config.limits.index_seconds
        try:
            if way.restart:
                self.close()
            for step in steps:
                self._index(step, deadline)
            self._connect(deadline)
        except ToolError as fault:
            self.close()
            return type(fault)(f"the refresh failed: {fault}", fault.detail)
        return None

    def restart(self) -> ToolError | None:
        """End the tool and start it again, as a script may ask. It is not counted as a fault."""
        self.close()
        self.restarts -= 1
        return self._restart()

    def close(self) -> None:
        with self._workspace.ending_processes():
            if self._connection:
                self._connection.transport.close()
                self._connection = None

    def _restart(self) -> ToolError | None:
        if self._failed_restarts >= _MOST_FAILED_RESTARTS:
            return ToolError("the tool could not be restarted")
        self.restarts += 1
        try:
            self._warm_up(time.monotonic() + self._config.limits.index_seconds)
        except ToolError as error:
            self.close()
            self._failed_restarts += 1
            return ToolError("the tool could not be restarted", explain(error))
        self._failed_restarts = 0
        return None

    def _connect(self, deadline: float) -> Connection:
        if self._connection is None:
            server, values = self._server, self._workspace.values
            launch = Launch(
                start=self._workspace.start,
                command=fill_command(server.command or [], values),
                url=fill(server.url or "", values),
                headers=fill(server.headers, values),
                exit_codes=server.exit_codes,
                scratch=self._workspace.root,
                reply_bytes=self._config.limits.reply_bytes,
                seconds=deadline - time.monotonic(),
                corpus=self._workspace.corpus,
                ids=server.ids,
                initialization_options=fill(server.initialization_options, values),
                configuration=fill(server.configuration, values),
                ready=server.ready,
                open=self._files_to_open() if server.transport == "lsp" else [],
            )
            self._connection = Connection(self._start(launch), self._config, values, self.paths)
            self._adapted = None
            refresh = self._config.operations.get("refresh")
            if self._in_script and refresh and (first := refresh.at_start):
                self._connection.begin(deadline - time.monotonic())
                self._connection.call(first.tool or "", fill(first.arguments, values))
        return self._connection

    def _files_to_open(self) -> list[str]:
        """Some servers load no project until a file is open. The fullest folder is likely in it."""
        root, values = self._workspace.corpus, self._workspace.values
        if self._server.open is not None:
            named = {
                file for pattern in fill(self._server.open, values) for file in root.glob(pattern)
            }
            return sorted(str(file.relative_to(root)) for file in named if file.is_file())
        sources = [
            PurePosixPath(path)
            for path in sorted(self._workspace.files)
            if language_of(path) and (root / path).is_file()
        ]
        sizes = Counter(path.parent for path in sources)
        sources.sort(key=lambda path: ("test" in str(path).lower(), -sizes[path.parent]))
        return [str(path) for path in sources[:1]]

    def _index(self, step: IndexStep, deadline: float) -> str:
        began = time.monotonic()
        while True:
            output = self._run_step(step, deadline)
            if step.error and re.search(step.error, output):
                raise ToolError("an index step reported an error", output)
            if not step.until or re.search(step.until, output):
                break
            # Each poll may spend a quota; this overstates the index time by a tenth at most.
            time.sleep(max(0.2, (time.monotonic() - began) / 10))
        for name, pattern in step.capture.items():
            if not (found := re.search(pattern, output)):
                raise ToolError(f"an index step's output holds no {name}", output)
            self._workspace.values[name] = found[1 if found.re.groups else 0]
        return output

    def _run_step(self, step: IndexStep, deadline: float) -> str:
        values = self._workspace.values
        if step.tool:
            connection = self._connect(deadline)
            connection.begin(deadline - time.monotonic())
            return connection.call(step.tool, fill(step.arguments, values))
        process = self._workspace.start(fill_command(step.command or [], values))
        try:
            code, output = process.finish(deadline)
        finally:
            process.stop()
        if code:
            raise ToolError(f"an index step exited with code {code}", output)
        return output

    def _warm_up(self, deadline: float) -> float:
        """Ask for names that are known to be there. Returns when the first of them was found."""
        connection = self._connect(deadline)
        server = connection.transport
        ready, give_up_at = None, None
        while True:
            problem: ToolError = EmptyIndex("the tool finds none of the corpus's own names")
            for request in self._warm_up_requests:
                try:
                    if self._is_found(request, self._ask(request, deadline - time.monotonic())):
                        ready = ready or time.monotonic()
                except Unsupported:
                    ready = ready or time.monotonic()
                except ToolError as error:
                    # A tool that still replies may only be starting; a silent one is broken.
                    has_replied = connection.calls or isinstance(error, StrayLine)
                    if not has_replied or isinstance(error, ToolTimeout):
                        raise
                    problem = error
            # A server may answer from the part of the project that it has loaded so far.
            if isinstance(server, LspTransport) and server.wait_until_loaded(deadline):
                ready = ready and time.monotonic()
            if ready or not self._warm_up_requests:
                return ready or time.monotonic()
            give_up_at = give_up_at or time.monotonic() + self._config.limits.ready_seconds
            if time.monotonic() + 0.5 > give_up_at:
                raise problem
            time.sleep(0.5)

    def _is_found(self, request: Request, answer: QueryResult) -> bool:
        rules = self._config.operations[request.operation]
        said = answer.calls[-1]["reply"] if rules.prose and answer.calls else ""
        return bool(answer.hits or (said.strip() and not means_empty(said, rules)))

    def _ask(self, request: Request, seconds: float) -> QueryResult:
        assert self._connection
        connection, hits, notes = self._connection, [], []
        connection.begin(seconds)
        try:
            self._adapted = self._adapted or self._adapter(connection)
            if request.operation == "recall":
                notes = [str(note) for note in self._adapted.recall(request)]
            else:
                hits = hits_for(self._adapted, request, connection, self._workspace.corpus)
            return QueryResult(hits, None, connection.seconds, connection.calls, notes)
        except (ToolError, RateLimited):
            raise
        except Exception as error:
            detail = describe(error, self._system.path / "adapter.py")
            raise ToolError("the adapter could not read the reply", detail) from error


def explain(error: ToolError) -> str:
    """Return the error's message and the end of the tool's own words, on one line."""
    said = " ".join(error.detail[-2000:].split())
    return f"{error}: {said[-300:]}" if said else str(error)
