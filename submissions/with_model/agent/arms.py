"""An arm is the agent with one system, or with none. This module runs and resumes one."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.host.console import say
from groundtruth.host.writing import sole_writer, write_whole
from groundtruth.swebench.instances import Instance
from groundtruth.swebench.releases import Release, check_out, confinement, pristine
from submissions.formats.written import read_written_lines
from submissions.registry.folder import SystemFolder
from submissions.runner.loop import check_runnable
from submissions.transports.rate_limit import stopping_at_quota
from submissions.with_model.agent import files, scaffold
from submissions.with_model.agent.files import AgentArm, Cost, PatchPrediction, read_arm
from submissions.with_model.agent.memory import NOTE_PROMPT, Memory, briefing_of, has_memory
from submissions.with_model.agent.running_system import start_system
from submissions.with_model.agent.tools import Tools, has_tools
from submissions.with_model.models.client import Model

CONTROL = "control"

_TOKENS_A_STEP = 1000


class AgentTask(NamedTuple):
    """A task is an instance without its gold, so that nothing can show that to a model."""

    id: str
    release: Release
    issue: str


def run_arm(
    system: SystemFolder | None,
    instances: Sequence[Instance],
    model: Model,
    *,
    memory: bool,
    steps: int,
    out: Path | None = None,
    allow_unconfined: bool = False,
) -> Path | None:
    """Run an arm, which with no system is the control. Return its folder, unless it was dry."""
    tasks = [AgentTask(instance.id, instance.release, instance.issue) for instance in instances]
    arm = _arm(system, memory, model, steps, tasks)
    out = out or files.RUNS / arm.name
    if model.dry_run:
        done = _resume(out, arm)
        _estimate(model, [task for task in tasks if task.id not in done], steps)
        return None
    confined.require(allow_unconfined)
    if system:
        check_runnable(system)
    with sole_writer(out), stopping_at_quota(arm.name):
        runner = _Runner(arm, system, model, out, _resume(out, arm), allow_unconfined)
        write_whole(out / files.ARM, arm.model_dump_json(indent=1) + "\n")
        for _, of_one_repo in groupby(tasks, lambda task: task.release.repo):
            runner.run(list(of_one_repo))
    return out


@dataclass(frozen=True)
class _Runner:
    arm: AgentArm
    system: SystemFolder | None
    model: Model
    out: Path
    done: dict[str, PatchPrediction]
    allow_unconfined: bool

    def run(self, tasks: list[AgentTask]) -> None:
        """Run one repository's tasks. A resumed memory is first told the earlier notes again."""
        if all(task.id in self.done for task in tasks):
            return
        with ExitStack() as stack:
            memory = None
            for task in tasks:
                pristine(task.release, self.allow_unconfined)
                if self.system and self.arm.kind == "memory":
                    if not memory:
                        started = start_system(self.system, task.release, self.out)
                        memory = Memory(stack.enter_context(started), task.release)
                    memory.move_to(task.release)
                if not (earlier := self.done.get(task.id)):
                    self._save(self._attempt(task, memory))
                elif memory:
                    memory.remember(earlier.note, earlier.model_patch)
                    memory.take_costs()

    def _attempt(self, task: AgentTask, memory: Memory | None) -> PatchPrediction:
        with ExitStack() as stack:
            running = None
            if self.system and self.arm.kind == "tools":
                running = stack.enter_context(start_system(self.system, task.release, self.out))
                folder = running.folder
            else:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                check_out(task.release, folder)
            where = confinement(folder, scaffold.COMMAND_LIMITS, self.allow_unconfined)
            tools = Tools(running, where.folder) if running else None
            notes = memory.recall(task.issue) if memory else []
            attempt = scaffold.Attempt(self.model, where, tools, self.arm.steps)
            status, patch = attempt.solve(
                task.issue, tools.briefing if tools else briefing_of(notes)
            )
        note, errors = "", tools.errors if tools else 0
        if memory:
            note = attempt.ask_afterwards(NOTE_PROMPT)
            memory.remember(note, patch)
            seconds, errors = memory.take_costs()
            attempt.seconds += seconds
        attempt.agent.save(self.out / "trajectories" / f"{task.id}.traj.json")
        cost = Cost(
            input_tokens=attempt.spent.input_tokens,
            output_tokens=attempt.spent.output_tokens,
            seconds=round(attempt.seconds, 3),
            index_seconds=round(running.index_seconds, 3) if running else 0,
            steps=attempt.agent.n_calls,
            tool_calls=tools.calls if tools else 0,
            notes_recalled=len(notes),
            system_errors=errors,
        )
        return PatchPrediction(
            instance_id=task.id,
            model_name_or_path=f"{self.arm.name}.{self.arm.model}",
            model_patch=patch,
            exit_status=status,
            cost=cost,
            note=note,
        )

    def _save(self, prediction: PatchPrediction) -> None:
        self.done[prediction.instance_id] = prediction
        lines = (json.dumps(line.model_dump()) + "\n" for line in self.done.values())
        write_whole(self.out / files.PREDICTIONS, "".join(lines))
        say(
            f"{len(self.done)}/{len(self.arm.instances)} {prediction.instance_id}: "
            f"{prediction.exit_status} at step {prediction.cost.steps}"
        )


