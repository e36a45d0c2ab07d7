"""An arm's run is kept as arm.json, and as predictions in SWE-bench's format."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt

from groundtruth.host.text import read_text
from submissions.formats.written import read_written
from submissions.with_model.models.temperature import Temperature

ARM = "arm.json"
PREDICTIONS = "predictions.jsonl"
RUNS = Path("runs", "agent-swebench")


class AgentArm(BaseModel):
    """This is arm.json. Arms are comparable if they differ only in their system."""

    format: Literal[1] = 1
    name: str
    kind: Literal["control", "tools", "memory"]
    system: str | None = None
    version: str | None = None
    setup_digest: str | None = None
    model: str
    temperature: Temperature = 0.0
    scaffold: str
    steps: int
    confined: bool
    instances: list[str]
    """The instances that the arm was to attempt, in order."""


class Cost(BaseModel, allow_inf_nan=False):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    seconds: NonNegativeFloat
    """The time taken by the model, its commands and the system's calls."""
    index_seconds: NonNegativeFloat = 0
    steps: NonNegativeInt = 0
    tool_calls: NonNegativeInt = 0
    notes_recalled: NonNegativeInt = 0
    system_errors: NonNegativeInt = 0


class PatchPrediction(BaseModel):
    """The official harness reads the first three fields, and passes over the rest."""

    instance_id: str
    model_name_or_path: str
    model_patch: str
    exit_status: str
    cost: Cost
    note: str = ""
    """The note that the agent gave the memory to keep."""


def read_arm(folder: Path) -> AgentArm | None:
    file = folder / ARM
    if not file.exists():
        return None
    return read_written(AgentArm, read_text(file), file, "Put it back, or run the arm again.")
