"""This module keeps a measure from favouring the run that was allowed more hits.

A run that was asked for 10 hits has its recall@10 as its recall@100, so it would lose to any run
of 100 hits. Only a run.json says how many hits were asked for.
"""

import math

import numpy as np

from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import Measure
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable


def hits_asked(entry: GradedRun) -> float:
    """Give the number of hits that a run was asked for, or infinity if nothing records it."""
    limits = (record.get("limits") for record in entry.records)
    stated = (limit.get("hits") for limit in limits if isinstance(limit, dict))
    return min((hits for hits in stated if type(hits) is int and hits > 0), default=math.inf)


def too_deep(graded: Graded, entry: GradedRun, measure: Measure) -> str | None:
    """Say why a run's figure may not stand beside the others', if it may not."""
    if measure.definition.only_for != "ranked":
        return None
    label = entry.run.label
    if measure.k and measure.k > (asked := hits_asked(entry)):
        shallower = measure.name.replace(f"@{measure.k}", f"@{asked}")
        return (
            f"{measure.name} is deeper than the {asked} hits that were asked for. Use {shallower}."
        )
    fewest = min((hits_asked(other) for other in graded.entries if other.takes_part), default=0)
    longest = _longest(entry)
    # Past a cutoff that is too deep, the shallow runs are withheld, so this one may stay.
    if min(_reach(measure), longest) > fewest >= (measure.k or 0) and len(graded.entries) > 1:
        can_cut = measure.definition.cutoff == "optional" and measure.form != "file_"
        use = f"Use {measure.name.partition('@')[0]}@{fewest}, or keep" if can_cut else "Keep"
        return (
            f"{measure.name} would count up to {longest:,} hits of {label}, but another run was "
            f"asked for only {fewest}. {use} the first {fewest} hits of each query."
        )
    return None


def withheld(graded: Graded, measures: list[Measure]) -> dict[tuple[str, str], str]:
    """Give the reason for each run and measure whose figure is not to be ranked or compared."""
    return {
        (entry.run.label, measure.name): reason
        for measure in measures
        for entry in graded.entries
        if entry.takes_part and (reason := too_deep(graded, entry, measure))
    }


def explained(reasons: dict[tuple[str, str], str]) -> list[str]:
    """Make one sentence of each reason, with the runs that it holds for."""
    labels: dict[str, list[str]] = {}
    for (label, _), reason in reasons.items():
        labels.setdefault(reason, []).append(label)
    return [f"{', '.join(sorted(own))}: {reason}" for reason, own in labels.items()]


def warn_of_short_lists(graded: Graded, measures: list[Measure]) -> None:
    """Warn of a run with no run.json that looks cut off, since most of its lists are as long."""
    deepest = max(map(_longest, graded.entries))
    for entry in graded.entries:
        longest, lengths = _longest(entry), entry.first.hits[entry.first.hits > 0]
        if hits_asked(entry) < math.inf or not 1 < longest < deepest:
            continue
        ranked = (measure for measure in measures if measure.definition.only_for == "ranked")
        deeper = next((measure for measure in ranked if _reach(measure) > longest), None)
        if deeper and 2 * np.count_nonzero(lengths == longest) > len(lengths):
            warn(
                printable(
                    f"{entry.run.label} on {graded.name}: it stops at {longest:,} hits, and "
                    f"another run gives {deepest:,}. If it was asked for no more, {deeper.name} "
                    f"is unfair to it: use a cutoff of {longest:,} or less."
                )
            )


def _reach(measure: Measure) -> float:
    """Say how many hits a measure may read. The first ten files can take any number."""
    return math.inf if not measure.k or (measure.form == "file_" and measure.k > 1) else measure.k


def _longest(entry: GradedRun) -> int:
    return int(entry.first.hits.max(initial=0))
