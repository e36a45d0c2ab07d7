"""The callees task: what does this function call?"""

from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.question import Question, first_of
from groundtruth.builders.targets import MOST_ANSWERS, ask_about, labelled, mixed, targets
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_CEILINGS = {"ambiguous": 50, "unique": 45, "none": 5}


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    graph = call_graph(parsed)
    calls: dict[Definition, list[Resolution]] = defaultdict(list)
    for resolution in graph.resolutions.calls:
        calls[resolution.site.owner].append(resolution)
    strata = {d: _stratum(parsed, d, calls[d]) for d in targets(parsed, rng, "callees")}

    def asked(stratum: str) -> Iterator[Question]:
        for target in (d for d in strata if strata[d] == stratum):
            yield ask_about(parsed, target, stratum, graph.callees[target])

    return mixed([q for s, ceiling in _CEILINGS.items() for q in first_of(asked(s), ceiling)], rng)


def _stratum(parsed: ParsedCorpus, target: Definition, calls: list[Resolution]) -> str | None:
    edges = call_graph(parsed).callees[target]
    names = {resolution.site.name for resolution in calls}
    if names & parsed.doubtful:
        return None
    if not (right := labelled(edges, "right")):
        is_settled = all(r.outcome == "external" and not r.ran for r in calls)
        return "none" if calls and is_settled and not labelled(edges, "neutral") else None
    if right == [target] or len(right) > MOST_ANSWERS:
        return None
    is_ambiguous = any(len(parsed.by_name.get(name, [])) > 1 for name in names)
    return "ambiguous" if is_ambiguous else "unique"
