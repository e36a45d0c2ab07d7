"""This module works out what each arm resolved and spent, and how it differs from the first."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np

from evaluator.matching.outcomes import Floats
from evaluator.statistics import discordant
from evaluator.statistics.intervals import Estimate, independent_difference, t_quantile, wilson
from evaluator.statistics.paired import mcnemar
from evaluator.statistics.significance import adjusted_p
from evaluator.with_model.patches.verdicts import (
    PatchVerdict,
    PatchVerdicts,
    Scorer,
    Status,
    read_verdicts,
)
from groundtruth.errors import InputError

_HELD_EQUAL = ("model", "temperature", "scaffold", "steps")


@dataclass(frozen=True)
class Transfer:
    """This is the change in the share resolved, early and late in each repository's order."""

    earlier: Estimate
    later: Estimate
    growth: Estimate
    """The growth is the later change minus the earlier."""


@dataclass(frozen=True)
class ArmDifference:
    """This is an arm minus the first arm, over the same instances."""

    resolved: Estimate
    gained: int
    lost: int
    p: float
    p_adjusted: float
    smallest_detectable: float | None
    tokens: Estimate
    seconds: Estimate
    transfer: Transfer | None


@dataclass(frozen=True)
class PatchScore:
    name: str
    instances: int
    status: dict[str, int]
    resolved: Estimate
    tokens: Estimate
    """This is the mean for a task, of input and output together."""
    seconds: Estimate
    index_seconds: float | None
    tool_calls: int | None
    system_errors: int | None
    change: ArmDifference | None = None


@dataclass(frozen=True)
class PatchReport:
    scorer: Scorer
    model: str | None
    arms: list[PatchScore]
    left_out: Sequence[str] = ()
    """On these instances the harness's environment failed for some arm, so no arm counts them."""


def report_of(paths: Sequence[Path]) -> PatchReport:
    """Compare written verdicts with the first. Nothing is run or downloaded."""
    runs = [read_verdicts(path) for path in paths]
    first, *others = runs
    for path, run in zip(paths[1:], others, strict=True):
        _check_comparable(paths[0], first, path, run)
    left_out = {id for run in runs for id, one in run.instances.items() if one.infra_failure}
    if len(left_out) == len(first.instances):
        raise InputError(
            f"{paths[0]}: no instance is left to count, since the harness's environment failed on "
            "each for some arm. Check Docker, and run the harness again with a new --run_id."
        )
    first, *others = runs = [_without(left_out, run) for run in runs]
    changes = [_change(first, run) for run in others]
    adjusted = adjusted_p(np.array([change.p for change in changes]), "holm")
    changes = [replace(c, p_adjusted=float(p)) for c, p in zip(changes, adjusted, strict=True)]
    repeated = {name for name, count in Counter(run.name for run in runs).items() if count > 1}
    arms = [
        _score(str(path) if run.name in repeated else run.name, run, change)
        for path, run, change in zip(paths, runs, [None, *changes], strict=True)
    ]
    return PatchReport(first.scorer, first.arm.model if first.arm else None, arms, sorted(left_out))


def _without(ids: set[str], run: PatchVerdicts) -> PatchVerdicts:
    kept = {id: verdict for id, verdict in run.instances.items() if id not in ids}
    return run.model_copy(update={"instances": kept})


def _check_comparable(
    first_path: Path, first: PatchVerdicts, path: Path, run: PatchVerdicts
) -> None:
    if run.scorer != first.scorer:
        raise InputError(
            f"{path}: has the {run.scorer} scorer's verdicts, and {first_path} the "
            f"{first.scorer} scorer's. Score both with one."
        )
    if strange := sorted(run.instances.keys() ^ first.instances.keys()):
        raise InputError(
            f"{path}: has other instances than {first_path} ({len(strange)} are in only one, such "
            f"as {strange[0]}). Give every arm the same --limit or --instance."
        )
    for key in _HELD_EQUAL if run.arm and first.arm else ():
        if (own := getattr(run.arm, key)) != (theirs := getattr(first.arm, key)):
            raise InputError(
                f"{path}: was run with {key} {own}, and {first_path} with {theirs}, so a "
                "difference would not be the system's. Run both alike."
            )


def _score(name: str, run: PatchVerdicts, change: ArmDifference | None) -> PatchScore:
    verdicts = list(run.instances.values())
    counts = Counter(verdict.status for verdict in verdicts)
    share = counts["resolved"] / len(verdicts)
    costs = [verdict.cost for verdict in verdicts if verdict.cost]
    return PatchScore(
        name=name,
        instances=len(verdicts),
        status={status: counts[status] for status in get_args(Status)},
        resolved=Estimate(share, *wilson(share, len(verdicts))),
        tokens=_mean(_tokens(verdicts), least=0),
        seconds=_mean(_seconds(verdicts), least=0),
        index_seconds=math.fsum(c.index_seconds for c in costs) / len(costs) if costs else None,
        tool_calls=sum(cost.tool_calls for cost in costs) if costs else None,
        system_errors=sum(cost.system_errors for cost in costs) if costs else None,
        change=change,
    )


def _change(first: PatchVerdicts, run: PatchVerdicts) -> ArmDifference:
    before, after = ([r.instances[id] for id in run.instances] for r in (first, run))
    a, b = (np.array([v.status == "resolved" for v in arm], float) for arm in (before, after))
    gained, lost = int(np.sum(b > a)), int(np.sum(b < a))
    p = mcnemar(a, b) or 1.0
    return ArmDifference(
        resolved=_difference(b - a),
        gained=gained,
        lost=lost,
        p=p,
        p_adjusted=p,
        smallest_detectable=discordant.smallest_detectable(len(a), gained + lost),
        tokens=_mean(_tokens(after) - _tokens(before)),
        seconds=_mean(_seconds(after) - _seconds(before)),
        transfer=_transfer(dict(zip(run.instances, b - a, strict=True)), run),
    )


def _transfer(gaps: dict[str, float], run: PatchVerdicts) -> Transfer | None:
    """Imported verdicts have no order. Of an odd number, the middle one counts as earlier."""
    by_repo: dict[str, list[float]] = defaultdict(list)
    for id in run.arm.instances if run.arm else []:
        if id in gaps:
            by_repo[id.rpartition("-")[0]].append(gaps[id])
    earlier = [gap for own in by_repo.values() for gap in own[: (len(own) + 1) // 2]]
    later = [gap for own in by_repo.values() for gap in own[(len(own) + 1) // 2 :]]
    if not later:
        return None
    first, second = _difference(np.array(earlier)), _difference(np.array(later))
    return Transfer(first, second, independent_difference(second, first))


def _difference(gaps: Floats) -> Estimate:
    return discordant.difference(int(np.sum(gaps > 0)), int(np.sum(gaps < 0)), len(gaps))


def _tokens(verdicts: list[PatchVerdict]) -> Floats:
    costs = (verdict.cost for verdict in verdicts)
    return np.array([cost and cost.input_tokens + cost.output_tokens for cost in costs], float)


def _seconds(verdicts: list[PatchVerdict]) -> Floats:
    return np.array([verdict.cost and verdict.cost.seconds for verdict in verdicts], float)


def _mean(values: Floats, least: float = -math.inf) -> Estimate:
    """Average the values that are known, with Student's interval."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None)
    mean = float(known.mean())
    half = t_quantile(len(known) - 1) * float(known.std(ddof=1)) / math.sqrt(len(known))
    return Estimate(mean, max(mean - half, least), mean + half)
