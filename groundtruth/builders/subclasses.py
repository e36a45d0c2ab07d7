"""The subclasses task: which classes inherit directly from this one?"""

from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.question import Question
from groundtruth.builders.structure import answers, ask_about, by_stratum, draw, labels, targets
from groundtruth.languages.source import Definition
from groundtruth.oracles.python_classes import hierarchy_of
from groundtruth.oracles.python_trees import trees_of
from groundtruth.sampling import Lottery
from groundtruth.survey import Survey

_CEILING = 30
_WITHOUT_SUBCLASSES = 3
_FEWEST = 5
"""A board weighs its corpora equally, so one with fewer queries would lend each too much weight."""


def questions(survey: Survey, lottery: Lottery) -> list[Question]:
    pools = by_stratum(candidates(survey), lottery)
    pools["none"] = [q for q in pools.get("none", []) if not q.about_tests][:_WITHOUT_SUBCLASSES]
    drawn = draw(pools.values(), _CEILING, lottery)
    return [] if survey.corpus.pin and len(drawn) < _FEWEST else drawn


def candidates(survey: Survey) -> Iterator[Question]:
    trees = trees_of(survey)
    hierarchy = hierarchy_of(survey)
    by_base_name: dict[str, list[Definition]] = defaultdict(list)
    for cls in survey.definitions:
        for name in _base_names(cls):
            by_base_name[name].append(cls)

    for target in targets(survey, "class"):
        # Whether a class implements a protocol does not depend on its bases.
        if trees.is_unread(target.name) or "Protocol" in _base_names(target):
            continue
        children = hierarchy.children[target]
        suspects = hierarchy.suspects[target.name]
        if not children and suspects:
            continue
        gold = [
            *answers(children, "names it as a base"),
            *labels([target], "neutral", "the class itself"),
            *labels(suspects, "neutral", "has a base that cannot be resolved, and may be it"),
            *labels(hierarchy.possible_descendants(target), "neutral", "an indirect subclass"),
            *labels(by_base_name[target.name], "decoy", "its base is another class of that name"),
        ]
        yield ask_about(survey, target, _stratum(target, children), gold)


def _base_names(cls: Definition) -> list[str]:
    return [base.rpartition(".")[2] for base in cls.bases if base]


def _stratum(target: Definition, children: list[Definition]) -> str:
    if not children:
        return "none"
    return "same_file" if all(child.path == target.path for child in children) else "other_files"
