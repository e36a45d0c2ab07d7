"""This module checks what a system.toml says of tuning on the ranked datasets."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from groundtruth.errors import suggest
from submissions.registry.folder import CONFIG_FILE


def tuning_problems(folder: Path, table: dict[str, Any], ranked: Collection[str]) -> Iterator[str]:
    """A misspelt name would leave the run without its mark."""
    for name in _listed(table):
        if name not in ranked:
            yield (
                f"{folder / CONFIG_FILE}: tuned_on_ranked has {name[:100]!r}, which is not the "
                f"name of a ranked dataset. {suggest(name[:100], ranked)}"
            )


def tuning_warnings(folder: Path, table: dict[str, Any], ranked: Collection[str]) -> Iterator[str]:
    """Find the ranked datasets that `tuned_on` names in words, but that get no mark."""
    words = set(re.findall(r"[\w-]+", str(table.get("tuned_on", "")).lower()))
    if unmarked := sorted(words.intersection(ranked).difference(_listed(table))):
        yield (
            f"{folder / CONFIG_FILE}: tuned_on names {', '.join(unmarked)}. List each ranked "
            "dataset that it was tuned on in tuned_on_ranked, so that those runs are marked."
        )


def _listed(table: dict[str, Any]) -> list[str]:
    """A value of another type is reported with the rest of the file's format."""
    given = table.get("tuned_on_ranked")
    return [
        name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)
    ]
