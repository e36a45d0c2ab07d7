"""This module checks what a system.toml and a run.json must say, and what they may not."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evaluator.vetting.check.claims import refusal_of
from groundtruth.errors import InputError, suggest
from groundtruth.host.toml_files import read_toml
from submissions.formats.record import RunRecord
from submissions.registry.folder import CONFIG_FILE, open_system
from submissions.registry.problems import line_of

_REQUIRED = {
    "licence": 'licence = "MIT", or "proprietary"',
    "submitter": 'submitter = "your name or organisation"',
    "by_maker": "by_maker = true if you make the tool, else false",
    "tuned_on": 'tuned_on = "what its calls and settings were chosen on", or "nothing"',
}


def declared(folder: Path) -> tuple[dict[str, Any], list[str]]:
    """Read the keys of a folder's system.toml, valid or not, and list its problems."""
    file = folder / CONFIG_FILE
    if not file.is_file():
        keys = ", ".join(["format", "version", *_REQUIRED])
        return {}, [f"{folder}: holds no {CONFIG_FILE}. Write one, with the keys {keys}."]
    try:
        table, text = read_toml(file)
    except InputError as error:
        return {}, list(error.problems)
    except RecursionError:
        return {}, [f"{file}: is nested too deeply to read. Start one with: submissions new NAME"]
    problems = []
    try:
        open_system(folder)
    except InputError as error:
        problems += error.problems
    for key in table:
        if refusal := refusal_of(key):
            # In place of the guess at a misspelling, which would mislead.
            place = f"{file}:{line_of(text, (key,))}: {key} "
            problems = [said for said in problems if not said.startswith(place)]
            problems.append(place + refusal)
    for key, example in _REQUIRED.items():
        if not str(table.get(key, "")).strip():
            problems.append(
                f"{file}:{line_of(text, (key,))}: {key} is not stated. "
                f"Above the first [table], write {example}."
            )
    if not re.match(r"https?://", str(table.get("homepage", "https://"))):
        problems.append(
            f"{file}:{line_of(text, ('homepage',))}: homepage is not a web address. "
            "Begin it with https://"
        )
    return table, problems


def record_problems(file: Path, **expected: str) -> Iterator[str]:
    """Check a run.json. `expected` has the name, version and dataset that its path implies."""
    remedy = "Store the file that `submissions run` wrote, or leave it out."
    try:
        stated = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        yield f"{file}: not valid JSON ({error}). {remedy}"
        return
    if not isinstance(stated, dict):
        yield f"{file}: is not a JSON object. {remedy}"
        return
    known = RunRecord.model_fields
    for key in stated:
        if key not in known:
            cause = refusal_of(key) or f"is not a key of run.json. {suggest(key[:100], known)}"
            yield f"{file}: {key[:100]} {cause}"
    try:
        RunRecord.model_validate(stated)
    except ValidationError as error:
        keys = dict.fromkeys(".".join(map(str, found["loc"][:3])) for found in error.errors())
        yield f"{file}: lacks a sound {', '.join(list(keys)[:20])}. {remedy}"
    for key, value in expected.items():
        if stated.get(key, value) != value:
            yield (
                f"{file}: its {key} is {str(stated[key])[:100]!r}, but it is stored under "
                f"{value!r}. Move it, or run the system again as it is now called."
            )
