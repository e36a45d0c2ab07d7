"""The callers task asks who calls a function.

Each stratum has a quota, beside those of `across_files`, but `decoys` and `unresolved` share
`with_decoys`.
"""

from collections.abc import Iterator, Sequence

from groundtruth.builders import call_gold
from groundtruth.builders.call_gold import MOST_ANSWERS, ask_for_callers, count_callers, labelled
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import CallGraph, call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MANY_CALLERS = 5
_TRACED_OF_A_NAME = 2
"""One call may enter a dozen overrides, and asking about each would repeat one question."""


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    graph = call_graph(parsed)
    targets = [
        d
        for d in call_gold.call_targets(parsed, rng)
        if call_gold.is_mostly_settled(parsed, [d.name], graph.callers[d])
    ]
    traced = {callee for caller, callee in _only_traced(graph) if caller is not callee}
    unresolved = {r.site.name for r in graph.resolutions.calls if r.outcome == "unresolved"}
    groups: dict[str, list[Definition]] = {
        name: [] for name in ("traced", "with_decoys", "other_files", "plain")
    }
    for d in (d for d in targets if 0 < count_callers(parsed, d) <= MOST_ANSWERS):
        if d in traced:
            if sum(other.name == d.name for other in groups["traced"]) < _TRACED_OF_A_NAME:
                groups["traced"].append(d)
        elif {*labelled(graph.callers[d], "decoy")} - {d}:
            groups["with_decoys"].append(d)
        elif any(caller.path != d.path for caller in labelled(graph.callers[d], "right")):
            groups["other_files"].append(d)
        else:
            groups["plain"].append(d)

    def asked(group: str) -> Iterator[Question]:
        for d in _rare_kinds_first(parsed, groups[group]):
            kind = "unresolved" if d.name in unresolved else "decoys"
            stratum = kind if group == "with_decoys" else group
            yield ask_for_callers(parsed, d, stratum, graph.callers[d])

    uncalled = (
        ask_for_callers(parsed, d, "uncalled", graph.callers[d])
        for d in call_gold.uncalled_functions(parsed, targets)
    )
    pools = {group: asked(group) for group in groups} | {"uncalled": uncalled}
    return across_files(pools, quotas, rng)


def _only_traced(graph: CallGraph) -> set[tuple[Definition, Definition]]:
    """Return each caller and callee that a trace proves, and the oracle joins at no site."""
    answer_of = graph.linker.answer_of
    traced, resolved = set(), set()
    for r in graph.resolutions.calls:
        caller = answer_of(r.site.owner)
        traced.update((caller, answer_of(d)) for d in graph.linker.ran_by_name(r))
        resolved.update((caller, answer_of(d)) for d in r.targets)
    return traced - resolved


def _rare_kinds_first(parsed: ParsedCorpus, group: Sequence[Definition]) -> list[Definition]:
    """Put first a few functions with an alias or many callers, which a plain sample would miss."""
    graph = call_graph(parsed)
    aliases = {d for r in graph.resolutions.calls for d in r.targets if d.name != r.site.name}
    aliased = [d for d in group if d in aliases]
    popular = [d for d in group if len(labelled(graph.callers[d], "right")) >= _MANY_CALLERS]
    return list(dict.fromkeys([*aliased[:3], *popular[:5], *group]))
