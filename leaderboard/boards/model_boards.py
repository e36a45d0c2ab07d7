"""These boards need a model. Each stored run has a table of its own, since models differ."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from evaluator.statistics.intervals import Estimate
from evaluator.with_model.answers.scoring import open_run, scores_of
from evaluator.with_model.answers.verdicts import kept
from evaluator.with_model.patches.report import report_of
from evaluator.with_model.patches.verdicts import verdict_files
from groundtruth.errors import InputError
from groundtruth.tasks import TASKS, Task
from submissions.registry.trust import trust_of
from submissions.with_model.generation import arms as generated

_SCORER_NOTES = {
    "local": "Scored on release archives, so this is not a SWE-bench Verified score.",
    "harness": "Scored by the official harness.",
}


@dataclass(frozen=True)
class ArmRow:
    """An arm is the model with one system, or with none, which is the control."""

    name: str
    score: Estimate
    change: Estimate | None
    """The difference from the control. It is None for the control itself."""
    p: float | None
    shares: dict[str, float | None]
    amounts: dict[str, float | None]
    trust: str


@dataclass(frozen=True)
class Experiment:
    """An experiment is all the arms of one model under one set of settings."""

    folder: str
    model: str
    queries: int
    note: str
    rows: list[ArmRow]
    """The control, and then the others by their score."""


@dataclass(frozen=True)
class ModelBoard:
    name: str
    task: Task
    manual: str
    commands: list[str]
    read: Callable[[Path], Experiment]
    experiments: list[Experiment] = field(default_factory=list)


def model_boards() -> list[ModelBoard]:
    """The boards, filled from their stored verdicts. Nothing is run or downloaded."""
    boards = [
        _answers_board("grounding"),
        _answers_board("codegen"),
        ModelBoard(
            "agent-swebench",
            TASKS["agent"],
            "agent",
            [
                "submissions agent control --model MODEL",
                "submissions agent SYSTEM --model MODEL",
                "evaluator patches score runs/agent-swebench/control",
                "evaluator patches score runs/agent-swebench/SYSTEM",
                "evaluator patches report runs/agent-swebench/control runs/agent-swebench/SYSTEM",
            ],
            _read_patches,
        ),
    ]
    return [
        replace(board, experiments=[*map(board.read, _folders(generated.STORED / board.name))])
        for board in boards
    ]


def _answers_board(task: str) -> ModelBoard:
    name = f"{task}-python"
    commands = [
        f"submissions generate {name} --system SYSTEM --model MODEL --out runs/{task}",
        f"evaluator answers runs/{task}",
    ]
    return ModelBoard(name, TASKS[task], "grounding", commands, _read_answers)


def _read_answers(folder: Path) -> Experiment:
    dataset, arms = open_run(folder)
    scores = scores_of(dataset, arms, [kept(dataset, arm) for arm in arms])
    if dataset.manifest.name != folder.parent.name or scores[0].partial:
        raise InputError(
            f"{folder}: is not a whole run of {folder.parent.name}, so it cannot stand on that "
            "board. Finish it, or move it away."
        )
    rows = []
    for arm, score in zip(arms, scores, strict=True):
        headline, *others = score.measures
        change = score.changes.get(headline)
        unread = sum(score.verdicts.get(name, 0) for name in ("unreadable", "refused"))
        rows.append(
            ArmRow(
                " ".join(filter(None, [arm.name, arm.record.version])),
                score.measures[headline],
                change and change.difference,
                change and change.p_adjusted,
                {name: score.measures[name].value for name in others},
                {
                    "unreadable or refused": unread,
                    "failed searches": score.failed_searches,
                    "context tokens": score.context_tokens,
                },
                trust_of([arm.file]),
            )
        )
    settings = arms[0].record.settings
    words = "the model's own queries" if settings.own_queries else "the text of each query"
    note = f"Systems searched for {words}, with room for {settings.context_tokens:,} tokens."
    if dataset.is_superseded:
        note += f" The tasks are those of {dataset.major_id}, which is superseded."
    return Experiment(folder.name, settings.model, scores[0].queries, note, _control_first(rows))


def _read_patches(folder: Path) -> Experiment:
    arms = sorted(_folders(folder), key=lambda arm: arm.name != "control")
    if not arms or arms[0].name != "control":
        raise InputError(f"{folder}: has no folder named control. Put each arm's folder here.")
    report = report_of(arms)
    rows = [
        ArmRow(
            score.name,
            score.resolved,
            score.change and score.change.resolved,
            score.change and score.change.p_adjusted,
            {},
            {"tokens a task": score.tokens.value, "seconds a task": score.seconds.value},
            trust_of(verdict_files(arm)),
        )
        for arm, score in zip(arms, report.arms, strict=True)
    ]
    model, instances = report.model or "A model that is not stated", report.arms[0].instances
    note = _SCORER_NOTES[report.scorer]
    if report.left_out:
        note += f" No arm counts {len(report.left_out)} more, on which the harness itself failed."
    return Experiment(folder.name, model, instances, note, _control_first(rows))


def _control_first(rows: list[ArmRow]) -> list[ArmRow]:
    control, *others = rows
    return [control, *sorted(others, key=lambda row: -(row.score.value or 0))]


def _folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.glob("[!.]*") if path.is_dir())
