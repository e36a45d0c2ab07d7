"""A Score is one result of `evaluator.score`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from evaluator.scoring.marks import Mark
from evaluator.statistics.intervals import Estimate


@dataclass(frozen=True)
class Repeats:
    """This says how a system's answers vary, over the queries that it was asked every time."""

    askings: int
    """This is how often the queries were asked, the first time included."""
    queries: int
    measure: str
    median: float | None
    iqr: float | None
    changed: int
    """This counts the queries whose status or hits were not the same every time."""
    latency_p50: float | None
    """This is the median of the repeats alone, which may be served from a cache."""


@dataclass(frozen=True)
class Shown:
    """A table shows this beside a score. It is no part of JSON or CSV."""

    marks: tuple[Mark, ...] = ()
    withheld: dict[str, str] = field(default_factory=dict)
    """This says why a measure has no value, where it is too deep to rank or compare."""
    on_board: dict[str, Estimate] = field(default_factory=dict)
    """A row of a board has what decides its rank, tokens and time, whatever else was asked for."""


@dataclass(frozen=True)
class Score:
    """A score is one system's result on one dataset, or on one group of its queries."""

    system: str
    dataset: str
    group: str | None
    queries: int
    status: dict[str, int]
    measures: dict[str, Estimate]
    """The first measure is the headline, unless others were asked for."""
    neutral_share: float | None = None
    """This is the share of the system's hits that are neutral."""
    partial: bool = False
    """A partial run lacks a line for some query of the dataset."""
    comparable: bool = True
    """This is false if the missing queries were left out, rather than scored 0."""
    rank: tuple[int, int] | None = None
    repeats: Repeats | None = None
    busy: bool | None = None
    """This says whether other processes kept the machine busy, or is None if nothing records it."""
    shown: Shown = field(default_factory=Shown, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        measures = {name: estimate.to_json() for name, estimate in self.measures.items()}
        record = asdict(self) | {"measures": measures}
        del record["shown"]
        return record

    def to_rows(self) -> list[dict[str, Any]]:
        """Make one flat row for each measure."""
        best, worst = self.rank or (None, None)
        return [
            {"system": self.system, "dataset": self.dataset, "group": self.group, "measure": name}
            | vars(estimate)
            | {"queries": self.queries, **self.status, "neutral_share": self.neutral_share}
            | {"partial": self.partial, "comparable": self.comparable}
            | {"rank_best": best, "rank_worst": worst, "busy": self.busy}
            for name, estimate in self.measures.items()
        ]
