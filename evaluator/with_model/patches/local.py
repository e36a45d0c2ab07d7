"""The local scorer runs each patch's tests on the instance's release, with no containers."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from evaluator.with_model.patches.predictions import Patch, read_patches
from evaluator.with_model.patches.verdicts import PatchVerdict, PatchVerdicts
from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.host.console import progress, warn
from groundtruth.host.writing import write_whole
from groundtruth.swebench.instances import DATASET, Instance, valid_instances
from groundtruth.swebench.releases import pins_digest
from groundtruth.swebench.trial import open_trial
from submissions.with_model.agent.files import PREDICTIONS, RUNS, read_arm

_CHECKS = {"gold": lambda instance: instance.patch, "empty": lambda _: ""}
_LOGS = "logs"


def score_locally(
    run: str, only: Sequence[str] = (), out: Path | None = None, allow_unconfined: bool = False
) -> Path:
    """Write the verdicts of a run's folder, a predictions file, `gold` or `empty`."""
    confined.require(allow_unconfined)
    path, arm = Path(run), None
    if run in _CHECKS:
        name, instances = run, valid_instances(only)
        patches = {instance.id: Patch(_CHECKS[run](instance)) for instance in instances}
    else:
        file = path / PREDICTIONS if path.is_dir() else path
        patches = read_patches(file)
        if file.name == PREDICTIONS and (arm := read_arm(file.parent)):
            name, out = arm.name, out or file.parent
        else:
            name = re.sub(r"(\.jsonl?|\.csv|\.parquet)?(\.gz)?$", "", path.resolve().name)
        instances = valid_instances(only or (arm.instances if arm else ()))
        if not only:
            _check_known(file, set(patches), {instance.id for instance in instances})
    out = out or RUNS / name
    verdicts = {}
    with progress(f"Testing the patches of {name}", len(instances)) as advance:
        for instance in instances:
            verdict = PatchVerdict(status="missing")
            if patch := patches.get(instance.id):
                verdict = _kept_or_judged(instance, patch.text, out / _LOGS, allow_unconfined)
                verdict.cost = patch.cost
            verdicts[instance.id] = verdict
            advance()
    return PatchVerdicts(name=name, scorer="local", arm=arm, instances=verdicts).write(out)


def judge(
    instance: Instance, patch: str, allow_unconfined: bool = False
) -> tuple[PatchVerdict, str]:
    """Give a verdict and the tests' log. An empty patch is tested too, to check the instance."""
    with open_trial(instance, allow_unconfined) as trial:
        outcome = trial.run(patch)
    unfixed = len(set(instance.fail_to_pass) - outcome.passed)
    broken = len(set(instance.pass_to_pass) - outcome.passed)
    if not outcome.applied:
        verdict = PatchVerdict(status="error", why="the patch does not apply")
    elif outcome.stopped_by:
        verdict = PatchVerdict(
            status="error", why=f"the tests pass the limit on {outcome.stopped_by}"
        )
    elif unfixed or broken:
        why = f"{unfixed} FAIL_TO_PASS and {broken} PASS_TO_PASS tests do not pass"
        verdict = PatchVerdict(status="unresolved" if patch.strip() else "empty", why=why)
    else:
        verdict = PatchVerdict(status="resolved")
    return verdict, outcome.log


def _kept_or_judged(
    instance: Instance, patch: str, logs: Path, allow_unconfined: bool
) -> PatchVerdict:
    """A log's first line holds its verdict, and a digest of all that decided it."""
    digest = hashlib.sha256(json.dumps([repr(instance), pins_digest(), patch]).encode()).hexdigest()
    file = logs / f"{instance.id}.log"
    with suppress(FileNotFoundError, ValueError), file.open("rb") as kept:
        theirs, _, said = kept.readline().partition(b" ")
        if theirs == digest.encode():
            return PatchVerdict.model_validate_json(said)
    verdict, log = judge(instance, patch, allow_unconfined)
    write_whole(file, f"{digest} {verdict.model_dump_json(exclude_none=True)}\n{log}")
    return verdict


def _check_known(file: Path, given: set[str], known: set[str]) -> None:
    if not given & known:
        raise InputError(
            f"{file}: has no patch for an instance of {DATASET}. Score it with the official "
            "harness, and give the report to `evaluator patches import`."
        )
    if others := sorted(given - known):
        warn(f"{file}: {len(others)} patches, such as {others[0]}, are for other instances.")
