"""This module prints the current boards at a glance: for each language, systems by tasks."""

from collections.abc import Iterable
from typing import NamedTuple

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from evaluator.reading.runs import bundled_runs
from evaluator.scoring.depth import withheld
from evaluator.scoring.figures import number
from evaluator.scoring.marks import Mark, legend, marks_of, signs
from evaluator.scoring.scores import NO_RUNS, ranked
from evaluator.scoring.summary import Summary
from evaluator.scoring.tables import aligned, folded, wrapped
from groundtruth.errors import InputError
from groundtruth.host.printing import Column
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS

_FIRST = Mark("+", "First: really ahead of every other system on that board.")
_TIED = Mark("=", "May be first: the evidence puts no system ahead of it, nor it ahead of all.")


class _Cell(NamedTuple):
    value: float | None
    marks: tuple[Mark, ...]


def render_grid(added: Iterable[str] = ()) -> str:
    """`added` names datasets that replace the released ones, as `--dataset` does."""
    own = [groundtruth.load(name) for name in added]
    current = [d for d in groundtruth.datasets() if not d.is_superseded]
    wanted = {d.major_id for d in current + own if d.ranks_predictions}
    everything = grade_runs(bundled_runs(), own, boards=wanted)
    boards = [(g.dataset, cells) for g in everything if g.dataset and (cells := _cells(g))]
    if not boards:
        raise InputError(NO_RUNS)
    boards.sort(key=lambda board: (list(TASKS).index(board[0].task.name), _heading(board[0])))
    languages = sorted({dataset.manifest.language for dataset, _ in boards})
    grids = [
        _grid(language, {_heading(d): c for d, c in boards if d.manifest.language == language})
        for language in languages
    ]
    example = boards[0][0]
    notes = [
        "Each figure is a board's headline measure, from 0 to 1, and higher is better.",
        "Compare down a column only. A blank is a task that was not run or not offered.",
        *legend(mark for _, cells in boards for cell in cells.values() for mark in cell.marks),
    ]
    opening = [
        "To open a board, add the language to its heading, unless that has a hyphen:",
        f"  evaluator score --board {example.manifest.name}",
    ]
    return "\n\n".join([*grids, wrapped(notes), wrapped(opening)])


def _heading(dataset: Dataset) -> str:
    name = dataset.manifest.name
    return dataset.task.name if name == f"{dataset.task.name}-{dataset.manifest.language}" else name


def _cells(graded: Graded) -> dict[str, _Cell]:
    headline = parse_measure(graded.headline)
    entries, ranks = ranked(graded, withheld(graded, [headline]))
    values = {
        entry.run.label: Summary(graded, entry, [headline]).overall().measures[headline.name].value
        for entry in entries
        if entry.run.label in ranks
    }
    # An erratic low score can escape every test, yet it is no likelier first than a higher one.
    best_beaten = max((values[s] or 0 for s in values if ranks[s][0] > 1), default=0)
    cells = {}
    for entry in entries:
        if rank := ranks.get(entry.run.label):
            value = values[entry.run.label]
            leads = len(ranks) > 1 and rank[0] == 1 and round((value or 0) - best_beaten, 12) >= 0
            place = [_FIRST if rank[1] == 1 else _TIED] if leads else []
            cells[entry.run.label] = _Cell(value, (*place, *marks_of(graded, entry)))
    return cells


def _grid(language: str, boards: dict[str, dict[str, _Cell]]) -> str:
    """Systems are in order of name, since there is no overall score."""

    def columns(headings: list[str]) -> tuple[list[Column], list[Column]]:
        systems = sorted({system for heading in headings for system in boards[heading]})
        values = [
            Column(heading, [_text(boards[heading].get(s)) for s in systems], numeric=False)
            for heading in headings
        ]
        return [Column(language, systems, numeric=False)], values

    blocks = folded(*columns(list(boards)))
    return "\n\n".join(aligned(*columns([c.heading for c in block])) for block in blocks)


def _text(cell: _Cell | None) -> str:
    return number(cell.value, ".2f") + signs(cell.marks) if cell else ""
