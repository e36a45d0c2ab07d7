"""This module has a model judge runs, and writes the verdict file."""

import re
from collections.abc import Sequence
from pathlib import Path

from evaluator.matching.grading import grade
from evaluator.matching.loading import load_runs, on_dataset
from evaluator.reading.runs import Run, find_runs
from evaluator.scoring.selection import select
from evaluator.with_model.judge.calibration import FEWEST_QUERIES, MOST_QUERIES, agreement, faults
from evaluator.with_model.judge.cases import Case, Cases
from evaluator.with_model.judge.questions import PROMPTS_DIGEST, Judge, judge_case
from evaluator.with_model.judge.verdicts import (
    USUAL_MAX_TOKENS,
    Header,
    JudgedQuery,
    JudgedRun,
    VerdictFile,
    predictions_digest,
    write_verdicts,
)
from groundtruth.errors import InputError
from groundtruth.host.console import progress, say, warn
from groundtruth.loading import Dataset
from submissions.with_model.models.client import Model


def judge_runs(
    model: Model,
    addresses: Sequence[str],
    prose: Sequence[str],
    dataset_name: str,
    limit: int,
    out: Path | None,
    max_tokens: int | None = None,
) -> VerdictFile | None:
    """Calibrate the judge, then judge, and write the verdicts. A dry run gives None."""
    runs = find_runs([*addresses, *prose])
    if any(not file.is_file() for run in runs for file in run.files):
        raise InputError("The judge reads predictions from files only. Save them first.")
    dataset = _version_answered(dataset_name, runs)
    if dataset.task.scored_as != "ranked" or "search" not in _operations(dataset):
        raise InputError(
            f"{dataset.id}: asks for no ranked search in plain language, and the judge reads only "
            "those. Use `evaluator score`, or a dataset such as search-python."
        )
    as_prose = {run.label for run in runs[len(runs) - len(find_runs(prose)) :]}
    runs = [on_dataset(run, dataset.major_id) for run in runs]
    calibration, cases = _cases(runs, as_prose, dataset, limit)
    systems = [
        JudgedRun(
            name=run.label,
            prose=run.label in as_prose,
            predictions_digest=predictions_digest(run.files),
        )
        for run in runs
    ]
    out = out or _usual_path(dataset, model.name, runs)
    _check_replaceable(out)
    if not model.dry_run:
        out.parent.mkdir(parents=True, exist_ok=True)

    judge = Judge(model, max_tokens or USUAL_MAX_TOKENS)
    known = _judged(judge, "Calibrating the judge", calibration)
    if not model.dry_run and faults(agreement(known)):
        warn(f"{model.name} failed its calibration. Judging goes on, but its verdicts are unfit.")
    lines = _judged(judge, f"Judging {len(cases):,} queries of {dataset.id}", cases)
    if model.dry_run:
        return None
    header = Header(
        format=1,
        labels="model-labelled",
        model=model.name,
        temperature=model.temperature,
        max_tokens=judge.max_tokens,
        dataset=dataset.id,
        gold_digest=dataset.manifest.gold_digest,
        prompts_digest=PROMPTS_DIGEST,
        pooled=dataset.task.pooled,
        systems=systems,
        lines=len(known) + len(lines),
        fit=not faults(agreement(known), agreement(lines)),
    )
    file = VerdictFile(header, known + lines)
    write_verdicts(out, file)
    say(f"Wrote {out}. Give it to `evaluator judge`, with no --model, to score it again.")
    return file


def _version_answered(name: str, runs: list[Run]) -> Dataset:
    chosen = select((), name, runs)
    [[newest, *earlier]] = chosen.boards
    if not earlier:
        return newest
    with load_runs(runs, boards=chosen.major_ids) as all_loaded:
        answers = {s.dataset.major_id: [a.run for a in s.attempts.values()] for s in all_loaded}
    return chosen.settled(answers)[0]


def _operations(dataset: Dataset) -> set[str]:
    """A replay has the operations that its cases were logged with."""
    if dataset.task.name == "replay":
        return set(dataset.stored_queries["operation"].to_pylist())
    return {dataset.task.operation}


def _cases(
    runs: list[Run], prose: set[str], dataset: Dataset, limit: int
) -> tuple[list[Case], list[Case]]:
    with load_runs(runs, [dataset.folder]) as all_loaded:
        loaded = next((s for s in all_loaded if s.dataset.major_id == dataset.major_id), None)
        lacking = [run for run in runs if not loaded or (run.label, 1) not in loaded.attempts]
        if lacking or not loaded:
            remedy = f"Make one with: submissions run SYSTEM {dataset.manifest.name}"
            raise InputError(
                *(f"{r.address}: has no run of {dataset.id}. {remedy}" for r in lacking)
            )
        grade(loaded)
        cases = Cases(loaded)
        if not (of_runs := cases.of_runs(prose, limit)):
            raise InputError(f"The runs answer no search of {dataset.id} that has a right answer.")
        count = min(max(len(of_runs), FEWEST_QUERIES), MOST_QUERIES)
        return cases.of_calibration(count), of_runs


def _judged(judge: Judge, label: str, cases: list[Case]) -> list[JudgedQuery]:
    lines, judge.cut_short = [], 0
    with progress(label, len(cases)) as advance:
        for case in cases:
            lines.append(judge_case(judge, case))
            advance()
    if judge.cut_short:
        warn(
            f"{judge.cut_short:,} verdicts are unreadable because they were cut at --max-tokens "
            f"{judge.max_tokens}, which a model's reasoning counts against. Raise it."
        )
    return lines


def _usual_path(dataset: Dataset, model: str, runs: list[Run]) -> Path:
    parts = [dataset.major_id, model, "+".join(run.label for run in runs)]
    stem = ".".join(re.sub(r"[^\w@+.-]", "-", part, flags=re.ASCII)[:70] for part in parts)
    return Path("verdicts", f"{stem}.jsonl")


def _check_replaceable(out: Path) -> None:
    """Refuse an `--out` that is not a verdict file, before any token is spent."""
    if out.is_dir():
        raise InputError(f"--out {out}: is a folder. Name a file.")
    if out.exists():
        with out.open("rb") as file:
            if (start := file.read(100)) and b'"model-labelled"' not in start:
                raise InputError(
                    f"--out {out}: is not a verdict file, so it is left. Name another."
                )
