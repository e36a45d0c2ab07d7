"""This module reads datasets.toml, in which each version of a dataset is one row."""

import re
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator
from pydantic.dataclasses import dataclass

from groundtruth.dataset.corpus import EDITION
from groundtruth.dataset.validation import NO_OTHER_KEYS, CheckedFile, one_of
from groundtruth.errors import InputError, suggest
from groundtruth.tasks import TASKS

FILE = Path(__file__).parents[1] / "datasets.toml"


@dataclass(frozen=True, config=NO_OTHER_KEYS)
class Declaration:
    """A declaration is one row of datasets.toml, whose head explains the keys."""

    name: str
    major: int
    place: str
    """The place is the row's FILE:LINE, for messages."""
    task: str
    status: Literal["current", "kept"] = "current"
    corpora: tuple[str, ...] = ()
    quotas: dict[str, Annotated[int, Field(strict=True, ge=0)]] = field(default_factory=dict)
    builder: str | None = None
    imported: bool = False
    language: str | None = None
    edition: Annotated[int, Field(strict=True, ge=1, le=EDITION)] = EDITION

    @field_validator("task")
    @classmethod
    def _is_a_task(cls, task: str) -> str:
        return one_of("task", task, TASKS)

    @property
    def major_id(self) -> str:
        return f"{self.name}@{self.major}"

    @property
    def is_kept(self) -> bool:
        return self.status == "kept"

    @property
    def has_builder(self) -> bool:
        """A kept version needs no builder, unless it is imported and so has no released tables."""
        return self.imported or not self.is_kept

    @property
    def is_ranked(self) -> bool:
        return not self.name.endswith("-dev")


def declarations() -> dict[str, Declaration]:
    """Return the rows of [datasets] by NAME@MAJOR, with each name's oldest version first."""
    file = CheckedFile(FILE, Declaration)
    rows = []
    for key, table in file.tables.get("datasets", {}).items():
        if not (parts := re.fullmatch(r"([a-z][\w.-]*)@([1-9][0-9]*)", key)):
            file.fault(f'{key} is not NAME@MAJOR. Write it as "symbol-python@1".', "datasets", key)
        elif row := _row(file, table, "datasets", key, name=parts[1], major=parts[2]):
            rows.append(row)
    rows.sort(key=lambda row: (row.name, row.major))
    newest = {row.name: row for row in rows}
    for row in rows:
        if not row.is_kept and row is not newest[row.name]:
            cause = f"{row.major_id} is older than {newest[row.name].major_id}"
            file.fault(f'{cause}. Give it status = "kept".', "datasets", row.major_id)
        if row.has_builder and not row.corpora:
            file.fault("corpora is missing. Add it.", "datasets", row.major_id)
    file.raise_faults()
    return {row.major_id: row for row in rows}


def declared(dataset: str) -> Declaration:
    """Return the row of NAME@MAJOR or, for a bare name, the row of its newest version."""
    rows = declarations()
    newest = {row.name: row for row in rows.values()}
    known = rows if "@" in dataset else newest
    if dataset not in known:
        raise InputError(f"{dataset}: no such dataset to build. {suggest(dataset, known)}")
    return known[dataset]


def own_code() -> dict[str, Declaration]:
    """Return the rows of [own_code] by task. They say what --repo builds."""
    file = CheckedFile(FILE, Declaration)
    rows = [
        _row(file, table, "own_code", task, name=task, major=1, task=task)
        for task, table in file.tables.get("own_code", {}).items()
    ]
    file.raise_faults()
    return {row.task: row for row in rows if row}


def _row(
    file: CheckedFile[Declaration], table: Any, *keys: str, **implied: Any
) -> Declaration | None:
    """Check a row, after looking up the shared corpora and quotas that it gives by name."""
    for key in ("corpora", "quotas"):
        if isinstance(table, dict) and isinstance(name := table.get(key), str):
            shared = file.tables.get(key, {})
            if name not in shared:
                file.fault(f"[{key}] has no {name}. {suggest(name, shared)}", *keys)
                return None
            implied[key] = shared[name]
    return file.row(table, *keys, place=file.place(*keys), **implied)
