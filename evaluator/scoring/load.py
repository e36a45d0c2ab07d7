"""This module reads from run.json whether other processes kept the machine busy."""

from collections.abc import Iterable
from typing import Any

BUSY_SHARE = 0.2
"""A machine was busy if other processes took more than this share of its cores."""


def is_busy(load: object, cores: object) -> bool | None:
    """Judge a mean number of busy cores. None stands for a load that was not recorded."""
    if not isinstance(load, int | float):
        return None
    return load > round(BUSY_SHARE * (cores if isinstance(cores, int) else 1), 9)


def was_busy(records: Iterable[dict[str, Any]]) -> bool | None:
    """A run was busy if any of its corpora was, as a whole or while its queries were asked."""
    found = {
        is_busy(_table(corpus).get(key), _table(record.get("machine")).get("cores"))
        for record in records
        for corpus in _table(record.get("corpora")).values()
        for key in ("other_busy_cores", "other_busy_cores_asking")
    }
    return max(found & {True, False}, default=None, key=bool)


def _table(value: Any) -> dict[str, Any]:
    """Scoring does not validate a run.json, so any part may have another type."""
    return value if isinstance(value, dict) else {}
