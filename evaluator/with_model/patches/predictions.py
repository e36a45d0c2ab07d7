"""This module reads patches in any of the three layouts that SWE-bench's harness takes."""

import json
from dataclasses import dataclass
from pathlib import Path

from groundtruth.host.records import Record, read_records
from submissions.formats.written import read_written
from submissions.with_model.agent.files import Cost

_COLUMNS = ("instance_id", "model_name_or_path", "model_patch")


@dataclass(frozen=True)
class Patch:
    text: str
    cost: Cost | None = None


def read_patches(file: Path) -> dict[str, Patch]:
    """Read patches by instance, from JSON Lines, a JSON list, or one object keyed by id."""
    patches: dict[str, Patch] = {}
    records = [inner for record in read_records(file, _COLUMNS) for inner in _within(record)]
    for record in records:
        id = record.text("instance_id").strip()
        if id in patches:
            raise record.refuse(f"{id} has a patch already. Keep one.")
        if "model_patch" not in record.fields and (other := _other_patch(record)):
            raise record.refuse(f"its patch is under {other}. Call that field model_patch.")
        text = record.text("model_patch") if "model_patch" in record.fields else ""
        patches[id] = Patch(text, _cost(record))
    return patches


def _within(record: Record) -> list[Record]:
    """`read_records` gives a nested object as a tuple of pairs."""
    values = record.fields.values()
    if not values or not all(isinstance(value, tuple) for value in values):
        return [record]
    return [
        Record(f"{record.place}: entry {n}", {key: v for key, v in pairs if v is not None})
        for n, pairs in enumerate(values, 1)
    ]


def _other_patch(record: Record) -> str | None:
    return next((key for key in record.fields if "patch" in key or "diff" in key), None)


def _cost(record: Record) -> Cost | None:
    """Read a cost in our own format. Other agents may use the same key for something else."""
    cost = record.get("cost")
    if not isinstance(cost, tuple) or "input_tokens" not in dict(cost):
        return None
    return read_written(Cost, json.dumps(dict(cost)), record.place, "Correct or remove its cost.")
