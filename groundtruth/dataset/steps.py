"""The steps of a script task, and what those that change files do to them.

A step holds no text of the corpus: only places in it, names, and text that a builder made up.
"""

from typing import Any, NamedTuple

DEADLINE_SECONDS = 15
"""How long after its refresh returns a tool has to be right."""


class Step(NamedTuple):
    query_id: str = ""
    scene: int = 0
    """A corpus's script is played by scene and then by position, whichever query holds a step."""
    position: int = 0
    action: str = ""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    offset: int | None = None
    """For edit: how many bytes into the lines `text` goes. None deletes the lines."""
    name: str | None = None
    source: str | None = None
    text: str | None = None


def __getattr__(name: str) -> Any:
    if name not in ("Changes", "changes", "cut", "replacement"):
        raise AttributeError(name)
    from groundtruth.corpora import edits

    return getattr(edits, name)
