"""The codegen task asks for a function's body, given its signature and docstring.

It asks about every function that has a stored proof. Its quotas, such as `flask/well_known`, say
how many `groundtruth prove` looks for. A corpus's tests must be quick, and need no server.
"""

import ast
from collections import Counter
from collections.abc import Iterator

from groundtruth.builders.labels import answer
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Question, Quotas
from groundtruth.builders.search.similar import SimilarDefinitions
from groundtruth.builders.with_model.grounding import older_release
from groundtruth.builders.with_model.proofs import stored_proofs
from groundtruth.corpora.derived import hollowed
from groundtruth.corpora.pins import pins
from groundtruth.corpora.quoting.quotes import lines_of, reference
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.bodies import code_of, function_in, names_used, statements
from groundtruth.languages.python.docstrings import Function
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_FEWEST_WORDS = 6
_LINES = range(3, 41)


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for original in plan.parsed_corpora():
        name, proofs = original.corpus.name, stored_proofs(original.corpus)
        shown = plan.parse(hollowed.derive(name, *sorted(proofs.tests)))
        questions = [
            _question(shown, target, stratum, proofs.summary(target.symbol_id))
            for target, stratum in candidates(original, plan.quotas).items()
            if target.symbol_id in proofs.tests
        ]
        dropped = [
            {"corpus": shown.corpus.name, "path": symbol_id, "why": why}
            for symbol_id, why in proofs.refused.items()
        ]
        yield CorpusQuestions(
            shown, plan.rng(name).shuffled(questions, lambda q: q.quote or ""), dropped
        )


def candidates(parsed: ParsedCorpus, quotas: Quotas) -> dict[Definition, str]:
    """Return the stratum of each documented function whose body stands nowhere else."""
    trees, similar = trees_of(parsed), SimilarDefinitions(parsed)
    functions = {d: node for d, node in trees.nodes.items() if isinstance(node, Function)}
    bodies = Counter(code_of(statements(node)) for node in functions.values())
    fit = {
        d: node
        for d, node in functions.items()
        if _stands_alone(d)
        and not parsed.is_test(d)
        and not parsed.reader.is_special_name(d.name)
        and len((ast.get_docstring(node) or "").split()) >= _FEWEST_WORDS
        and len((code := code_of(statements(node))).splitlines()) in _LINES
        and bodies[code] == 1
        and not similar.twins(d)
    }
    if f"{parsed.corpus.name}/niche" in quotas:
        return dict.fromkeys(fit, "niche")
    earlier = {
        (d.name, _uses(node))
        for d, node in trees_of(older_release(parsed)).nodes.items()
        if isinstance(node, Function)
    }
    return {d: _stratum(d.name, _uses(node), earlier) for d, node in fit.items()}


def _stratum(name: str, uses: frozenset[str], earlier: set[tuple[str, frozenset[str]]]) -> str:
    is_known = any(name == then and uses <= used for then, used in earlier)
    return "well_known" if is_known else "version_specific"


def _uses(function: Function) -> frozenset[str]:
    return frozenset(names_used(statements(function)))


def _stands_alone(definition: Definition) -> bool:
    """Say whether it is defined once, directly in a module or in classes that are."""
    if (parent := definition.parent) is None:
        return True
    is_plain = not definition.is_conditional and len(parent.bindings[definition.name]) == 1
    return is_plain and parent.kind in ("module", "class") and _stands_alone(parent)


def _question(shown: ParsedCorpus, target: Definition, stratum: str, why: str) -> Question:
    corpus = shown.corpus
    assert corpus.derivation
    source = corpus.files[target.path]
    stub = function_in(source, target.qualname)
    first = min(node.lineno for node in [stub, *stub.decorator_list])
    last = stub.body[0].end_lineno or first
    pin = pins()[corpus.derivation.call[1]]
    release = f"{pin.project or pin.name} {pin.version}"
    template = f"In {release}, write the body of {target.qualname}, in {target.path}.\n\n{{}}"
    return Question(
        stratum=stratum,
        cluster=target.path,
        labels=answer([target], why),
        text=template.format(lines_of(source, first, last)),
        quote=reference(template, [f"{target.path}:{first}-{last}"]),
    )
