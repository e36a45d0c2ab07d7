"""This module grades answers and stores the verdicts, so that building the site runs no code."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, FiniteFloat

from groundtruth.errors import InputError
from groundtruth.host.console import progress
from groundtruth.host.text import read_text
from groundtruth.host.writing import write_whole
from groundtruth.loading import Dataset
from submissions.formats.written import read_written
from submissions.with_model.generation.arms import Arm, ModelAnswer

ENDING = ".verdicts.json"


class AnswerToGrade(NamedTuple):
    """This is an answer, with its query's text and gold."""

    answer: ModelAnswer
    text: str
    target: str | None
    """The target is a symbol id, or None where nothing is right."""
    why: str | None


class AnswerVerdict(BaseModel):
    name: str
    measures: dict[str, FiniteFloat | None]


AnswerVerdicts = dict[str, AnswerVerdict]
"""This maps a query's id to its verdict."""


class _File(BaseModel):
    format: Literal[1] = 1
    answers_digest: str
    gold_digest: str
    verdicts: AnswerVerdicts


def graded(dataset: Dataset, arms: Sequence[Arm], allow_unconfined: bool) -> list[AnswerVerdicts]:
    """Grade every answer afresh, by the module of this package that bears the task's name."""
    grade = import_module(f"{__package__}.{dataset.task.name}").grade
    gold = {row["query_id"]: (row["symbol_id"], row["why"]) for row in dataset.gold.to_pylist()}
    found: list[AnswerVerdicts] = [{} for _ in arms]
    by_corpus: dict[str, list[tuple[AnswerVerdicts, AnswerToGrade]]] = defaultdict(list)
    for query in dataset.queries.to_pylist():
        target, why = gold.get(query["query_id"], (None, None))
        for arm, own in zip(arms, found, strict=True):
            if answer := arm.answers.get(query["query_id"]):
                by_corpus[query["corpus"]].append(
                    (own, AnswerToGrade(answer, query["text"], target, why))
                )
    for corpus in dataset.manifest.corpora:
        if pairs := by_corpus[corpus.name]:
            verdicts = grade(corpus, [case for _, case in pairs], allow_unconfined)
            with progress(f"Checking answers about {corpus.name}", len(pairs)) as advance:
                for (own, case), verdict in zip(pairs, verdicts, strict=True):
                    own[case.answer.query_id] = verdict
                    advance()
    return found


def keep(dataset: Dataset, arm: Arm, verdicts: AnswerVerdicts) -> None:
    gold = dataset.manifest.gold_digest
    file = _File(answers_digest=_digest(arm), gold_digest=gold, verdicts=verdicts)
    write_whole(file_of(arm), file.model_dump_json(indent=1) + "\n")


def kept(dataset: Dataset, arm: Arm) -> AnswerVerdicts:
    path = file_of(arm)
    remedy = "Run `evaluator answers` again to write it anew."
    file = read_written(_File, read_text(path), path, remedy) if path.exists() else None
    now = _digest(arm), dataset.manifest.gold_digest, arm.answers.keys()
    if file is None or (file.answers_digest, file.gold_digest, file.verdicts.keys()) != now:
        raise InputError(
            f"{arm.file}: has no verdicts for these answers and this gold. "
            f"Run: evaluator answers {arm.file.parent}"
        )
    return file.verdicts


def file_of(arm: Arm) -> Path:
    return arm.file.with_name(arm.name + ENDING)


def _digest(arm: Arm) -> str:
    lines = sorted(answer.model_dump_json(exclude_defaults=True) for answer in arm.answers.values())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
