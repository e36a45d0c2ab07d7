"""The callees task asks what a function calls.

Each stratum has a quota, beside those of `across_files`.
"""

from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.call_gold import MOST_ANSWERS, ask_with_edges, call_targets, labelled
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import Edge, call_graph
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.source import Definition
from groundtruth.tasks import TASKS


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    uses: dict[Definition, list[Resolution]] = defaultdict(list)
    for resolution in call_graph(parsed).resolutions.all:
        if resolution.site.role in ("call", "macro"):
            uses[resolution.site.owner].append(resolution)
    targets = call_targets(parsed, rng, "callees")
    strata = {
        d: _stratum(parsed, d, [r for r in uses[d] if r.site.role == "call"]) for d in targets
    }

    def asked(stratum: str) -> Iterator[Question]:
        for target in (d for d in strata if strata[d] == stratum):
            edges = _with_declarations(parsed, _callees(parsed, target), uses[target])
            yield ask_with_edges(parsed, target, stratum, edges, {})

    groups = {stratum: asked(stratum) for stratum in TASKS["callees"].strata}
    return across_files(groups, quotas, rng)


@shared
def aliases_of_unseen(parsed: ParsedCorpus) -> set[str]:
    """Return the other names of what may be defined in a file that could not be read."""
    return {alias for name in parsed.unseen for alias in parsed.aliases.get(name, ())}


@shared
def _with_body(parsed: ParsedCorpus) -> set[str]:
    return {d.symbol_id for d in parsed.definitions if d.has_body}


def _callees(parsed: ParsedCorpus, target: Definition) -> dict[Definition, Edge]:
    """Return a function's edges. A signature never runs, so no tool is made to name one."""
    edges = dict(call_graph(parsed).callees[target])
    for d in labelled(edges, "right"):
        if d.symbol_id not in _with_body(parsed):
            edges[d] = Edge("neutral", "a signature without a body")
    return edges


def _with_declarations(
    parsed: ParsedCorpus, edges: dict[Definition, Edge], uses: list[Resolution]
) -> dict[Definition, Edge]:
    """Excuse a hit on the line that declares a variable, a variant or a macro that is called."""
    graph = call_graph(parsed)
    places = (place for resolution in uses for place in resolution.variables)
    owners = (graph.resolutions.owners.get(path, {}).get(line) for path, line, _ in places)
    declaring = map(graph.linker.answer_of, filter(None, owners))
    excused = dict.fromkeys(declaring, Edge("neutral", "it declares something that is called"))
    return edges | {d: excused[d] for d in excused if d not in edges or edges[d].label == "decoy"}


def _stratum(parsed: ParsedCorpus, target: Definition, calls: list[Resolution]) -> str | None:
    edges = _callees(parsed, target)
    names = {resolution.site.name for resolution in calls}
    if names & parsed.doubtful or names & aliases_of_unseen(parsed):
        return None
    if not (right := labelled(edges, "right")):
        is_settled = all(r.outcome == "external" and not r.ran for r in calls)
        return "none" if calls and is_settled and not labelled(edges, "neutral") else None
    if right == [target] or len(right) > MOST_ANSWERS:
        return None
    is_ambiguous = any(len(parsed.by_name.get(name, [])) > 1 for name in names)
    return "ambiguous" if is_ambiguous else "unique"
