"""Which of the measures that the user asked for fit each dataset."""

from collections.abc import Iterable, Iterator

from evaluator.matching.outcomes import Graded, ScoredAs
from evaluator.measures import Measure, parse_measure, usual_measures
from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable

_KINDS: dict[ScoredAs, str] = {
    "ranked": "a ranking",
    "set": "a set",
    "lines": "lines",
    "script": "a script",
}
_WITH_AND_WITHOUT_CUTOFF = ("precision", "recall")


def fitted(datasets: Iterable[Graded], asked: list[Measure]) -> list[tuple[Graded, list[Measure]]]:
    """Each dataset with the measures that fit it. One that none fits is left out, with a warning.

    A measure that fits no dataset is refused.
    """
    pairs = [(graded, [m for m in asked if m.fits(graded)]) for graded in datasets]
    for measure in asked:
        if pairs and not any(measure in measures for _, measures in pairs):
            raise InputError(printable(" ".join(_misfit(measure, pairs[0][0]))))
    if unfit := [graded.name for graded, measures in pairs if asked and not measures]:
        warn(printable(f"leaving out {', '.join(unfit)}, which none of these measures fits."))
    return [(graded, measures) for graded, measures in pairs if measures or not asked]


def _misfit(measure: Measure, graded: Graded) -> Iterator[str]:
    kind = _KINDS[graded.scored_as]
    yield f"{measure.name} does not fit {graded.name}, which is scored as {kind}."
    stem = measure.name.partition("@")[0]
    if measure.definition.name in _WITH_AND_WITHOUT_CUTOFF:
        other = parse_measure(stem if measure.k else f"{stem}@10")
        if other.fits(graded):
            yield f"Write {other.name}."
            return
    usual = [m for m in usual_measures(graded) if m.definition.only_for and not m.form]
    yield f"Ask for one such as {', '.join(m.name for m in usual if not m.answerable)}."
