"""The impact task: what reaches this function within two calls?"""

from collections.abc import Iterator

from groundtruth.builders.question import Question, first_of
from groundtruth.builders.targets import MOST_ANSWERS, ask_about, labelled, mixed, targets
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import CallGraph, Edge, call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_DEPTH = 2
_CEILINGS = {"plain": 25, "decoys": 25}


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    graph = call_graph(parsed)
    drawn = targets(parsed, rng, "impact")

    def asked(stratum: str) -> Iterator[Question]:
        for target in drawn:
            if not (direct := labelled(graph.callers[target], "right")):
                continue
            edges = reach(graph, target)
            has_decoys = bool({*labelled(edges, "decoy")} - {target})
            # With no answer two calls away, this would be the callers task again.
            is_deep = len(direct) < len(labelled(edges, "right")) <= MOST_ANSWERS
            if is_deep and stratum == ("decoys" if has_decoys else "plain"):
                yield ask_about(parsed, target, stratum, edges, _DEPTH)

    return mixed([q for s, ceiling in _CEILINGS.items() for q in first_of(asked(s), ceiling)], rng)


def reach(graph: CallGraph, target: Definition) -> dict[Definition, Edge]:
    """Each definition within two edges of the target, by the best of its ways there."""
    found = dict(graph.callers[target])
    for middle, first in graph.callers[target].items():
        if first.label == "decoy":
            continue
        is_sure = first.label == "right" and first.on_each_call
        for caller, second in graph.callers[middle].items():
            if caller is target or (second.label == "decoy" and not is_sure):
                continue
            label = second.label if is_sure else "neutral"
            why = second.why if is_sure else "no sure call of the target"
            edge = Edge(label, f"through {middle.qualname}: {why}")
            if caller not in found or edge.strength > found[caller].strength:
                found[caller] = edge
    return found
