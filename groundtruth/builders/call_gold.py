"""These functions choose targets from the call graph, and turn its edges into gold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from groundtruth.builders.question import Label, Question
from groundtruth.builders.selection import ask_about, defined_once, symbol_id
from groundtruth.dataset.tables import LabelName
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import Edge, call_graph
from groundtruth.languages.calls.resolutions import Need
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.source import TYPES, Definition

MOST_ANSWERS = 100
"""A query with more answers would measure a tool's cap on results, not its graph."""
_CALLS_FOR_A_NEUTRAL = 5
"""One call of a name may be neutral, and one more for every so many calls."""
_NAME_PREFIX = re.compile(r"""["'](\w{2,})(?:["']\s*\+|%s|\{)""")
"""This matches the start of a name that the code computes, as in `"visit_" + kind`."""


def call_targets(
    parsed: ParsedCorpus, rng: SeededRandom, need: Need = "callers"
) -> list[Definition]:
    """Return the functions and methods that are called by their name, in seeded order."""
    covers = call_graph(parsed).resolutions.covers
    functions = (d for d in defined_once(parsed) if d.kind not in TYPES)
    named = (d for d in functions if not parsed.is_implicit(d) and d.name not in parsed.doubtful)
    return rng.shuffled((d for d in named if covers(d, need)), symbol_id)


def uncalled_functions(parsed: ParsedCorpus, among: Sequence[Definition]) -> Iterator[Definition]:
    """Yield the functions that nothing is seen to use, and that show no sign of a hidden call."""
    graph = call_graph(parsed)
    lines = (line for file in parsed.files.values() for line in file.lines)
    computed = tuple({prefix for line in lines for prefix in _NAME_PREFIX.findall(line)})
    imported = {d for r in graph.resolutions.all if r.site.role == "import" for d in r.targets}
    mentioned = {d for r in graph.resolutions.all if r.site.role != "import" for d in r.targets}
    for d in among:
        users = [user for user, edge in graph.callers[d].items() if edge.label != "decoy"]
        if not (
            d in mentioned
            or any(user.kind != "module" or d not in imported for user in users)
            or d.decorators
            or parsed.is_test(d)
            or d.name.startswith(computed)
            or graph.linker.may_be_dispatched_to(d)
        ):
            yield d


def labelled(edges: Mapping[Definition, Edge], label: LabelName) -> list[Definition]:
    return [definition for definition, edge in edges.items() if edge.label == label]


def count_callers(parsed: ParsedCorpus, target: Definition) -> int:
    """Count the definitions, other than the target, that are proved to call it."""
    return len({*labelled(call_graph(parsed).callers[target], "right")} - {target})


@shared
def _calls_by_name(parsed: ParsedCorpus) -> Mapping[str, Counter[Definition]]:
    """Count, for each name, how often each definition calls it."""
    graph = call_graph(parsed)
    calls: dict[str, Counter[Definition]] = defaultdict(Counter)
    for site in (r.site for r in graph.resolutions.all):
        line = parsed.files[site.path].lines[site.line - 1]
        if site.role in ("call", "decorator") or (site.role == "macro" and f"{site.name}(" in line):
            calls[site.name][graph.linker.answer_of(site.owner)] += 1
    return dict(calls)


def is_mostly_settled(
    parsed: ParsedCorpus, names: Iterable[str], edges: Mapping[Definition, Edge]
) -> bool:
    """Tell whether few enough of these names' calls lie in a definition that is only neutral.

    Where many do, listing every call of a name costs nothing, and the query cannot tell a tool
    that resolves calls from one that does not.
    """
    by_name = _calls_by_name(parsed)
    calls = [pair for name in set(names) for pair in by_name.get(name, {}).items()]
    neutral = sum(count for d, count in calls if d in edges and edges[d].label == "neutral")
    return neutral <= 1 + sum(count for _, count in calls) // _CALLS_FOR_A_NEUTRAL


def with_constructors(
    parsed: ParsedCorpus, definition: Definition, label: LabelName, number: int, why: str
) -> list[Label]:
    """Label a definition. A class's own constructors get the same label, as its alternatives."""
    ids = [definition.symbol_id]
    if definition.kind == "class":
        known = call_graph(parsed).resolutions.symbols
        own = (f"{definition.symbol_id}.{name}" for name in parsed.language.constructors)
        ids += [constructor for constructor in own if constructor in known]
    answer = number if label == "right" else None
    return [Label(each, definition.path, label, answer, why) for each in ids]


def ask_for_callers(
    parsed: ParsedCorpus, target: Definition, stratum: str, edges: Mapping[Definition, Edge]
) -> Question:
    """Make a question whose answers call the target, directly or not.

    A caller that is part of its parent, as `useCart.queryFn` is of `useCart`, shares its answer.
    """
    edges = dict(edges)
    answer_of = call_graph(parsed).linker.answer_of
    answers: dict[Definition, Definition] = {}
    for caller in labelled(edges, "right"):
        chain = [caller]
        while chain[-1].is_part_of_parent and (parent := chain[-1].parent) and parent != target:
            chain.append(answer_of(parent))
        answers |= dict.fromkeys(chain, chain[-1])
    for d in answers.keys() - labelled(edges, "right"):
        edges[d] = Edge("right", "the function around an object that holds a caller")
    return ask_with_edges(parsed, target, stratum, edges, answers)


def ask_with_edges(
    parsed: ParsedCorpus,
    target: Definition,
    stratum: str,
    edges: Mapping[Definition, Edge],
    answers: Mapping[Definition, Definition],
) -> Question:
    """Make a question about the target, whose gold is the definitions at the ends of the edges.

    Those that `answers` maps to one definition are one answer.
    """
    if target not in labelled(edges, "right"):
        edges = {**edges, target: Edge("neutral", "the target itself")}
    numbers: dict[Definition, int] = {}
    gold = []
    for d in sorted(edges, key=lambda d: (edges[d].label != "right", d.symbol_id)):
        number = numbers.setdefault(answers.get(d, d), len(numbers) + 1)
        gold += with_constructors(parsed, d, edges[d].label, number, edges[d].why)
    return ask_about(parsed, target, stratum, gold)
