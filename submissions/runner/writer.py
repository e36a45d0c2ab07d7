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

_OF_TOOL = ("name", "queries_digest", "tool_digest", "installed", "machine", "isolation")
_OF_READING = ("setup_digest", "reader_digest")


class RunWriter:
    def __init__(
        self, out: Path, record: RunRecord, system: SystemFolder, stack: ExitStack, fresh: bool
    ) -> None:
        self.record = record
        self._out, self._system, self._stack = out, system, stack
        self._resume_or_set_aside(fresh)
        # An index may have failed for a passing reason, so a rerun tries that corpus again.
        failed = {name for name, run in record.corpora.items() if run.outcome != "ok"}
        retried = failed.intersection(record.selection.corpora or failed)
        self.done: dict[int, set[str]] = {}
        self._files: dict[int, tuple[BinaryIO, BinaryIO]] = {}
        for repeat in range(1, record.selection.repeat + 1):
            file = self.predictions(repeat)
            self.done[repeat] = _keep_whole_lines(file, retried)
            _keep_whole_lines(trace_of(file), retried, self.done[repeat])
        self.save_record()

    def add(self, repeat: int, prediction: dict[str, Any], trace: dict[str, Any]) -> None:
        if repeat not in self._files:
            paths = self.predictions(repeat), trace_of(self.predictions(repeat))
            first, second = (self._stack.enter_context(path.open("ab")) for path in paths)
            self._files[repeat] = first, second
        predictions, traces = self._files[repeat]
        # The prediction goes last: it is what marks the query as done.
        for file, line in ((traces, trace), (predictions, prediction)):
            file.write(self._system.without_keys(json.dumps(line)).encode() + b"\n")
            file.flush()

    def save_record(self) -> None:
        text = self._system.without_keys(json.dumps(self.record.model_dump(mode="json"), indent=1))
        write_whole(record_of(self.predictions(1)), text + "\n")

    def predictions(self, repeat: int) -> Path:
        stem = run_stem(self.record.dataset, self.record.selection.shard, repeat)
        return self._out / f"{stem}.jsonl"

    def earlier_traces(self, repeat: int) -> list[Path]:
        """Return the traces whose replies still hold, newest first."""
        name = trace_of(self.predictions(repeat)).name
        return [self._out / folder / name for folder in self.record.reread_from]

    def _resume_or_set_aside(self, fresh: bool) -> None:
        first, record = self.predictions(1), self.record
        try:
            earlier = None if fresh else read_record(record_of(first))
        except (FileNotFoundError, InputError):
            earlier = None
        if earlier and _agree(earlier, record, *_OF_TOOL, *_OF_READING):
            record.corpora, record.date = earlier.corpora, earlier.date
            record.reread_from = earlier.reread_from
            return
        stem = first.name.removesuffix("jsonl")
        endings = ("jsonl", "run.json", "trace.jsonl", "repeat-")
        own = tuple(stem + ending for ending in endings)
        if not (files := [file for file in self._out.iterdir() if file.name.startswith(own)]):
            return
        aside = next(p for n in count(1) if not (p := self._out / f".earlier-{n}").exists())
        aside.mkdir()
        for file in files:
            file.rename(aside / file.name)
        why = "The tool, its setup, the dataset or the machine has changed"
        if fresh:
            why = "Everything is asked again"
        elif earlier and earlier.tool_digest and _agree(earlier, record, *_OF_TOOL):
            why = "Only the calls or the reading of replies have changed"
            record.corpora = {n: run for n, run in earlier.corpora.items() if run.outcome == "ok"}
            record.date, record.reread_from = earlier.date, [aside.name, *earlier.reread_from]
        say(f"{why}: the earlier run is now in {aside}")


def _agree(earlier: RunRecord, record: RunRecord, *keys: str) -> bool:
    """A digest that an older plumbrank did not record is no sign of a change."""
    return all(getattr(earlier, key) in (getattr(record, key), None) for key in keys)


@contextmanager
def open_writer(
    out: Path, record: RunRecord, system: SystemFolder, fresh: bool = False
) -> Iterator[RunWriter]:
    lock = f".{run_stem(record.dataset, record.selection.shard)}.lock"
    with sole_writer(out, lock), ExitStack() as stack:
        yield RunWriter(out, record, system, stack, fresh)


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
