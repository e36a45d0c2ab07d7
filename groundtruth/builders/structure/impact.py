"""The impact task asks what reaches a function within two calls.

Each stratum has a quota, beside those of `across_files`.
"""

from collections.abc import Iterator
from dataclasses import replace

from groundtruth.builders.call_gold import (
    MOST_ANSWERS,
    ask_for_callers,
    call_targets,
    is_mostly_settled,
    labelled,
)
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import CallGraph, Edge, call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_DEPTH = 2


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    graph = call_graph(parsed)
    targets = call_targets(parsed, rng, "impact")

    def asked(stratum: str) -> Iterator[Question]:
        for target in targets:
            if not (direct := labelled(graph.callers[target], "right")):
                continue
            if _has_unseen_callers(parsed, graph.callers[target]):
                continue
            edges = reach(graph, target)
            has_decoys = bool({*labelled(edges, "decoy")} - {target})
            # With no answer two calls away, this would be the callers task again.
            is_deep = len(direct) < len(labelled(edges, "right")) <= MOST_ANSWERS
            if not is_deep or stratum != ("decoys" if has_decoys else "plain"):
                continue
            on_the_way = [d for d, edge in graph.callers[target].items() if edge.label != "decoy"]
            if is_mostly_settled(parsed, [target.name], graph.callers[target]) and (
                is_mostly_settled(parsed, (d.name for d in [target, *on_the_way]), edges)
            ):
                yield replace(ask_for_callers(parsed, target, stratum, edges), depth=_DEPTH)

    return across_files({stratum: asked(stratum) for stratum in ("decoys", "plain")}, quotas, rng)


def _has_unseen_callers(parsed: ParsedCorpus, direct: dict[Definition, Edge]) -> bool:
    """Tell whether a file that could not be read may call one of these callers."""
    callers = (d for d, edge in direct.items() if edge.label != "decoy")
    return any((d.holder if parsed.is_implicit(d) else d.name) in parsed.unseen for d in callers)


def reach(graph: CallGraph, target: Definition) -> dict[Definition, Edge]:
    """Return each definition within two edges of the target, labelled by its strongest path."""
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
