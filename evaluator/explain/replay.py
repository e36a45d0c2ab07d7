"""This module says whether each of a user's logged cases still fails."""

from collections.abc import Iterator
from dataclasses import dataclass

from evaluator.explain.causes import Explainer, Heading
from evaluator.matching.outcomes import GradedRun

OUTCOMES = {"resolved": "resolved", "unchanged": "unchanged", "other_cause": "another cause"}
"""This maps each outcome to its heading."""


@dataclass(frozen=True)
class ReplayCase(Heading):
    cause: str | None
    """This is why the case fails now, or None if it does not."""
    reason: str
    logged_class: str | None
    outcome: str


def cases(explainer: Explainer, entry: GradedRun) -> Iterator[ReplayCase]:
    failures = {failure.query_id: failure for failure in explainer.failures(entry)}
    for query, logged in enumerate(explainer.logged_classes):
        heading = explainer.heading(entry, query)
        if failure := failures.get(explainer.graded.queries.ids[query]):
            outcome = "unchanged" if failure.cause == logged else "other_cause"
            yield ReplayCase(*heading, failure.cause, failure.reason, logged, outcome)
        else:
            yield ReplayCase(*heading, None, "", logged, "resolved")
