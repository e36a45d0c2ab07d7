"""This module makes the table for a paper: systems by measures, with marks for significance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from evaluator.scoring.differences import Comparison
from evaluator.scoring.figures import figure
from evaluator.scoring.marks import PARTIAL, Mark, legend, signs
from evaluator.scoring.tables import LETTERS, Table, raised
from evaluator.statistics.significance import ALPHA
from groundtruth.host.console import query_count
from groundtruth.host.printing import Column


@dataclass(frozen=True)
class Compared:
    """This holds the figures of the runs that were compared on one dataset."""

    dataset: str
    queries: int
    comparable: bool
    marks: dict[str, tuple[Mark, ...]]
    """Each system has an entry, in the order that the runs were given."""
    values: dict[str, dict[str, float | None]]
    """These go by measure, and then by system."""


def paper_table(compared: Compared, comparisons: Sequence[Comparison]) -> Table:
    """`comparisons` are all that were corrected together, on this dataset and any other."""
    systems = list(compared.marks)
    short = len(systems) <= len(LETTERS)
    names = map("".join, product(LETTERS, repeat=1 if short else 2))
    letter = dict(zip(systems, names, strict=False))
    own = [c for c in comparisons if c.dataset == compared.dataset]
    beats = {(c.measure, c.better, c.a if c.better == c.b else c.b) for c in own if c.better}

    def cell(measure: str, system: str) -> str:
        beaten = [letter[other] for other in systems if (measure, system, other) in beats]
        value = figure(measure, compared.values[measure][system])
        return value + raised(("" if short else " ").join(beaten))

    marks = {
        system: [mark for mark in marks if compared.comparable or mark != PARTIAL]
        for system, marks in compared.marks.items()
    }
    keys = [
        Column("#", list(letter.values()), numeric=False),
        Column("system", [system + signs(marks[system]) for system in systems], numeric=False),
    ]
    values = [
        Column(measure, [cell(measure, system) for system in systems], numeric=False)
        for measure in compared.values
    ]
    correction = f", with {comparisons[0].correction.title()}'s correction over {len(comparisons)}"
    notes = [
        "A raised letter names a system that this one is significantly better than: "
        f"p under {ALPHA} in a paired test that clusters queries"
        + (f"{correction} comparisons." if len(comparisons) > 1 else "."),
        *(
            f"{measure} has no paired test."
            for measure in compared.values
            if not any(c.measure == measure for c in own)
        ),
        *legend(mark for own_marks in marks.values() for mark in own_marks),
    ]
    title = f"{compared.dataset}, {query_count(compared.queries)}"
    if not compared.comparable:
        title += " (only those answered: not comparable)"
    return Table(title, keys, values, notes)
