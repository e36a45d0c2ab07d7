"""This module works out what the steps of a script task do to a corpus's files."""

import re
from collections.abc import Mapping

from groundtruth.corpora.derived import subpackage
from groundtruth.dataset.steps import Step
from groundtruth.errors import InputError

Changes = dict[str, bytes | None]
"""Changes give the new bytes of each file, or None for one that is removed."""


def changes(step: Step, files: Mapping[str, bytes]) -> Changes:
    """Return what a step does to the files, which is nothing if it is a request to the tool."""
    if step.action == "upgrade":
        return _upgrade(step, files)
    path, text = step.path or "", (step.text or "").encode()
    match step.action:
        case "write" | "delete":
            above, _, below = cut(files.get(path, b""), step)
            return {path: _with_newline(above) + text + below}
        case "copy":
            _, copied, _ = cut(files[step.source or ""], step)
            return {path: _with_newline(files.get(path, b"")) + text + _with_newline(copied)}
        case "rename":
            word = re.escape((step.name or "").encode())
            return {
                path: re.sub(rb"(?<![\w\x80-\xff])%b(?![\w\x80-\xff])" % word, text, files[path])
            }
    return {}


def cut(data: bytes, step: Step) -> tuple[bytes, bytes, bytes]:
    """Split a file into what is above, on and below a step's lines. No `end_line` takes none."""
    lines = re.findall(rb"[^\n]*\n|[^\n]+", data)
    first = (step.line or 1) - 1
    last = step.end_line or first
    return b"".join(lines[:first]), b"".join(lines[first:last]), b"".join(lines[last:])


def replacement(step: Step, files: Mapping[str, bytes]) -> bytes:
    """Return what an edit step asks the tool to put in place of its lines."""
    if step.offset is None:
        return b""
    _, old, _ = cut(files[step.path or ""], step)
    return old[: step.offset] + (step.text or "").encode() + old[step.offset :]


def _upgrade(step: Step, files: Mapping[str, bytes]) -> Changes:
    release = subpackage.derive(step.source or "", step.name or "new")
    if release.digest != step.text:
        raise InputError(
            f"{release.name}: is not the release that the dataset was built with. "
            "Empty the cache's corpora folder, or build the dataset again."
        )
    new = release.files
    return {p: new.get(p) for p in sorted({*files, *new}) if files.get(p) != new.get(p)}


def _with_newline(data: bytes) -> bytes:
    return data if not data or data.endswith(b"\n") else data + b"\n"
