"""A Comparison is one result of `evaluator.compare`."""

from dataclasses import asdict, dataclass
from typing import Any

from evaluator.measures import parse_measure
from evaluator.scoring.figures import figure, interval, p_value
from evaluator.statistics.intervals import Estimate
from evaluator.statistics.significance import ALPHA, Correction

CLUSTERED = "clustered"
TESTS = (CLUSTERED, "bootstrap", "t_test", "wilcoxon", "mcnemar")


@dataclass(frozen=True)
class Tally:
    """A tally counts where b is better than a, as good, and worse."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Comparison:
    """This compares system b with system a, on one measure of one dataset."""

    dataset: str
    measure: str
    a: str
    b: str
    queries: int
    value_a: float
    value_b: float
    difference: Estimate
    """This is b minus a, with its clustered interval."""
    bootstrap: Estimate
    """This is b minus a, with the percentile interval of the bootstrap."""
    p: dict[str, float]
    """Each test that fits the measure has a p-value."""
    p_adjusted: dict[str, float]
    correction: Correction
    cohens_d: float | None
    cliffs_delta: float
    by_query: Tally
    by_corpus: Tally | None
    comparable: bool
    """This is false if missing queries were left out, rather than scored 0."""

    @property
    def better(self) -> str | None:
        """Name the system that is really better by the clustered test, if either is."""
        if self.p_adjusted[CLUSTERED] >= ALPHA:
            return None
        lower_is_better = parse_measure(self.measure).definition.lower_is_better
        return self.b if (self.value_b > self.value_a) != lower_is_better else self.a

    @property
    def sentence(self) -> str:
        gap = figure(self.measure, self.difference.value, "+")
        span = interval(self.measure, self.difference, "+")
        evidence = f"{gap} (95% interval {span}, p {p_value(self.p_adjusted[CLUSTERED], '= ')})"
        if self.better:
            claim = f"{self.b} is {'better' if self.better == self.b else 'worse'} than {self.a}"
            return f"The difference is real: {claim} on {self.measure}, by {evidence}."
        if self.by_query.ties == self.queries:
            return f"There is no difference: {self.b} and {self.a} always tie on {self.measure}."
        return (
            f"The difference may be noise: {self.b} cannot be told from {self.a} on "
            f"{self.measure}, at {evidence}."
        )

    def to_json(self) -> dict[str, Any]:
        conclusion = {
            "real": self.better is not None,
            "better": self.better,
            "sentence": self.sentence,
        }
        return asdict(self) | conclusion

    def to_row(self) -> dict[str, Any]:
        keys = {"p": TESTS, "p_adjusted": TESTS, "by_corpus": ("wins", "ties", "losses")}
        row = {}
        for name, value in self.to_json().items():
            if name in keys or isinstance(value, dict):
                row |= {f"{name}_{key}": (value or {}).get(key) for key in keys.get(name, value)}
            else:
                row[name] = value
        return row
