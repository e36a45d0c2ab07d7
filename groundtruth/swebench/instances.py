"""An instance is one SWE-bench task. proofs.jsonl says on which release it was shown to work."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError, suggest
from groundtruth.swebench.releases import Release, releases
from groundtruth.swebench.verified import verified_file

DATASET = "agent-swebench"
PROOFS = Path(__file__).with_name("proofs.jsonl")
VALID = "valid"

Row = dict[str, Any]


@dataclass(frozen=True)
class Instance:
    id: str
    release: Release
    issue: str
    """The issue's text. An agent sees only this and the release."""
    patch: str
    test_patch: str
    targets: tuple[str, ...]
    """The test modules that SWE-bench runs."""
    fail_to_pass: tuple[str, ...]
    pass_to_pass: tuple[str, ...]

    @classmethod
    def of(cls, row: Row, release: Release) -> "Instance":
        command = re.findall(r"Start Test Output'\n(.*)", row["eval_script"])[0]
        _, targets = re.split(r"--parallel 1 |--verbose ", command)
        return cls(
            id=row["instance_id"],
            release=release,
            issue=row["problem_statement"],
            patch=row["patch"],
            test_patch=row["test_patch"],
            targets=tuple(shlex.split(targets)),
            fail_to_pass=tuple(json.loads(row["FAIL_TO_PASS"])),
            pass_to_pass=tuple(json.loads(row["PASS_TO_PASS"])),
        )

    def without(self, left_out: Sequence[int]) -> "Instance":
        """Return the instance without the tests at these indexes of PASS_TO_PASS."""
        kept = (test for n, test in enumerate(self.pass_to_pass) if n not in left_out)
        return replace(self, pass_to_pass=tuple(kept))


def valid_instances(only: Sequence[str] = ()) -> list[Instance]:
    """Return the instances in the order that agents get them: by repository, release and date."""
    valid = {id: proof for id, proof in proofs().items() if proof["outcome"] == VALID}
    for id in only:
        if id not in valid:
            raise InputError(f"{id}: is not an instance of {DATASET}. {suggest(id, valid)}")
    found = [
        Instance.of(row, release).without(proof["left_out"])
        for release in releases()
        for row in upstream_rows(release.repo)
        if (proof := valid.get(row["instance_id"])) and proof["release"] == release.name
    ]
    return [instance for instance in found if not only or instance.id in only]


def proofs() -> dict[str, Row]:
    """Return the outcome of each instance that was tried, by its id."""
    lines = PROOFS.read_text(encoding="utf-8").splitlines()
    return {proof["instance_id"]: proof for proof in map(json.loads, lines)}


@cache
def upstream_rows(repo: str) -> list[Row]:
    import pyarrow.parquet as pq

    rows = pq.ParquetFile(verified_file()).read().to_pylist()
    return sorted((row for row in rows if row["repo"] == repo), key=lambda row: row["created_at"])
