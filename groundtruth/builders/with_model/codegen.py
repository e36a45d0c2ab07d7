"""The codegen task: write a function's body again, from its signature and docstring."""

import ast
from collections import Counter
from collections.abc import Iterator

from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.likeness import Likeness
from groundtruth.builders.with_model.older import older_survey
from groundtruth.builders.with_model.proofs import stored_proofs
from groundtruth.corpora.bodies import Function, code_of, function_in, names_used, statements
from groundtruth.corpora.corpus import pinned_corpus, pins
from groundtruth.corpora.derived import hollowed
from groundtruth.corpora.quoting.quotes import lines_of, reference
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.reader import is_dunder
from groundtruth.languages.python.trees import Trees
from groundtruth.languages.source import Definition

QUOTAS = {
    "click-8": {"well_known": 10, "version_specific": 10},
    "flask": {"well_known": 14, "version_specific": 14},
    "mako": {"niche": 24},
    "requests": {"well_known": 4, "version_specific": 4},
}
"""The most tasks to prove, by corpus and tier. These suites are quick, and need no server."""

_FEWEST_WORDS = 6
_LINES = range(3, 41)


def parts(order: Order) -> Iterator[Part]:
    for name in QUOTAS:
        if (pins()[name].split == "dev") == (order.split == "dev"):
            original = ParsedCorpus(pinned_corpus(name))
            proofs, tiers = stored_proofs(original.corpus), candidates(original)
            shown = ParsedCorpus(hollowed.derive(name, *sorted(proofs.tests)))
            questions = [
                _question(shown, target, tier, proofs.summary(target.symbol_id))
                for target, tier in tiers.items()
                if target.symbol_id in proofs.tests
            ]
            dropped = [
                {"corpus": shown.corpus.name, "path": symbol_id, "why": why}
                for symbol_id, why in proofs.refused.items()
            ]
            yield Part(shown, order.rng(name).shuffled(questions, lambda q: q.quote or ""), dropped)


def candidates(parsed: ParsedCorpus) -> dict[Definition, str]:
    """With its tier, each documented function whose body stands nowhere else in the corpus."""
    trees = Trees(parsed)
    likeness = Likeness(parsed, trees)
    functions = {d: node for d, node in trees.nodes.items() if isinstance(node, Function)}
    bodies = Counter(code_of(statements(node)) for node in functions.values())
    fit = {
        d: node
        for d, node in functions.items()
        if _stands_alone(d)
        and not parsed.is_test(d)
        and not is_dunder(d.name)
        and len((ast.get_docstring(node) or "").split()) >= _FEWEST_WORDS
        and len((code := code_of(statements(node))).splitlines()) in _LINES
        and bodies[code] == 1
        and not likeness.twins(d)
    }
    if "niche" in QUOTAS[parsed.corpus.name]:
        return dict.fromkeys(fit, "niche")
    earlier = {
        (d.name, _uses(node))
        for d, node in Trees(older_survey(parsed.corpus.name)).nodes.items()
        if isinstance(node, Function)
    }
    return {d: _tier(d.name, _uses(node), earlier) for d, node in fit.items()}


def _tier(name: str, uses: frozenset[str], earlier: set[tuple[str, frozenset[str]]]) -> str:
    is_known = any(name == then and uses <= used for then, used in earlier)
    return "well_known" if is_known else "version_specific"


def _uses(function: Function) -> frozenset[str]:
    return frozenset(names_used(statements(function)))


def _stands_alone(definition: Definition) -> bool:
    """Whether it is defined once, directly in a module or in classes that are."""
    if (parent := definition.parent) is None:
        return True
    is_plain = not definition.is_conditional and len(parent.bindings[definition.name]) == 1
    return is_plain and parent.kind in ("module", "class") and _stands_alone(parent)


def _question(shown: ParsedCorpus, target: Definition, tier: str, why: str) -> Question:
    corpus = shown.corpus
    assert corpus.derivation
    source = corpus.files[target.path]
    stub = function_in(source, target.qualname)
    first = min(node.lineno for node in [stub, *stub.decorator_list])
    last = stub.body[0].end_lineno or first
    pin = pins()[corpus.derivation.call[1]]
    release = f"{pin.project or pin.name} {pin.version}"
    frame = f"In {release}, write the body of {target.qualname}, in {target.path}.\n\n{{}}"
    return Question(
        stratum=tier,
        aimed_at=target.path,
        name=None,
        scope=None,
        labels=[Label(target.symbol_id, target.path, "right", 1, why)],
        about_tests=False,
        text=frame.format(lines_of(source, first, last)),
        quote=reference(frame, [f"{target.path}:{first}-{last}"]),
    )
