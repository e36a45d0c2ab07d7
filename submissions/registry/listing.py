"""The text of `submissions list`."""

import textwrap

from submissions.formats.runfiles import bundled_systems
from submissions.registry.folder import open_system
from submissions.registry.stored_runs import stored_runs

_INDENTED = textwrap.TextWrapper(width=96, initial_indent="  ", subsequent_indent="    ")


def describe_systems() -> str:
    systems = [open_system(name) for name in bundled_systems()]
    rows, unrun = [("system", "version", "licence", "boards")], []
    for system in systems:
        config = system.config
        if runs := stored_runs(system.path, newest_only=True):
            tasks = sorted({run.dataset.partition("-")[0] for run in runs})
            rows.append((system.name, config.version, config.licence or "", ", ".join(tasks)))
        else:
            said = (
                f"Checked: {config.checked or 'not stated.'}",
                f"No run: {config.not_run or 'yet.'}",
            )
            unrun += [
                "",
                f"{system.name} {config.version} ({config.licence or 'licence not stated'})",
            ]
            unrun += [_INDENTED.fill(text) for text in said]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, *(["", "Ready to run, with no scores:", *unrun] if unrun else [])])
