"""This module imports verdicts from a report of SWE-bench's harness, or from published runs."""

import json
import re
from pathlib import Path
from typing import Any

from evaluator.with_model.patches.predictions import read_patches
from evaluator.with_model.patches.verdicts import PatchVerdict, PatchVerdicts, Status
from groundtruth.errors import InputError, suggest
from groundtruth.host.console import warn
from groundtruth.host.records import Record, read_records
from submissions.with_model.agent.files import PREDICTIONS, RUNS, read_arm

# The harness lists an instance whose own report is damaged as both completed and an error.
_LISTS: dict[str, Status] = {
    "incomplete_ids": "missing",
    "empty_patch_ids": "empty",
    "error_ids": "error",
    "unresolved_ids": "unresolved",
    "resolved_ids": "resolved",
}


def import_run(file: Path, run: str | None = None, out: Path | None = None) -> Path:
    records = read_records(file, ("instance_id", "resolved_by"))
    broken: list[str] = []
    if any("resolved_by" in record.fields for record in records):
        name, statuses = run or "", _published(file, records, run)
    elif len(records) == 1 and "resolved_ids" in records[0].fields:
        name, statuses = run or file.stem, _reported(records[0])
        broken = _infra_failures(records[0], statuses)
    else:
        raise InputError(
            f"{file}: has neither resolved_ids nor resolved_by. Give the MODEL.RUN_ID.json that "
            "the harness writes when it ends. Predictions go to `evaluator patches score`."
        )
    verdicts = {id: PatchVerdict(status=status) for id, status in sorted(statuses.items())}
    for id in broken:
        verdicts[id].infra_failure = True
    out = out or RUNS / (re.sub(r"[^\w.-]+", "-", name).strip(".-") or "imported")
    if arm := read_arm(out):
        # The harness calls all the rest of SWE-bench incomplete, but this arm was not set them.
        patches = read_patches(out / PREDICTIONS)
        judged = {id for id, status in statuses.items() if status != "missing"}
        if strange := sorted(judged ^ set(patches)):
            raise InputError(
                f"{file}: is not a report of {out / PREDICTIONS}, as only one of them has "
                f"{strange[0]}. Run the harness on that whole file, or give another --out."
            )
        name = arm.name
        verdicts = {id: verdicts.get(id, PatchVerdict(status="missing")) for id in arm.instances}
        for id in verdicts.keys() & patches:
            verdicts[id].cost = patches[id].cost
    return PatchVerdicts(name=name, scorer="harness", arm=arm, instances=verdicts).write(out)


def _reported(report: Record) -> dict[str, Status]:
    statuses: dict[str, Status] = {}
    for key, status in _LISTS.items():
        for id in _ids(report, key):
            if statuses.setdefault(id, status) != status:
                raise report.refuse(
                    f"{id} is both {statuses[id]} and {status}. Give the report as it was written."
                )
    # Older reports do not list the instances that had no prediction.
    total = report.fields.get("total_instances", len(statuses))
    if not statuses or total != len(statuses):
        raise report.refuse(
            f"it names {len(statuses)} of its {json.dumps(total)} instances. Run a newer harness, "
            "which lists them all."
        )
    return statuses


def _infra_failures(report: Record, statuses: dict[str, Status]) -> list[str]:
    """The harness lists these among the unresolved or the errors too."""
    ids = _ids(report, "infra_failure_ids")
    if strange := [id for id in ids if statuses.get(id) not in ("unresolved", "error")]:
        raise report.refuse(
            f"{strange[0]} is in infra_failure_ids, but did not fail. Give the report as it was "
            "written."
        )
    if ids:
        warn(
            f"the harness blames its own environment for {len(ids)} of the failures, such as "
            f"{ids[0]}. A report leaves those instances out of every arm. To count them, run the "
            "harness again with a new --run_id."
        )
    return ids


def _ids(report: Record, key: str) -> list[str]:
    ids = report.fields.get(key, [])
    if not isinstance(ids, list) or not all(isinstance(id, str) for id in ids):
        raise report.refuse(f"{key} is not a list of ids. Give the report as it was written.")
    count = key.replace("_ids", "_instances")
    if report.fields.get(count, len(ids)) != len(ids):
        raise report.refuse(
            f"{count} is {json.dumps(report.fields[count])}, but {key} lists {len(ids)}. "
            "Give the report as it was written."
        )
    return ids


def _published(file: Path, records: list[Record], run: str | None) -> dict[str, Status]:
    """Each record is an instance, with the runs that resolved it. It says no more of the others."""
    resolvers: dict[str, set[str]] = {}
    for record in records:
        if (id := record.text("instance_id")) in resolvers:
            raise record.refuse(f"{id} is there twice. Keep one.")
        entries = record.fields.get("resolved_by")
        names = list(map(_name, entries)) if isinstance(entries, list) else [None]
        if None in names:
            raise record.refuse("its resolved_by is not a list of runs. Give each run a name.")
        resolvers[id] = set(filter(None, names))
    known = set().union(*resolvers.values())
    if run not in known:
        fault = f"has no run {run}" if run else "holds several runs, so --run must name one"
        raise InputError(f"{file}: {fault}. {suggest(run or '', known)}")
    return {id: "resolved" if run in names else "unresolved" for id, names in resolvers.items()}


def _name(entry: Any) -> str | None:
    name = dict(entry).get("name") if isinstance(entry, tuple) else entry
    return name if isinstance(name, str) else None
