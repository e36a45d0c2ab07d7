"""This module reads and checks the entries of errata.toml. site/errata.md explains their keys."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator
from pydantic.dataclasses import dataclass

from groundtruth.dataset.declarations import declarations
from groundtruth.dataset.tables import EVIDENCE_PROMPT
from groundtruth.dataset.validation import NO_OTHER_KEYS, CheckedFile
from groundtruth.errors import suggest

_TOP_GRADE = 100


@dataclass(frozen=True, config=NO_OTHER_KEYS)
class Erratum:
    query_id: str
    action: Literal["withdraw", "relabel"]
    evidence: str
    symbol_id: str | None = None
    label: Literal["right", "decoy", "neutral", "wrong"] | None = None
    alternative_to: str | None = None
    grade: int | None = None
    place: str = "dataset.json"
    """The place is the entry's FILE:LINE, for messages."""

    @field_validator("query_id")
    @classmethod
    def _is_a_whole_id(cls, query_id: str) -> str:
        if not re.fullmatch(r"[^@:]+@\d+:.+:\d+", query_id):
            example = "symbol-python@1:httpx:0042"
            raise ValueError(f"query_id is {query_id!r}. Copy the whole id, as in {example}.")
        return query_id

    @field_validator("evidence")
    @classmethod
    def _is_written(cls, evidence: str) -> str:
        evidence = " ".join(evidence.split())
        if evidence in ("", EVIDENCE_PROMPT):
            cause = "still the prompt" if evidence else "missing"
            raise ValueError(f"evidence is {cause}. Give the file and lines that show the fault.")
        return evidence

    @field_validator("grade", mode="before")
    @classmethod
    def _is_in_range(cls, grade: object) -> int:
        if type(grade) is not int or not 1 <= grade <= _TOP_GRADE:
            raise ValueError(f"grade is {grade!r}. Write a whole number from 1 to {_TOP_GRADE}.")
        return grade

    @model_validator(mode="after")
    def _has_the_keys_of_its_action(self) -> Self:
        needed = ("symbol_id", "label") if self.action == "relabel" else ()
        optional = ("alternative_to", "grade") if needed and self.label == "right" else ()
        for key in ("symbol_id", "label", "alternative_to", "grade"):
            if key in needed and not getattr(self, key):
                raise ValueError(f"{key} is missing. Add it.")
            if key not in needed + optional and getattr(self, key) is not None:
                kind = f"a {self.label} label" if needed else "a withdrawal"
                raise ValueError(f"{kind} takes no {key}. Remove it.")
        return self

    @property
    def major_id(self) -> str:
        return self.query_id.partition(":")[0]

    def record(self) -> dict[str, Any]:
        """Return the entry as a manifest stores it."""
        return {k: value for k, value in asdict(self).items() if value is not None and k != "place"}


def read_errata(path: Path) -> list[Erratum]:
    file = CheckedFile(path, Erratum)
    for key, value in file.tables.items():
        if key != "erratum" or not isinstance(value, list):
            file.fault(f"{key} is not an entry. Begin each with [[erratum]].", key)
    file.raise_faults()

    declared = declarations()
    names = {row.name for row in declared.values()}
    errata: list[Erratum] = []
    for number, table in enumerate(file.tables.get("erratum", [])):
        keys = ("erratum", number)
        if not (erratum := file.row(table, *keys, place=file.place(*keys))):
            continue
        name, _, major = erratum.major_id.partition("@")
        if name not in names:
            file.fault(f"{name!r} is no released dataset. {suggest(name, names)}", *keys)
        elif erratum.major_id not in declared:
            file.fault(f"{name} has no version {major}. Copy the id from its queries.", *keys)
        elif earlier := next((other for other in errata if _overlap(other, erratum)), None):
            file.fault(f"{earlier.place} corrects the same thing. Keep one of the two.", *keys)
        errata.append(erratum)
    file.raise_faults()
    return errata


def _overlap(one: Erratum, other: Erratum) -> bool:
    symbols = {one.symbol_id, other.symbol_id}
    return one.query_id == other.query_id and (len(symbols) == 1 or None in symbols)
