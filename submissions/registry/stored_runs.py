"""A stored run is what one version of a system answered on one dataset, kept in its folder."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import groundtruth
from groundtruth.host.text import read_text
from groundtruth.loading import Dataset
from submissions.formats import runfiles
from submissions.formats.record import RunRecord
from submissions.formats.written import read_written
from submissions.registry.trust import trust_of


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    """The system's folder."""
    version: str
    dataset: str
    """DATASET@MAJOR, by the names of the files."""
    files: tuple[Path, ...]
    """The predictions, with every shard and repeat."""

    @property
    def system(self) -> str:
        return self.folder.resolve().name

    @property
    def trust(self) -> str:
        return trust_of(self.files)

    def records(self) -> dict[Path, RunRecord]:
        """The run.json of each predictions file that has one."""
        beside = {file: runfiles.record_of(file) for file in self.files}
        return {file: read_record(record) for file, record in beside.items() if record.is_file()}


def storable_datasets() -> dict[str, Dataset]:
    """Map each DATASET@MAJOR that has a board, or is the dev twin of one, to its newest version."""
    return {d.major_id: d for d in groundtruth.datasets() if not d.task.needs_model}


def stored_runs(folder: Path, newest_only: bool = False) -> list[StoredRun]:
    """The runs in a system's folder whose files are named for a dataset, oldest version first."""
    found = []
    for version in runfiles.stored_versions(folder)[-1 if newest_only else 0 :]:
        files = defaultdict(list)
        for file in sorted(version.glob("[!.]*")):
            if file.is_file() and runfiles.dataset_of(file) and not runfiles.is_record(file):
                files[runfiles.dataset_of(file)].append(file)
        found += [StoredRun(folder, version.name, name, tuple(own)) for name, own in files.items()]
    return found


def read_record(file: Path) -> RunRecord:
    remedy = "Store the run.json that `submissions run` wrote."
    return read_written(RunRecord, read_text(file), file, remedy)
