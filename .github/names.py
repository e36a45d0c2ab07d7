"""Prints the names that a workflow loops over, as JSON, so that no workflow lists them itself."""

import json
import sys
from collections import Counter

from shards import matrix_of, work_of
from trusted_code import trusted

import groundtruth
from submissions.formats.runfiles import stored_versions
from submissions.registry.folder import SystemFolder, open_system
from submissions.registry.stored_runs import stored_runs


def runnable() -> list[SystemFolder]:
    """Those on the boards whose code is trusted, and that can be run again with no secret."""
    return [
        system
        for system in map(open_system, trusted())
        if system.config.server and not system.config.keys and stored_versions(system.path)
    ]


def corpus_of(system: SystemFolder) -> str | None:
    """Choose the corpus that is in most of a system's runs, and of those the smallest."""
    ranked = (d for d in groundtruth.datasets() if d.ranks_predictions and not d.manifest.imported)
    corpora = {dataset.major_id: dataset.manifest.corpora for dataset in ranked}
    runs, lines = Counter(), {}
    for run in stored_runs(system.path):
        if run.version == system.config.version:
            asked = {name for record in run.records().values() for name in record.corpora}
            names = set()
            for corpus in corpora.get(run.dataset, []):
                if not asked or corpus.name in asked:
                    # `evaluator verify` takes a corpus with those that are derived from it.
                    name, *_ = (corpus.derived or ())[1:] or [corpus.name]
                    names.add(name)
                    lines.setdefault(name, corpus.lines)
            runs.update(names)
    return min(runs, key=lambda name: (-runs[name], lines[name]), default=None)


def samples() -> list[dict[str, str]]:
    chosen = {system.name: corpus_of(system) for system in runnable()}
    return [{"system": name, "corpus": corpus} for name, corpus in chosen.items() if corpus]


def shards() -> list[dict[str, str]]:
    return matrix_of({system.name: work_of(system) for system in runnable()})


def unbuilt() -> list[str]:
    return sorted({d.major_id for d in groundtruth.datasets() if not d.is_here})


def datasets() -> list[str]:
    return sorted({dataset.major_id for dataset in groundtruth.datasets()})


if __name__ == "__main__":
    lists = {"samples": samples, "shards": shards, "unbuilt": unbuilt, "datasets": datasets}
    print(json.dumps(lists[sys.argv[1]]()))