def _arm(
    system: SystemFolder | None, memory: bool, model: Model, steps: int, tasks: list[AgentTask]
) -> AgentArm:
    if memory and not (system and has_memory(system.config)):
        raise InputError(
            f"{system.name if system else CONTROL}: has no remember and recall, which --memory "
            "needs. Name a system that has both, such as notes-file."
        )
    if system and not memory and not has_tools(system.config):
        remedy = (
            "Give --memory." if has_memory(system.config) else "Name one that finds or searches."
        )
        raise InputError(f"{system.name}: has no tools to offer an agent. {remedy}")
    return AgentArm(
        name=system.name + "-memory" * memory if system else CONTROL,
        kind="memory" if memory else "tools" if system else "control",
        system=system.name if system else None,
        version=system.config.version if system else None,
        setup_digest=system.setup_digest() if system else None,
        model=model.name,
        temperature=model.temperature,
        scaffold=scaffold.NAME,
        steps=steps,
        confined=confined.available(),
        instances=[task.id for task in tasks],
    )


def _resume(out: Path, arm: AgentArm) -> dict[str, PatchPrediction]:
    """Return what is already done. A run may gain instances at its end, but no other change."""
    file, remedy = out / files.PREDICTIONS, "Give another --out, or delete that folder."
    if not file.exists():
        return {}
    if not (earlier := read_arm(out)):
        raise InputError(f"{out}: holds predictions, but no {files.ARM} to say how. {remedy}")
    start = arm.model_copy(update={"instances": arm.instances[: len(earlier.instances)]})
    if changed := [key for key, value in start if value != getattr(earlier, key)]:
        raise InputError(f"{out}: holds a run that differs in {', '.join(changed)}. {remedy}")
    predictions = read_written_lines(PatchPrediction, file, "Delete that line.").values()
    return {prediction.instance_id: prediction for prediction in predictions}


def _estimate(model: Model, tasks: list[AgentTask], steps: int) -> None:
    for task in tasks:
        scaffold.estimate_first_call(model, task.issue)
    growth = len(tasks) * _TOKENS_A_STEP * steps * (steps - 1) // 2
    say(
        f"If each of {len(tasks)} tasks took all {steps} steps, and a step added "
        f"{_TOKENS_A_STEP:,} tokens, that would be {len(tasks) * steps:,} calls and about "
        f"{model.usage.input_tokens * steps + growth:,} tokens in, without a system's schemas or "
        "notes. Only each task's first call is known:"
    )
