"""The subclasses task: which classes inherit directly from this one?"""

from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.drawing import answers, ask_about, by_stratum, draw, labels, targets
from groundtruth.builders.question import Question
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import hierarchy_of
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_CEILING = 30
_WITHOUT_SUBCLASSES = 3
_FEWEST = 5
"""A board weighs its corpora equally, so one with fewer queries would lend each too much weight."""


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    pools = by_stratum(candidates(parsed), rng)
    pools["none"] = [q for q in pools.get("none", []) if not q.about_tests][:_WITHOUT_SUBCLASSES]
    drawn = draw(pools.values(), _CEILING, rng)
    return [] if parsed.corpus.pin and len(drawn) < _FEWEST else drawn


def candidates(parsed: ParsedCorpus) -> Iterator[Question]:
    trees = trees_of(parsed)
    hierarchy = hierarchy_of(parsed)
    by_base_name: dict[str, list[Definition]] = defaultdict(list)
    for cls in parsed.definitions:
        for name in _base_names(cls):
            by_base_name[name].append(cls)

    for target in targets(parsed, "class"):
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
        yield ask_about(parsed, target, _stratum(target, children), gold)


def _base_names(cls: Definition) -> list[str]:
    return [base.rpartition(".")[2] for base in cls.bases if base]


def _stratum(target: Definition, children: list[Definition]) -> str:
    if not children:
        return "none"
    return "same_file" if all(child.path == target.path for child in children) else "other_files"
