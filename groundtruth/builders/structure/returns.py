"""The returns task: which class does this function return?"""

import ast
import re
from collections.abc import Iterator

from groundtruth.builders.drawing import ask_about, by_stratum, draw, labels, targets
from groundtruth.builders.question import Label, Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import hierarchy_of
from groundtruth.languages.python.returns import Returns
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_CEILING = 30


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    return draw(by_stratum(candidates(parsed), rng).values(), _CEILING, rng)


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
        gold = [Label(d.symbol_id, d.path, "right", 1, why) for d in [cls, *_constructors(cls)]]
        gold += labels([target], "neutral", "the function itself")
        if annotation:
            made = filter(None, [returns.proved(target)])
            gold += labels(made, "neutral", "what the body makes")
            gold += labels(hierarchy.possible_descendants(cls), "neutral", "a subclass of it")
            arguments = _type_arguments(annotation, parsed)
            gold += labels(arguments, "neutral", "a type argument in the annotation")
        gold += labels(parsed.by_name[cls.name], "decoy", "another definition of that name")
        yield ask_about(parsed, target, "annotated" if annotation else "inferred", gold)


def _constructors(cls: Definition) -> list[Definition]:
    bound = [*cls.bindings.get("__init__", []), *cls.bindings.get("__new__", [])]
    return [binding for binding in bound if isinstance(binding, Definition)]


def _type_arguments(annotation: ast.expr, parsed: ParsedCorpus) -> list[Definition]:
    """The classes that a generic's brackets may name. A union's brackets hold the class itself."""
    text = re.sub(r"\b(Optional|Union)\[", "", ast.unparse(annotation))
    words = re.findall(r"\w+", text.partition("[")[2])
    return [d for word in words for d in parsed.by_name.get(word, []) if d.kind == "class"]
