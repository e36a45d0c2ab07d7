"""The returns task asks which class a function returns.

Its quotas are those of `across_files`, with a group for each stratum.
"""

import ast
import re
from collections.abc import Iterator

from groundtruth.builders.labels import answer, decoys, first_labels, neutral
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files, ask_about, by_stratum, targets
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import hierarchy_of
from groundtruth.languages.python.returns import Returns
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    return across_files(by_stratum(candidates(parsed), rng), quotas, rng)


def candidates(parsed: ParsedCorpus) -> Iterator[Question]:
    trees = trees_of(parsed)
    hierarchy = hierarchy_of(parsed)
    returns = Returns(parsed, trees)
    for target in targets(parsed, "function", "method"):
        if target not in trees.nodes:
            continue
        annotation = returns.annotation(target)
        cls = returns.declared(target) if annotation else returns.proved(target)
        if cls is None:
            continue
        why = "the annotation names it" if annotation else "every return makes one"
        gold = answer([cls, *_constructors(cls)], why)
        gold += neutral([target], "the function itself")
        if annotation:
            made = filter(None, [returns.proved(target)])
            gold += neutral(made, "what the body makes")
            gold += neutral(hierarchy.possible_descendants(cls), "a subclass of it")
            arguments = _type_arguments(annotation, parsed)
            gold += neutral(arguments, "a type argument in the annotation")
        gold += decoys(parsed.by_name[cls.name], "another definition of that name")
        stratum = "annotated" if annotation else "inferred"
        yield ask_about(parsed, target, stratum, sorted(first_labels(gold)))


def _constructors(cls: Definition) -> list[Definition]:
    bound = [*cls.bindings.get("__init__", []), *cls.bindings.get("__new__", [])]
    return [binding for binding in bound if isinstance(binding, Definition)]


def _type_arguments(annotation: ast.expr, parsed: ParsedCorpus) -> list[Definition]:
    """Return the classes that a generic's brackets may name. A union is not a generic here."""
    text = re.sub(r"\b(Optional|Union)\[", "", ast.unparse(annotation))
    words = re.findall(r"\w+", text.partition("[")[2])
    return [d for word in words for d in parsed.by_name.get(word, []) if d.kind == "class"]
