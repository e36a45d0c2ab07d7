"""These are the types that `evaluator.score` returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from evaluator.statistics.intervals import Estimate

if TYPE_CHECKING:
    import pyarrow as pa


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

    def to_json(self) -> dict[str, Any]:
        measures = {name: estimate.to_json() for name, estimate in self.measures.items()}
        return asdict(self) | {"measures": measures}

    def to_rows(self) -> list[dict[str, Any]]:
        """Make one flat row for each measure."""
        best, worst = self.rank or (None, None)
        return [
            {"system": self.system, "dataset": self.dataset, "group": self.group, "measure": name}
            | vars(estimate)
            | {"queries": self.queries, **self.status, "neutral_share": self.neutral_share}
            | {"partial": self.partial, "comparable": self.comparable}
            | {"rank_best": best, "rank_worst": worst}
            for name, estimate in self.measures.items()
        ]


class Scores(list[Score]):
    def to_arrow(self) -> pa.Table:
        """Make a table with one row for each system, dataset, group and measure."""
        import pyarrow as pa

        types = {
            pa.string(): "system dataset group measure",
            pa.float64(): "value low high neutral_share",
            pa.bool_(): "partial comparable",
        }
        type_of = {name: kind for kind, names in types.items() for name in names.split()}
        rows = [row for score in self for row in score.to_rows()]
        names = rows[0] if rows else type_of
        return pa.Table.from_pylist(rows, pa.schema((n, type_of.get(n, pa.int64())) for n in names))
