"""This module chooses the measures to report on each dataset."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from evaluator.matching.outcomes import FORMS_OF, Graded, ScoredAs
from evaluator.measures import ANSWERABLE, Measure, definition_of, parse_measure
from evaluator.measures.definitions import DEFINITIONS
from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.escaping import printable

_KINDS: dict[ScoredAs, str] = {
    "ranked": "a ranking",
    "set": "a set",
    "lines": "lines",
    "script": "a script",
}
_FOR_QRELS = ("ndcg@10", "map", "mrr", "precision@10", "recall@10", "recall@100")
_WITH_AND_WITHOUT_CUTOFF = ("precision", "recall")


def usual_measures(graded: Graded) -> list[Measure]:
    """List the measures that are reported when none is asked for, the headline first."""
    if graded.dataset is None:
        return [parse_measure(name) for name in _FOR_QRELS]
    if graded.scored_as == "script":
        task = graded.dataset.task
        own = [d.name for d in DEFINITIONS if task.operation in d.operations]
        if task.timed:
            own = dict.fromkeys([graded.headline, *(n for n in own if n != "failed_before")])
        return [parse_measure(name) for name in (*own, "tokens", "latency_p50")]
    quality = dict.fromkeys([graded.headline, *_reported(graded.scored_as, graded)])
    forms = [form + name for form in FORMS_OF[graded.scored_as] for name in quality]
    others = [*_reported("reach", graded), *_reported("cost", graded)]
    return [parse_measure(name) for name in (*forms, ANSWERABLE + graded.headline, *others)]


def _reported(family: str, graded: Graded) -> list[str]:
    measures = (Measure(d, "", k) for d in DEFINITIONS if d.family == family for k in d.reported_at)
    return [measure.name for measure in measures if measure.fits(graded)]


def chosen_measures(asked: Iterable[Measure], headline: str) -> list[Measure]:
    """List those asked for, with recall beside precision, and correctness beside cost."""
    chosen = []
    for measure in asked:
        chosen.append(measure)
        for name in measure.definition.beside:
            chosen.append(replace(measure, definition=definition_of(name, cut=bool(measure.k))))
    if all(m.definition.family == "cost" or m.definition.is_time for m in chosen):
        chosen.insert(0, parse_measure(headline))
    return list(dict.fromkeys(chosen))


def fitted(datasets: Iterable[Graded], asked: list[Measure]) -> list[tuple[Graded, list[Measure]]]:
    """Pair each dataset with the measures that fit it. Warn of one that none fits, and drop it.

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
