"""This module gathers a board's columns from the definitions of the measures."""

from typing import NamedTuple

from evaluator.measures import Measure
from evaluator.measures.definitions import DEFINITIONS, Unit


class BoardColumn(NamedTuple):
    title: str
    measure: str
    meaning: str
    terminal: str | None
    """This is the heading in `evaluator score`, or None if only the site has the column."""
    unit: Unit = "share"
    low_first: bool = False
    is_time: bool = False
    """This is true if the figures of two machines cannot be compared."""


def board_columns(scored_as: str, headline: str) -> list[BoardColumn]:
    """List the columns of a kind of task, in order. A board shows those that it has measured."""
    own = [
        BoardColumn(
            shown.title,
            Measure(definition, shown.form, shown.k).name,
            shown.legend,
            shown.terminal,
            definition.unit,
            definition.lower_is_better,
            definition.is_time or shown.timed,
        )
        for definition in DEFINITIONS
        if definition.family == scored_as
        for shown in definition.shown
    ]
    by_file = "the score where the right file is enough"
    by_name = "the score where a hit must name the definition"
    file = BoardColumn("file", f"file_{headline}", by_file, "file_")
    exact = BoardColumn("exact", f"exact_{headline}", by_name, "exact_")
    return {"ranked": [file, exact, *own], "lines": [*own, file]}.get(scored_as, own)
