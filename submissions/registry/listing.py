"""The text of `submissions list`."""

import textwrap

from submissions.formats.runfiles import RECORD_ENDING, bundled_systems, stored_versions
from submissions.registry.folder import open_system

_INDENTED = textwrap.TextWrapper(width=96, initial_indent="  ", subsequent_indent="    ")


def describe_systems() -> str:
    systems = [open_system(name) for name in bundled_systems()]
    rows, unrun = [("system", "version", "licence", "boards")], []
    for system in systems:
        entry = system.entry
        if versions := stored_versions(system.path):
            files = [file.name for file in versions[-1].iterdir()]
            runs = {name.partition("-")[0] for name in files if not name.endswith(RECORD_ENDING)}
            rows.append((system.name, entry.version, entry.licence or "", ", ".join(sorted(runs))))
        else:
            said = (
                f"Checked: {entry.checked or 'not stated.'}",
                f"No run: {entry.not_run or 'yet.'}",
            )
            unrun += [
                "",
                f"{system.name} {entry.version} ({entry.licence or 'licence not stated'})",
            ]
            unrun += [_INDENTED.fill(text) for text in said]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, *(["", "Ready to run, with no scores:", *unrun] if unrun else [])])
