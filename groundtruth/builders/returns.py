"""The returns task: which class does this function return?"""

import ast
import re
from collections.abc import Iterator

from groundtruth.builders.question import Label, Question
from groundtruth.builders.structure import ask_about, by_stratum, draw, labels, targets
from groundtruth.languages.source import Definition
from groundtruth.oracles.python_classes import hierarchy_of
from groundtruth.oracles.python_returns import Returns
from groundtruth.oracles.python_trees import trees_of
from groundtruth.sampling import Lottery
from groundtruth.survey import Survey

_CEILING = 30


def questions(survey: Survey, lottery: Lottery) -> list[Question]:
    return draw(by_stratum(candidates(survey), lottery).values(), _CEILING, lottery)


def candidates(survey: Survey) -> Iterator[Question]:
    trees = trees_of(survey)
    hierarchy = hierarchy_of(survey)
    returns = Returns(survey, trees)
    for target in targets(survey, "function", "method"):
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
            arguments = _type_arguments(annotation, survey)
            gold += labels(arguments, "neutral", "a type argument in the annotation")
        gold += labels(survey.by_name[cls.name], "decoy", "another definition of that name")
        yield ask_about(survey, target, "annotated" if annotation else "inferred", gold)


def _constructors(cls: Definition) -> list[Definition]:
    bound = [*cls.bindings.get("__init__", []), *cls.bindings.get("__new__", [])]
    return [binding for binding in bound if isinstance(binding, Definition)]


def _type_arguments(annotation: ast.expr, survey: Survey) -> list[Definition]:
    """The classes that a generic's brackets may name. A union's brackets hold the class itself."""
    text = re.sub(r"\b(Optional|Union)\[", "", ast.unparse(annotation))
    words = re.findall(r"\w+", text.partition("[")[2])
    return [d for word in words for d in survey.by_name.get(word, []) if d.kind == "class"]
