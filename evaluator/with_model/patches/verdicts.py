"""A verdict file holds all that a report needs of one arm, and none of the code that it wrote."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from groundtruth.errors import InputError
from groundtruth.host.text import read_text
from groundtruth.host.writing import write_whole
from submissions.formats.written import read_written
from submissions.with_model.agent.files import AgentArm, Cost

Scorer = Literal["local", "harness"]
Status = Literal["resolved", "unresolved", "empty", "error", "missing"]
"""`error` is a patch that does not apply, or tests that pass a limit or that could not be run."""

_ENDING = ".verdicts.json"


class PatchVerdict(BaseModel):
    status: Status
    why: str | None = None
    cost: Cost | None = None
    infra_failure: Literal[True] | None = None
    """The harness blames its own environment, such as Docker, so the patch was not judged."""


class PatchVerdicts(BaseModel):
    format: Literal[1] = 1
    name: str
    scorer: Scorer
    arm: AgentArm | None = None
    """There is no arm for patches or verdicts that were made elsewhere."""
    instances: Mapping[str, PatchVerdict] = Field(min_length=1)

    def write(self, folder: Path) -> Path:
        file = folder / f"{self.scorer}{_ENDING}"
        write_whole(file, self.model_dump_json(indent=1, exclude_none=True) + "\n")
        return file


def verdict_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*{_ENDING}"))


def read_verdicts(path: Path) -> PatchVerdicts:
    """Read a verdict file, or the one that a folder holds."""
    if path.is_dir():
        files = verdict_files(path)
        if not files:
            raise InputError(f"{path}: holds no verdicts. Run: evaluator patches score {path}")
        if len(files) > 1:
            raise InputError(f"{path}: holds two scorers' verdicts. Name one, such as {files[0]}")
        (path,) = files
    remedy = "Name a file that `evaluator patches score` or `evaluator patches import` wrote."
    return read_written(PatchVerdicts, read_text(path), path, remedy)
