"""A system's context for a query is what its search replied, as an agent would read it."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from groundtruth.host.tokens import count_tokens
from groundtruth.loading import Dataset
from submissions.formats.predictions import Status
from submissions.formats.record import Selection
from submissions.formats.runfiles import run_stem, trace_of
from submissions.registry.folder import SystemFolder
from submissions.runner.loop import run_system


class Context(NamedTuple):
    text: str = ""
    status: Status | None = None


@dataclass(frozen=True)
class _Reworded(Dataset):
    searches: Mapping[str, str]

    @cached_property
    def queries(self) -> pa.Table:
        table = super().queries
        rows = table.select(["query_id", "text"]).to_pylist()
        texts = pa.array([self.searches.get(row["query_id"], row["text"]) for row in rows])
        return table.set_column(table.column_names.index("text"), "text", texts)


def contexts_of(
    system: SystemFolder,
    dataset: Dataset,
    selection: Selection,
    searches: Mapping[str, str],
    tokens: int,
    out: Path,
) -> dict[str, Context]:
    """Return each query's context, resuming the run in `out`. `searches` replace their words."""
    if searches:
        # Other words are other queries, whose run must not resume that of the first.
        asked = json.dumps([dataset.manifest.queries_digest, searches], sort_keys=True)
        digest = hashlib.sha256(asked.encode()).hexdigest()
        dataset = _Reworded(
            dataset.folder, replace(dataset.manifest, queries_digest=digest), searches
        )
    run_system(system, [dataset], selection, out)
    predictions = out / f"{run_stem(dataset.major_id)}.jsonl"
    statuses = {line["query_id"]: line.get("status", "ok") for line in _lines(predictions)}
    contexts = {}
    for trace in _lines(trace_of(predictions)):
        status = statuses[trace["query_id"]]
        replies = [call["reply"] for call in trace["calls"]] if status == "ok" else []
        contexts[trace["query_id"]] = Context(cut("\n\n".join(replies).strip(), tokens), status)
    return contexts


def cut(text: str, tokens: int) -> str:
    """Cut a text to a number of tokens, so that each system has the same room."""
    # Half of a surrogate pair, which a tool's JSON can spell, could not be sent on.
    text = text.encode(errors="replace").decode()
    if count_tokens(text) <= tokens:
        return text
    lengths = range(len(text))
    return text[: bisect_right(lengths, tokens, key=lambda n: count_tokens(text[:n])) - 1]


def _lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]
