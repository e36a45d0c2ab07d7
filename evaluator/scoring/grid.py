"""This module prints the current boards at a glance: for each language, systems by tasks."""

from collections.abc import Iterable
from typing import NamedTuple

import groundtruth
from evaluator.matching.grading import grade_runs
from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from evaluator.reading.runs import Run, bundled_runs, find_runs
from evaluator.scoring.board import orders_by_tokens
from evaluator.scoring.depth import withheld
from evaluator.scoring.figures import number
from evaluator.scoring.marks import Mark, is_timed_while_busy, legend, marks_of, signs
from evaluator.scoring.scores import NO_RUNS, ranked
from evaluator.scoring.summary import Summary
from evaluator.scoring.tables import aligned, folded, wrapped
from groundtruth.errors import InputError
from groundtruth.host.printing import Column
from groundtruth.loading import Dataset
from groundtruth.tasks import TASKS
from submissions.formats.runfiles import dataset_of

_FIRST = Mark("+", "First: really ahead of every other system on that board.")
_TIED = Mark("=", "May be first: the evidence puts no system ahead of it, nor it ahead of all.")


class _Cell(NamedTuple):
    value: float | None
    marks: tuple[Mark, ...]


def render_grid(added: Iterable[str] = ()) -> str:
    """`added` names datasets that replace the released ones, as `--dataset` does."""
    own = [groundtruth.load(name) for name in added]
    runs = find_runs([], beside=bundled_runs())
    wanted = {d.major_id for d in _shown_versions(runs) + own if d.ranks_predictions}
    everything = grade_runs(runs, own, boards=wanted)
    boards = [(g.dataset, cells) for g in everything if g.dataset and (cells := _cells(g, runs))]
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
    if any(cell.value is None for _, cells in boards for cell in cells.values()):
        notes.append("- Not run yet on this version of the dataset, so nobody there is first.")
    if cheapest := dict.fromkeys(_heading(d) for d, _ in boards if orders_by_tokens(d)):
        notes.append(f"On {', '.join(cheapest)}, first is the cheapest to show whole definitions.")
    if earlier := ", ".join(d.major_id for d, _ in boards if d.is_superseded):
        notes.append(f"These have a newer version, which has no run yet: {earlier}.")
    opening = [
        "To open a board, add the language to its heading, unless that has a hyphen:",
        f"  evaluator score --board {example.manifest.name}",
    ]
    return "\n\n".join([*grids, wrapped(notes), wrapped(opening)])


def _heading(dataset: Dataset) -> str:
    name = dataset.manifest.name
    return dataset.task.name if name == f"{dataset.task.name}-{dataset.manifest.language}" else name


def _shown_versions(runs: list[Run]) -> list[Dataset]:
    """Of each name, take the newest version that has a stored run."""
    stored = {dataset_of(file) for run in runs for file in run.files}
    by_name = {d.manifest.name: d for d in groundtruth.datasets() if d.major_id in stored}
    return list(by_name.values())


def _not_run_yet(dataset: Dataset, runs: list[Run]) -> list[str]:
    """Name the systems that have a run of another version of the dataset, and none of this."""
    others = [run for run in runs if not run.files_of(dataset.major_id)]
    start = f"{dataset.manifest.name}@"
    return [run.label for run in others if any(f.name.startswith(start) for f in run.files)]


def _cells(graded: Graded, runs: list[Run]) -> dict[str, _Cell]:
    headline = parse_measure(graded.headline)
    entries, ranks = ranked(graded, withheld(graded, [headline]))
    busy = [e.run.label for e in entries if e.takes_part and is_timed_while_busy(graded, e)]
    awaited = _not_run_yet(graded.dataset, runs) if graded.dataset else []
    cells = {}
    for entry in entries:
        if (rank := ranks.get(entry.run.label)) or entry.run.label in busy:
            value = Summary(graded, entry, [headline]).overall().measures[headline.name].value
            leads = rank and len(ranks) > 1 and rank[0] == 1
            is_clear = rank == (1, 1) and not busy and not awaited
            place = [_FIRST if is_clear else _TIED] if leads else []
            cells[entry.run.label] = _Cell(value, (*place, *marks_of(graded, entry)))
    return cells and cells | dict.fromkeys(awaited, _Cell(None, ()))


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
