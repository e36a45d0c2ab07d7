"""An arm is one model's answers to one dataset, with one system's context or with none.

ARM.jsonl has an answer a line, and ARM.run.json says how they were made.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from groundtruth.errors import InputError
from groundtruth.host.text import read_text
from groundtruth.host.writing import write_whole
from submissions.formats.predictions import Status
from submissions.formats.runfiles import RECORD_ENDING
from submissions.formats.written import read_written, read_written_lines
from submissions.with_model.models.temperature import Temperature

CONTROL = "no-context"
STORED = Path(__file__).parents[2] / "outcomes"
"""Where the runs on the boards are kept, as DATASET/NAME/."""


class Settings(BaseModel):
    """Two arms can be compared only if all these settings are the same."""

    model_config = ConfigDict(extra="forbid")

    dataset: str = Field(description="DATASET@MAJOR.")
    queries_digest: str
    model: str
    prompts_digest: str
    max_tokens: int
    context_tokens: int
    own_queries: bool
    temperature: Temperature = 0.0

    def differences(self, other: "Settings") -> str:
        return ", ".join(key for key, value in self if value != getattr(other, key))


class ArmRecord(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    settings: Settings
    version: str | None = Field(default=None, description="Of the tool.")
    setup_digest: str | None = None
    plumbrank: str
    date: str


class ModelAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query_id: str
    text: str | None = Field(description="Null if the provider refused the request.")
    truncated: bool = False
    input_tokens: int = Field(default=0, ge=0)
    output_tokens: int = Field(default=0, ge=0)
    search: str | None = Field(default=None, description="The model's own query.")
    search_status: Status | None = None
    context_tokens: int = Field(default=0, ge=0)
    context_names: list[str] = Field(
        default=[], description="For codegen: the names in the context."
    )


@dataclass(frozen=True)
class Arm:
    file: Path
    record: ArmRecord
    answers: dict[str, ModelAnswer]

    @property
    def name(self) -> str:
        return self.file.stem


def arms_in(folder: Path) -> list[Arm]:
    """Read the arms in a folder, the control first."""
    names = [file.name.removesuffix(RECORD_ENDING) for file in folder.glob(f"[!.]*{RECORD_ENDING}")]
    for file in folder.glob("[!.]*.jsonl"):
        if file.stem not in names:
            raise InputError(f"{file}: has no {file.stem}{RECORD_ENDING} beside it. Put that back.")
    return [_read(folder, name) for name in sorted(names, key=lambda n: (n != CONTROL, n))]


def write_arm(folder: Path, name: str, record: ArmRecord, answers: Iterable[ModelAnswer]) -> None:
    ordered = sorted(answers, key=lambda answer: answer.query_id)
    lines = (answer.model_dump_json(exclude_defaults=True) + "\n" for answer in ordered)
    write_whole(folder / f"{name}.jsonl", "".join(lines))
    write_whole(folder / f"{name}{RECORD_ENDING}", record.model_dump_json(indent=1) + "\n")


def _read(folder: Path, name: str) -> Arm:
    file, record_file = folder / f"{name}.jsonl", folder / f"{name}{RECORD_ENDING}"
    remedy = "Run `submissions generate` into a new folder."
    record = read_written(ArmRecord, read_text(record_file), record_file, remedy)
    answers: dict[str, ModelAnswer] = {}
    for number, answer in read_written_lines(ModelAnswer, file, remedy).items():
        if answers.setdefault(answer.query_id, answer) is not answer:
            raise InputError(f"{file}:{number}: answers {answer.query_id} again. Keep one.")
    return Arm(file, record, answers)
