"""An instance is proven on a release if its tests fail before its fix, and pass after it."""

import json
from collections.abc import Sequence
from pathlib import Path

from packaging.version import Version

from groundtruth.errors import InputError, suggest
from groundtruth.host.console import say
from groundtruth.host.programs import run_program
from groundtruth.host.writing import write_whole
from groundtruth.swebench import instances
from groundtruth.swebench.instances import VALID, Instance, Row, proofs, upstream_rows
from groundtruth.swebench.releases import Release, pristine, releases
from groundtruth.swebench.trial import open_trial

_RELEASES_TRIED = 2
"""The second is for a fix that was backported to the first."""


def prove_instances(only: Sequence[str]) -> Path:
    """Prove instances, and store each outcome at once, so that the work can be resumed."""
    repos = dict.fromkeys(release.repo for release in releases())
    rows = {row["instance_id"]: row for repo in repos for row in upstream_rows(repo)}
    rows = {id: row for id, row in rows.items() if _earlier_releases(row)}
    for id in only:
        if id not in rows:
            raise InputError(f"{id}: is no instance with a pinned release. {suggest(id, rows)}")
    known = proofs()
    for id in only or [id for id in rows if id not in known]:
        tried = []
        for release in _earlier_releases(rows[id]):
            tried.append({"instance_id": id, "release": release.name})
            tried[-1] |= prove(Instance.of(rows[id], release))
            if tried[-1]["outcome"] == VALID:
                break
        known[id] = tried[-1] if tried[-1]["outcome"] == VALID else tried[0]
        say(f"{id} on {known[id]['release']}: {known[id]['outcome']}")
        write_whole(instances.PROOFS, "".join(json.dumps(known[id]) + "\n" for id in sorted(known)))
    return instances.PROOFS


def prove(instance: Instance) -> Row:
    """Return an instance's outcome and, if it is valid, its counts of tests and those left out."""
    folder = pristine(instance.release)
    for patch in (instance.patch, instance.test_patch):
        if run_program(["git", "apply", "--check"], seconds=60, cwd=folder, stdin=patch).returncode:
            return {"outcome": "a patch does not apply"}
    with open_trial(instance) as trial:
        before = trial.run("")
        if before.stopped_by:
            return {"outcome": f"the tests pass the limit on {before.stopped_by}"}
        if before.passed.intersection(instance.fail_to_pass):
            return {"outcome": "a FAIL_TO_PASS test passes before the fix"}
        after = trial.run(instance.patch)
    if not after.passed.issuperset(instance.fail_to_pass):
        return {"outcome": "a FAIL_TO_PASS test does not pass after the fix"}
    left_out = [n for n, test in enumerate(instance.pass_to_pass) if test not in before.passed]
    counted = instance.without(left_out).pass_to_pass
    if not after.passed.issuperset(counted):
        return {"outcome": "the fix breaks a PASS_TO_PASS test"}
    return {
        "outcome": VALID,
        "fail_to_pass": len(instance.fail_to_pass),
        "pass_to_pass": len(counted),
        "left_out": left_out,
    }


def _earlier_releases(row: Row) -> list[Release]:
    """Return the releases before the one that the instance's fix went into, newest first."""
    earlier = [
        release
        for release in releases()
        if release.repo == row["repo"] and Version(release.version) < Version(row["version"])
    ]
    return earlier[::-1][:_RELEASES_TRIED]
