"""`submissions store` copies a finished run into its system's folder, for the boards."""

import gzip
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.writing import write_whole
from submissions.formats.runfiles import RECORD_ENDING, TRACE_ENDING, dataset_of, record_of
from submissions.registry.folder import SystemFolder
from submissions.registry.stored_runs import read_record, storable_datasets


def store_run(system: SystemFolder, run: Path) -> list[Path]:
    """Copy the runs of released datasets. Traces stay behind, since they quote the corpus."""
    contents: dict[str, bytes] = {}
    for dataset in storable_datasets().values():
        records = sorted(run.glob(f"{dataset.major_id}.*{RECORD_ENDING[1:]}"))
        for record in records:
            _check(record, system, dataset.manifest.queries_digest)
            contents[record.name] = record.read_bytes()
        for file in sorted(run.glob(f"{dataset.major_id}.*jsonl")):
            if record_of(file) in records and not file.name.endswith(TRACE_ENDING):
                contents[f"{file.name}.gz"] = gzip.compress(file.read_bytes(), mtime=0)
        firsts = [r.with_name(r.name.removesuffix(RECORD_ENDING) + ".jsonl") for r in records]
        answered = sum(first.read_bytes().count(b"\n") for first in firsts if first.exists())
        if records and answered < dataset.manifest.query_count:
            warn(f"{dataset.major_id}: only {answered} queries are answered; the rest score 0.")
    if not contents:
        raise InputError(
            f"{run}: holds no run of a released dataset. "
            f"Make one with: submissions run {system.name}"
        )

    folder = system.path / "runs" / system.config.version
    for name, data in contents.items():
        write_whole(folder / name, data)
    # Shards or repeats of an earlier run would otherwise be scored together with this one.
    for dataset in {dataset_of(Path(name)) for name in contents}:
        for earlier in folder.glob(f"{dataset}.*"):
            if earlier.name not in contents:
                earlier.unlink()
    return [folder / name for name in contents]


def _check(file: Path, system: SystemFolder, queries_digest: str) -> None:
    record = read_record(file)
    made_as = record.name, record.setup_digest, record.queries_digest
    if made_as != (system.name, system.setup_digest(), queries_digest):
        raise InputError(
            f"{file}: was made with another setup or dataset than {system.name} has now. "
            f"Run it again, without --set: submissions run {system.name} {record.dataset}"
        )
