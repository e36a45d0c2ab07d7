"""The files of one arm's run: arm.json, and predictions in SWE-bench's format."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt, ValidationError

from groundtruth.errors import InputError

ARM = "arm.json"
PREDICTIONS = "predictions.jsonl"
RUNS = Path("runs", "agent-swebench")

Shape = TypeVar("Shape", bound=BaseModel)


class Arm(BaseModel):
    """How a run was made. Arms are comparable if model, scaffold, steps and instances agree."""

    format: Literal[1] = 1
    name: str
    kind: Literal["control", "tools", "memory"]
    system: str | None = None
    version: str | None = None
    setup_digest: str | None = None
    model: str
    scaffold: str
    steps: int
    confined: bool
    instances: list[str]
    """Those that it was to attempt, in order."""


class Cost(BaseModel, allow_inf_nan=False):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    seconds: NonNegativeFloat
    """Of the model, its commands and the system's calls."""
    index_seconds: NonNegativeFloat = 0
    steps: NonNegativeInt = 0
    tool_calls: NonNegativeInt = 0
    notes_recalled: NonNegativeInt = 0
    system_errors: NonNegativeInt = 0


class Prediction(BaseModel):
    """The official harness reads the first three fields, and passes over the rest."""

    instance_id: str
    model_name_or_path: str
    model_patch: str
    exit_status: str
    cost: Cost
    note: str = ""
    """What it gave the memory to keep."""


def read_written(shape: type[Shape], data: bytes | str, place: object, remedy: str) -> Shape:
    """What one of our commands wrote, checked, since a person may have changed it."""
    try:
        return shape.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"{part}: " for part in first["loc"])
        raise InputError(
            f"{place}: not as plumbrank wrote it ({key}{first['msg']}). {remedy}"
        ) from None


def read_arm(folder: Path) -> Arm | None:
    file = folder / ARM
    if not file.exists():
        return None
    return read_written(Arm, file.read_bytes(), file, "Put it back, or run the arm again.")
