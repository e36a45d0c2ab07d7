"""The entries of errata.toml, read and checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from groundtruth.building.recipes import RECIPES
from groundtruth.errors import InputError, suggest
from groundtruth.host.toml_files import read_toml

EVIDENCE_PROMPT = "The file and lines that show it."
"""What a suggested entry holds until its author writes the evidence."""

_NEEDED = {
    "withdraw": ("query_id", "action", "evidence"),
    "relabel": ("query_id", "action", "evidence", "symbol_id", "label"),
}
_OF_RIGHT_LABELS = ("alternative_to", "grade")
_LABELS = ("right", "decoy", "neutral", "wrong")
_TOP_GRADE = 100


@dataclass(frozen=True)
class Erratum:
    query_id: str
    action: str
    evidence: str
    symbol_id: str | None = None
    label: str | None = None
    alternative_to: str | None = None
    """A right symbol whose answer this one shares."""
    grade: int | None = None
    place: str = field(default="dataset.json", compare=False)

    @property
    def major_id(self) -> str:
        return self.query_id.partition(":")[0]

    def record(self) -> dict[str, Any]:
        """As a manifest keeps it."""
        return {key: value for key in _KEYS if (value := getattr(self, key)) is not None}


_KEYS = [key.name for key in fields(Erratum) if key.compare]


def read_errata(file: Path) -> list[Erratum]:
    table, text = read_toml(file)
    entries = table.pop("erratum", [])
    if table or not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
        key = next(iter(table), "erratum")
        line = next(iter(_lines(text, rf"""[\["' \t]*{re.escape(key)}""")), 1)
        raise InputError(f"{file}:{line}: {key} is not an entry. Begin each with [[erratum]].")

    lines = _lines(text, r"""\[\[[ \t"']*erratum[ \t"']*]]""") + [1] * len(entries)
    errata: list[Erratum] = []
    problems = []
    for line, entry in zip(lines, entries, strict=False):
        if isinstance(entry.get("evidence"), str):
            entry["evidence"] = " ".join(entry["evidence"].split())
        if faults := list(_faults_of_keys(entry)) or list(_faults_of_values(entry)):
            problems += [f"{file}:{line}: {fault}" for fault in faults]
            continue
        erratum = Erratum(**entry, place=f"{file}:{line}")
        if earlier := next((e for e in errata if _overlap(e, erratum)), None):
            problems.append(
                f"{erratum.place}: {earlier.place} corrects the same thing. Keep one of the two."
            )
        errata.append(erratum)
    if problems:
        raise InputError(*problems)
    return errata


def _lines(text: str, opening: str) -> list[int]:
    return [n for n, line in enumerate(text.split("\n"), 1) if re.match(opening, line.lstrip())]


def _overlap(one: Erratum, other: Erratum) -> bool:
    symbols = {one.symbol_id, other.symbol_id}
    return one.query_id == other.query_id and (len(symbols) == 1 or None in symbols)


def _faults_of_keys(entry: dict[str, Any]) -> Iterator[str]:
    for key, value in entry.items():
        if key not in _KEYS:
            yield f"{key} is not a key of an erratum. {suggest(key, _KEYS)}"
        elif key == "grade":
            if type(value) is not int or not 1 <= value <= _TOP_GRADE:
                yield f"grade is {value!r}. Write a whole number from 1 to {_TOP_GRADE}."
        elif not isinstance(value, str):
            yield f"{key} is {value!r}, not text. Put it in quotes."
    for key in _NEEDED.get(str(entry.get("action")), _NEEDED["withdraw"]):
        if entry.get(key, "") == "":
            yield f"{key} is missing. Add it."


def _faults_of_values(entry: dict[str, Any]) -> Iterator[str]:
    query_id, action, label = entry["query_id"], entry["action"], entry.get("label")
    if not (parts := re.fullmatch(r"([^@:]+)@(\d+):.+:\d+", query_id)):
        yield f"query_id is {query_id!r}. Copy the whole id, as in symbol-python@1:httpx:0042."
    elif parts[1] not in RECIPES:
        yield f"{parts[1]!r} is no released dataset. {suggest(parts[1], RECIPES)}"
    elif parts[2] not in map(str, range(1, int(float(RECIPES[parts[1]].version)) + 1)):
        yield f"{parts[1]} has no version {parts[2]}. Copy the id from the dataset's queries."
    if entry["evidence"] == EVIDENCE_PROMPT:
        yield "evidence is still the prompt. Give the file and lines that show the fault."
    if action not in _NEEDED:
        yield f"action cannot be {action!r}. {suggest(action, _NEEDED)}"
    elif action == "relabel" and label not in _LABELS:
        yield f"label cannot be {label!r}. {suggest(str(label), _LABELS)}"
    else:
        allowed = _NEEDED[action] + (_OF_RIGHT_LABELS if label == "right" else ())
        kind = "a withdrawal" if action == "withdraw" else f"a {label} label"
        yield from (f"{kind} takes no {key}. Remove it." for key in entry if key not in allowed)
