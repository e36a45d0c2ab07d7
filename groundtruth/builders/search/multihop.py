"""The multihop task asks for a described definition, and one in another file that it leads to.

Its quotas are `total`, `per_file` and `fewest_files`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from groundtruth.builders.call_gold import labelled
from groundtruth.builders.labels import neutral
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.search.descriptions import DescribedCorpus, Description
from groundtruth.builders.search.gold import may_fit, whole_answer
from groundtruth.builders.search.text_questions import ask, described_corpora, sample_strata
from groundtruth.builders.selection import symbol_id
from groundtruth.languages.calls.call_graph import Edge, call_graph
from groundtruth.languages.source import Definition

_MOST_REPEATS = 3
"""A second answer occurs at most so often in a stratum, so that a much-used helper earns little."""
_MOST_CALLEES = 2

Hop = tuple[Question, Definition]
"""A hop is a question with its second answer."""


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for corpus in described_corpora(plan):
        yield sample_strata(corpus, _across_files(corpus, plan), plan)


def _across_files(corpus: DescribedCorpus, plan: BuildPlan) -> Iterator[Question]:
    repeats: Counter[tuple[str, Definition]] = Counter()
    for description in corpus.shuffled(plan):
        if not _is_unambiguous(corpus, description):
            continue
        target = description.target
        has_twins = corpus.similar.twins(target)
        opening = f"{{}} {corpus.similar.which_twin(target)}" if has_twins else "{}"
        hops = _bases if target.kind == "class" else _callees
        for question, second in hops(corpus, description, opening):
            repeats[question.stratum, second] += 1
            if repeats[question.stratum, second] <= _MOST_REPEATS:
                yield question


def _callees(corpus: DescribedCorpus, description: Description, opening: str) -> Iterator[Hop]:
    target, graph = description.target, call_graph(corpus.parsed)
    if not graph.resolutions.covers(target, "callees"):
        return
    edges = graph.callees[target]
    elsewhere = [d for d in labelled(edges, "right") if d.path != target.path]
    called = [d for d in elsewhere if edges[d].on_each_call and corpus.similar.has_code(d)]
    if len(elsewhere) == 1 and called:
        template = f"{opening} Find that code, and what it calls in another file of the project."
        gold = _gold(corpus, target, called, "called by the first", edges)
        yield ask("calls", template, [description], gold), called[0]
    described = filter(None, map(corpus.descriptions.get, sorted(called, key=symbol_id)))
    for second in [d for d in described if _is_unambiguous(corpus, d)][:_MOST_CALLEES]:
        template = f"{opening} Find that code, and this code that it calls: {{}}"
        gold = _gold(corpus, target, [second.target], "described, and called by it", {})
        yield ask("both_described", template, [description, second], gold), second.target


def _bases(corpus: DescribedCorpus, description: Description, opening: str) -> Iterator[Hop]:
    target, resolver = description.target, corpus.parsed.resolver
    bases = [resolver.resolve(base, target.parent or target) for base in target.bases]
    elsewhere = [b for b in bases if isinstance(b, Definition) and b.path != target.path]
    if None in bases or len(elsewhere) != 1 or elsewhere[0].kind != "class":
        return
    ancestors = [d for d in resolver.mro(target) or [] if isinstance(d, Definition)]
    edges = dict.fromkeys(ancestors, Edge("neutral", "another of its ancestors"))
    template = f"{opening} Find that class, and its base class in another file of the project."
    gold = _gold(corpus, target, elsewhere, "a base of the first", edges)
    yield ask("inherits", template, [description], gold), elsewhere[0]


def _is_unambiguous(corpus: DescribedCorpus, description: Description) -> bool:
    """A copy of the target may call other code, or be called by none."""
    target, similar = description.target, corpus.similar
    return not similar.copies(target) and corpus.fits_only(description, similar.twins(target))


def _gold(
    corpus: DescribedCorpus,
    target: Definition,
    reached: list[Definition],
    why: str,
    edges: Mapping[Definition, Edge],
) -> list[Label]:
    gold = whole_answer(corpus, [target], "described")
    for number, definition in enumerate(sorted(reached, key=symbol_id), 2):
        gold += whole_answer(corpus, [definition], why, number)
    for definition in labelled(edges, "neutral"):
        gold += neutral([definition], edges[definition].why)
    return gold + may_fit(corpus, target)
