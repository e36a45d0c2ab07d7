"""A run's files are written so that the run can stop at any moment and be resumed."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from groundtruth.errors import InputError
from groundtruth.host.console import say
from groundtruth.host.writing import sole_writer, write_whole
from submissions.formats.record import RunRecord
from submissions.formats.runfiles import record_of, run_stem, trace_of
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import read_record


class RunWriter:
    def __init__(
        self, out: Path, record: RunRecord, system: SystemFolder, stack: ExitStack
    ) -> None:
        self.record = record
        self._out, self._system, self._stack = out, system, stack
        self._resume_or_set_aside()
        # An index may have failed for a passing reason, so a rerun tries that corpus again.
        failed = {name for name, run in record.corpora.items() if run.outcome != "ok"}
        retried = failed.intersection(record.selection.corpora or failed)
        self.done: dict[int, set[str]] = {}
        self._files: dict[int, tuple[BinaryIO, BinaryIO]] = {}
        for repeat in range(1, record.selection.repeat + 1):
            file = self._predictions(repeat)
            self.done[repeat] = _keep_whole_lines(file, retried)
            _keep_whole_lines(trace_of(file), retried, self.done[repeat])
        self.save_record()

    def add(self, repeat: int, prediction: dict[str, Any], trace: dict[str, Any]) -> None:
        if repeat not in self._files:
            paths = self._predictions(repeat), trace_of(self._predictions(repeat))
            first, second = (self._stack.enter_context(path.open("ab")) for path in paths)
            self._files[repeat] = first, second
        predictions, traces = self._files[repeat]
        # The prediction goes last: it is what marks the query as done.
        for file, line in ((traces, trace), (predictions, prediction)):
            file.write(self._system.without_keys(json.dumps(line)).encode() + b"\n")
            file.flush()

    def save_record(self) -> None:
        text = self._system.without_keys(json.dumps(self.record.model_dump(mode="json"), indent=1))
        write_whole(record_of(self._predictions(1)), text + "\n")

    def _predictions(self, repeat: int) -> Path:
        stem = run_stem(self.record.dataset, self.record.selection.shard, repeat)
        return self._out / f"{stem}.jsonl"

    def _resume_or_set_aside(self) -> None:
        first = self._predictions(1)
        try:
            earlier = read_record(record_of(first))
        except (FileNotFoundError, InputError):
            earlier = None
        same = ("name", "queries_digest", "setup_digest", "installed", "machine", "isolation")
        if earlier and all(getattr(earlier, key) == getattr(self.record, key) for key in same):
            self.record.corpora, self.record.date = earlier.corpora, earlier.date
            return
        stem = first.name.removesuffix("jsonl")
        endings = ("jsonl", "run.json", "trace.jsonl", "repeat-")
        own = tuple(stem + ending for ending in endings)
        if files := [file for file in self._out.iterdir() if file.name.startswith(own)]:
            aside = next(p for n in count(1) if not (p := self._out / f".earlier-{n}").exists())
            aside.mkdir()
            for file in files:
                file.rename(aside / file.name)
            say(f"The setup, dataset or machine has changed: the earlier run is now in {aside}")


@contextmanager
def open_writer(out: Path, record: RunRecord, system: SystemFolder) -> Iterator[RunWriter]:
    lock = f".{run_stem(record.dataset, record.selection.shard)}.lock"
    with sole_writer(out, lock), ExitStack() as stack:
        yield RunWriter(out, record, system, stack)


def _keep_whole_lines(file: Path, retried: set[str], only: set[str] | None = None) -> set[str]:
    """Drop a line that was cut short, and those to be asked again; return the ids that stay."""
    if not file.exists():
        return set()
    data = file.read_bytes()
    kept: dict[str, bytes] = {}
    for number, line in enumerate(data.split(b"\n")[:-1], 1):
        try:
            query_id = json.loads(line)["query_id"]
            corpus = query_id.split(":")[-2]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{file}:{number}: the runner did not write this line. "
                "Delete it, or use another --out."
            ) from None
        if corpus not in retried and (only is None or query_id in only):
            kept[query_id] = line + b"\n"
    if (whole := b"".join(kept.values())) != data:
        write_whole(file, whole)
    return set(kept)
