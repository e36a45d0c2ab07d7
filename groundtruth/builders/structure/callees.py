"""The callees task asks what a function calls. Each stratum has a quota."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from groundtruth.builders.call_gold import MOST_ANSWERS, ask_with_edges, call_targets, labelled
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import final_order, first_of
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.source import Definition
from groundtruth.tasks import TASKS


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    graph = call_graph(parsed)
    calls: dict[Definition, list[Resolution]] = defaultdict(list)
    for resolution in graph.resolutions.calls:
        calls[resolution.site.owner].append(resolution)
    strata = {d: _stratum(parsed, d, calls[d]) for d in call_targets(parsed, rng, "callees")}

    def asked(stratum: str) -> Iterator[Question]:
        for target in (d for d in strata if strata[d] == stratum):
            yield ask_with_edges(parsed, target, stratum, graph.callees[target])

    samples = (first_of(asked(stratum), quotas[stratum]) for stratum in TASKS["callees"].strata)
    return final_order(chain.from_iterable(samples), rng)


@shared
def aliases_of_unseen(parsed: ParsedCorpus) -> set[str]:
    """Return the other names of what may be defined in a file that could not be read."""
    return {alias for name in parsed.unseen for alias in parsed.aliases.get(name, ())}


def _stratum(parsed: ParsedCorpus, target: Definition, calls: list[Resolution]) -> str | None:
    edges = call_graph(parsed).callees[target]
    names = {resolution.site.name for resolution in calls}
    if names & parsed.doubtful:
        return None
    if parsed.corpus.edition > 1 and names & aliases_of_unseen(parsed):
        return None
    if not (right := labelled(edges, "right")):
        is_settled = all(r.outcome == "external" and not r.ran for r in calls)
        return "none" if calls and is_settled and not labelled(edges, "neutral") else None
    if right == [target] or len(right) > MOST_ANSWERS:
        return None
    is_ambiguous = any(len(parsed.by_name.get(name, [])) > 1 for name in names)
    return "ambiguous" if is_ambiguous else "unique"
