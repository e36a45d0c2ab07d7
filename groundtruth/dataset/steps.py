"""A script task, such as freshness, is a list of steps that edit files and ask queries.

A step holds no text of the corpus: only places in it, names, and text that a builder made up.
"""

from typing import NamedTuple

DEADLINE_SECONDS = 15
"""A tool has this long to be right after its refresh returns."""


class Step(NamedTuple):
    query_id: str = ""
    scene: int = 0
    """A scene is one edit with its queries. Steps run in order of scene, and then of position."""
    position: int = 0
    action: str = ""
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    offset: int | None = None
    """For edit, `text` goes this many bytes into the lines. None deletes the lines."""
    name: str | None = None
    source: str | None = None
    text: str | None = None
