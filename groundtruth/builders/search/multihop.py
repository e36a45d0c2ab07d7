"""The multihop task: a described definition, with one in another file that it leads to."""

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import attrgetter

from groundtruth.builders.drawing import labels
from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.described import (
    TWO_PACKAGES,
    answer,
    ask,
    fits_only,
    in_dependency,
    may_fit,
    shuffled,
    sources,
    spread,
    which_twin,
)
from groundtruth.builders.search.descriptions import Description, Descriptions
from groundtruth.builders.targets import labelled
from groundtruth.corpora.quoting.reference_docs import docs_of
from groundtruth.languages.calls.call_graph import Edge, call_graph
from groundtruth.languages.source import Definition

_TOTAL = 300
_MOST_REPEATS = 3
"""Of one second answer in a stratum, so that naming a much-used helper or base earns little."""
_MOST_SECONDS = 2
_symbol_id = attrgetter("symbol_id")

Hop = tuple[Question, Definition]
"""A question, and its second answer."""


def parts(order: Order) -> Iterator[Part]:
    candidates = {}
    # Resolving Django's calls would make a rebuild minutes longer, and the others give enough.
    for source in (s for s in sources(order) if order.repo or not docs_of(s)):
        descriptions = Descriptions(source)
        candidates[descriptions] = list(_across_files(descriptions, order))
    if order.split == "test" and not order.repo:
        descriptions = Descriptions(*TWO_PACKAGES)
        candidates[descriptions] = [
            *_into_dependency(descriptions),
            *_out_of_dependency(descriptions),
            *(q for q in _across_files(descriptions, order) if in_dependency(q.aimed_at)),
        ]
    return spread(candidates, _TOTAL, order)


def _across_files(descriptions: Descriptions, order: Order) -> Iterator[Question]:
    repeats: Counter[tuple[str, Definition]] = Counter()
    for description in shuffled(descriptions, order):
        if not _is_one_place(descriptions, description):
            continue
        target = description.target
        has_twins = descriptions.likeness.twins(target)
        opening = f"{{}} {which_twin(descriptions, target)}" if has_twins else "{}"
        hops = _bases if target.kind == "class" else _callees
        for question, second in hops(descriptions, description, opening):
            repeats[question.stratum, second] += 1
            if repeats[question.stratum, second] <= _MOST_REPEATS:
                yield question


def _callees(descriptions: Descriptions, description: Description, opening: str) -> Iterator[Hop]:
    target, graph = description.target, call_graph(descriptions.parsed)
    if not graph.resolutions.covers(target, "callees"):
        return
    edges = graph.callees[target]
    elsewhere = [d for d in labelled(edges, "right") if d.path != target.path]
    called = [d for d in elsewhere if edges[d].on_each_call and descriptions.likeness.has_code(d)]
    if len(elsewhere) == 1 and called:
        frame = f"{opening} Find that code, and what it calls in another file of the project."
        gold = _gold(descriptions, target, called, "called by the first", edges)
        yield ask("calls", frame, [description], gold), called[0]
    described = filter(None, map(descriptions.usable.get, sorted(called, key=_symbol_id)))
    for second in [d for d in described if _is_one_place(descriptions, d)][:_MOST_SECONDS]:
        frame = f"{opening} Find that code, and this code that it calls: {{}}"
        gold = _gold(descriptions, target, [second.target], "described, and called by it", {})
        yield ask("both_described", frame, [description, second], gold), second.target


def _bases(descriptions: Descriptions, description: Description, opening: str) -> Iterator[Hop]:
    target, resolver = description.target, descriptions.parsed.resolver
    bases = [resolver.resolve(base, target.parent or target) for base in target.bases]
    elsewhere = [b for b in bases if isinstance(b, Definition) and b.path != target.path]
    if None in bases or len(elsewhere) != 1 or elsewhere[0].kind != "class":
        return
    ancestors = [d for d in resolver.mro(target) or [] if isinstance(d, Definition)]
    edges = dict.fromkeys(ancestors, Edge("neutral", "another of its ancestors"))
    frame = f"{opening} Find that class, and its base class in another file of the project."
    gold = _gold(descriptions, target, elsewhere, "a base of the first", edges)
    yield ask("inherits", frame, [description], gold), elsewhere[0]


def _into_dependency(descriptions: Descriptions) -> Iterator[Question]:
    """By name, since none of the functions of httpx that call httpcore has a docstring."""
    for caller, edges in call_graph(descriptions.parsed).callees.items():
        called = [d for d in labelled(edges, "right") if in_dependency(d.path)]
        if called and caller.kind != "module" and not in_dependency(caller.path):
            name = f"{caller.qualname}.__init__" if caller.kind == "class" else caller.qualname
            text = f"Find {name} in {_package(caller)}, and what it calls in {_package(called[0])}."
            gold = _gold(descriptions, caller, called, "called by the first", edges, "named")
            yield ask("cross_package", text, [], gold)


def _out_of_dependency(descriptions: Descriptions) -> Iterator[Question]:
    """By name as well, since httpcore gives several of these definitions one docstring."""
    for target, description in descriptions.usable.items():
        edges = call_graph(descriptions.parsed).callers[target]
        callers = [d for d in labelled(edges, "right") if not in_dependency(d.path)]
        if callers and in_dependency(target.path):
            frame = (
                f"{{}} Find that code, {target.qualname} in {_package(target)}, "
                f"and what calls it in {_package(callers[0])}."
            )
            gold = _gold(descriptions, target, callers, "calls the first", edges)
            yield ask("cross_package", frame, [description], gold)


def _is_one_place(descriptions: Descriptions, description: Description) -> bool:
    """A copy of the target may call other code, or be called by none."""
    target, likeness = description.target, descriptions.likeness
    return not likeness.copies(target) and fits_only(
        descriptions, description, likeness.twins(target)
    )


def _gold(
    descriptions: Descriptions,
    target: Definition,
    reached: list[Definition],
    why: str,
    edges: Mapping[Definition, Edge],
    how: str = "described",
) -> list[Label]:
    gold = answer(descriptions, [target], 1, how)
    for number, definition in enumerate(sorted(reached, key=_symbol_id), 2):
        gold += answer(descriptions, [definition], number, why)
    for definition in labelled(edges, "neutral"):
        gold += labels([definition], "neutral", edges[definition].why)
    return gold + may_fit(descriptions, target)


def _package(definition: Definition) -> str:
    return definition.path.partition("/")[0]
