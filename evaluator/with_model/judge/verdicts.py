"""A verdict file has a header and then a line a query. It quotes no corpus, reply or model."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from groundtruth.host.reading.json_records import json_lines
from groundtruth.host.reading.problems import Problems
from groundtruth.host.reading.source import open_source
from groundtruth.host.sources import sha256_of
from groundtruth.host.writing import write_whole
from submissions.with_model.models.temperature import Temperature

USUAL_MAX_TOKENS = 2048
CRITERIA = ("relevance", "completeness", "specificity", "faithfulness")
RIGHT, WRONG = "right", "wrong"
"""These name the two made-up systems of a calibration line."""

_REMEDY = "Run `evaluator judge` again to write the file anew."
_Scores = Annotated[list[Annotated[int, Field(ge=0, le=3)]], Field(min_length=4, max_length=4)]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class JudgedRun(_Record):
    name: str
    prose: bool
    predictions_digest: str


class Header(_Record):
    format: Literal[1]
    labels: Literal["model-labelled"]
    model: str
    temperature: Temperature = 0.0
    max_tokens: int = USUAL_MAX_TOKENS
    dataset: str
    gold_digest: str
    prompts_digest: str
    pooled: bool
    systems: list[JudgedRun] = Field(min_length=1)
    lines: int
    """This many lines follow, so that a file that was cut short is noticed."""
    fit: bool
    """This is for whoever opens the file. Scoring works it out again from the calibration."""


class JudgedHit(_Record):
    place: str
    relevant: bool | None
    gold: bool | None


class JudgedReply(_Record):
    status: Literal["ok", "missing", "unsupported", "error", "timeout"]
    hits: list[JudgedHit]
    supported: list[bool] | None
    """There is a flag for each claim of the reference, and none if the reply showed nothing."""


class Rating(_Record):
    shown: list[str]
    """These are one or two systems, in the order that the judge saw their replies."""
    scores: list[_Scores] | None
    """Each of those systems has a score for each criterion."""


class JudgedQuery(_Record):
    """This is all that the judge said of one query. None stands for an unreadable verdict."""

    query_id: str
    corpus: str
    cluster: int = Field(ge=0, lt=2**31)
    calibration: bool
    replies: dict[str, JudgedReply]
    ratings: list[Rating]

    @model_validator(mode="after")
    def _has_every_order(self) -> Self:
        shown = [name for name, reply in self.replies.items() if reply.supported != []]
        owed = sorted(permutations(shown, 2)) or [(name,) for name in shown]
        if sorted(tuple(rating.shown) for rating in self.ratings) != owed or any(
            r.scores is not None and len(r.scores) != len(r.shown) for r in self.ratings
        ):
            raise ValueError("its ratings do not cover each pair of replies in both orders")
        return self


@dataclass(frozen=True)
class VerdictFile:
    header: Header
    lines: list[JudgedQuery]


def predictions_digest(files: Iterable[Path]) -> str:
    digests = sorted(map(sha256_of, files))
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def write_verdicts(path: Path, file: VerdictFile) -> None:
    lines = [file.header, *file.lines]
    write_whole(path, "".join(json.dumps(line.model_dump()) + "\n" for line in lines))


def read_verdicts(path: Path) -> VerdictFile:
    problems = Problems()
    with TemporaryDirectory() as scratch:
        source = open_source(path, Path(scratch, "spool"), problems)
        records = list(json_lines(source))
    problems.raise_any()
    if not (records and isinstance(records[0][1], dict) and "labels" in records[0][1]):
        raise source.refuse(
            None, "it is not a verdict file. To judge predictions, give --model and --dataset."
        )
    try:
        header = Header.model_validate(records[0][1])
    except ValidationError as error:
        raise source.refuse(records[0][0], _cause(error)) from error
    systems = sorted(run.name for run in header.systems)
    lines: dict[tuple[str, bool], JudgedQuery] = {}
    for number, record in records[1:]:
        try:
            line = JudgedQuery.model_validate(record)
        except ValidationError as error:
            source.report(number, _cause(error))
            continue
        if sorted(line.replies) != ([RIGHT, WRONG] if line.calibration else systems):
            source.report(number, f"its systems are not those of the header. {_REMEDY}")
        elif lines.setdefault((line.query_id, line.calibration), line) is not line:
            source.report(number, f"{line.query_id} is repeated. {_REMEDY}")
    problems.raise_any()
    if len(lines) != header.lines:
        raise source.refuse(None, f"it has {len(lines)} of its {header.lines} lines. {_REMEDY}")
    return VerdictFile(header, list(lines.values()))


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    return f"{key + ': ' if key else ''}{first['msg'].removeprefix('Value error, ')}. {_REMEDY}"
