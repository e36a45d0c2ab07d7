"""A run may carry over the answers that its system has stored for a dataset's previous version.

A new major version often keeps the old corpora and their queries, and adds more. Only the added
corpora then have to be indexed and asked about.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.console import say
from groundtruth.loading import STORED_FIELDS, Dataset
from submissions.formats.runfiles import repeat_of
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import storable_datasets, stored_runs
from submissions.runner.plan import Query
from submissions.runner.writer import RunWriter

_MUST_AGREE = ("setup_digest", "installed", "machine", "isolation", "limits")
"""A run.json states each of these once, so they must hold for the carried answers too."""


def carry_over(
    system: SystemFolder, dataset: Dataset, writer: RunWriter, chosen: Sequence[Query]
) -> int:
    """Copy the stored answers about each corpus that is asked as before; return their number."""
    name, _, major = dataset.major_id.partition("@")
    previous = f"{name}@{int(major) - 1}"
    earlier = storable_datasets().get(previous)
    runs = {(run.version, run.dataset): run for run in stored_runs(system.path)}
    if not (earlier and (run := runs.get((system.config.version, previous)))):
        say(f"{dataset.major_id}: no run of a previous version is stored, so all of it is asked.")
        return 0
    waiting: dict[str, list[str]] = defaultdict(list)
    for query in chosen:
        if query["query_id"] not in writer.done[1]:
            waiting[query["corpus"]].append(query["query_id"])
    now, before = _asked(dataset), _asked(earlier)
    alike = [corpus for corpus in waiting if now[corpus] == before.get(corpus)]
    carried = 0
    for file, record in run.records().items():
        if repeat_of(file) > 1 or not file.name.endswith(".jsonl.gz"):
            continue
        if other := [k for k in _MUST_AGREE if getattr(record, k) != getattr(writer.record, k)]:
            say(f"{file}: is not carried over, since its run.json differs in {', '.join(other)}.")
            continue
        answers = _answers(file)
        for corpus in alike:
            index, ids = record.corpora.get(corpus), waiting[corpus]
            if index and index.outcome == "ok" and answers.keys() >= set(map(_place, ids)):
                origin = {"carried_from": index.carried_from or previous}
                writer.record.corpora[corpus] = index.model_copy(update=origin)
                writer.save_record()
                for query_id in ids:
                    renamed = {"query_id": query_id}
                    writer.add(1, answers[_place(query_id)] | renamed, renamed | origin)
                writer.done[1].update(ids)
                carried += len(ids)
    return carried


def _place(query_id: str) -> str:
    """Return the corpus and number of a query, as in `httpx:0042`."""
    return query_id.partition(":")[2]


def _asked(dataset: Dataset) -> dict[str, tuple[object, ...]]:
    """Return all that a system sees of each corpus: its code, its requests and any edits."""
    queries = dataset.queries.to_pylist()
    corpus_of = {query["query_id"]: query["corpus"] for query in queries}
    requests, steps = defaultdict(dict), defaultdict(list)
    for query in queries:
        request = [query.get(key) for key in STORED_FIELDS]
        requests[query["corpus"]][_place(query["query_id"])] = request
    for step in dataset.steps.to_pylist() if dataset.steps else []:
        steps[corpus_of.get(step["query_id"])].append(step | {"query_id": _place(step["query_id"])})
    return {c.name: (c.digest, requests[c.name], steps[c.name]) for c in dataset.manifest.corpora}


def _answers(file: Path) -> dict[str, dict[str, Any]]:
    try:
        with gzip.open(file) as lines:
            return {_place(line["query_id"]): line for line in map(json.loads, lines)}
    except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{file}: is not as `submissions store` wrote it. Restore it, or drop --carry-over."
        ) from None
