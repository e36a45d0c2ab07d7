"""What the call-graph tasks share: which functions are asked about, and edges as gold."""

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter

from groundtruth.builders.question import Label, Question, pointing_at, within_limits
from groundtruth.dataset.tables import LabelName
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import Edge, call_graph
from groundtruth.languages.calls.sample import Need
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition

MOST_ANSWERS = 100
"""More would measure a tool's cap on results, not its graph."""


def functions(parsed: ParsedCorpus) -> list[Definition]:
    """The functions and methods that are defined once, so that a name and a line agree on them."""
    rows = Counter((d.path, d.qualname) for d in parsed.definitions)
    written = (d for d in parsed.definitions if d.kind not in TYPES and d.has_body)
    return [d for d in written if rows[d.path, d.qualname] == 1]


def targets(parsed: ParsedCorpus, rng: SeededRandom, need: Need = "callers") -> list[Definition]:
    """Those that are called by their name, in seeded order."""
    covers = call_graph(parsed).resolutions.covers
    askable = [
        d
        for d in functions(parsed)
        if not parsed.is_implicit(d) and d.name not in parsed.doubtful and covers(d, need)
    ]
    return rng.shuffled(askable, attrgetter("symbol_id"))


def labelled(edges: Mapping[Definition, Edge], label: LabelName) -> list[Definition]:
    return [definition for definition, edge in edges.items() if edge.label == label]


def rows(
    parsed: ParsedCorpus, answer: Definition, label: LabelName, number: int, why: str
) -> list[Label]:
    """A class comes with its own constructors, as alternatives."""
    ids = [answer.symbol_id]
    if answer.kind == "class":
        known = call_graph(parsed).resolutions.symbols
        own = (f"{answer.symbol_id}.{name}" for name in parsed.language.constructors)
        ids += [symbol_id for symbol_id in own if symbol_id in known]
    return [Label(i, answer.path, label, number if label == "right" else None, why) for i in ids]


def ask_about(
    parsed: ParsedCorpus,
    target: Definition,
    stratum: str,
    edges: Mapping[Definition, Edge],
    depth: int | None = None,
) -> Question:
    edges = dict(edges)
    if target not in labelled(edges, "right"):
        edges[target] = Edge("neutral", "the target itself")
    ordered = sorted(edges, key=lambda d: (edges[d].label != "right", d.symbol_id))
    labels = [
        row
        for number, answer in enumerate(ordered, 1)
        for row in rows(parsed, answer, edges[answer].label, number, edges[answer].why)
    ]
    return pointing_at(parsed, target, stratum, labels, depth)


def mixed(questions: Iterable[Question], rng: SeededRandom) -> list[Question]:
    """In an order that hides the strata, and within the limits on tests and on empty answers."""
    shuffled = rng.branch("order").shuffled(questions, lambda q: f"{q.path} {q.line} {q.name}")
    return within_limits(shuffled)
