"""What scoring returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from evaluator.statistics.intervals import Estimate

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Repeats:
    """How a system's answers vary, over the queries that it was asked every time."""

    askings: int
    """The first one included."""
    queries: int
    measure: str
    median: float | None
    iqr: float | None
    changed: int
    """Queries whose status or hits were not the same every time."""
    latency_p50: float | None
    """Of the later askings alone, which may be served from a cache."""


@dataclass(frozen=True)
class Score:
    """One system on one dataset, or on one group of its queries."""

    system: str
    dataset: str
    group: str | None
    queries: int
    status: dict[str, int]
    measures: dict[str, Estimate]
    """The first is the headline, unless others were asked for."""
    neutral_share: float | None = None
    """Of the system's hits."""
    partial: bool = False
    """Whether the run lacks a line for some query of the dataset."""
    comparable: bool = True
    """False if the missing queries were left out, rather than scored 0."""
    rank: tuple[int, int] | None = None
    repeats: Repeats | None = None

    def to_json(self) -> dict[str, Any]:
        measures = {name: estimate.to_json() for name, estimate in self.measures.items()}
        return asdict(self) | {"measures": measures}

    def to_rows(self) -> list[dict[str, Any]]:
        """One flat row for each measure."""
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
        """One row for each system, dataset, group and measure."""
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
