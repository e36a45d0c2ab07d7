"""The subclasses task asks which classes inherit directly from a class.

Its quotas are those of `across_files`, with a group for each stratum.
"""

from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.labels import answers, decoys, first_labels, neutral
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files, ask_about, by_stratum, targets
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import hierarchy_of
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    groups = by_stratum(candidates(parsed), rng)
    groups["none"] = [q for q in groups.get("none", []) if not q.about_tests]
    return across_files(groups, quotas, rng)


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
        unresolved = hierarchy.suspects[target.name]
        if not children and unresolved:
            continue
        descendants = hierarchy.possible_descendants(target)
        if parsed.corpus.edition > 1 and any(cls.name in parsed.unseen for cls in descendants):
            continue
        # A namesake's subclass may spell its base by an alias.
        of_namesakes = [cls for d in parsed.by_name[target.name] for cls in hierarchy.children[d]]
        elsewhere = by_base_name[target.name] + of_namesakes
        gold = [
            *answers(children, "names it as a base"),
            *neutral([target], "the class itself"),
            *neutral(unresolved, "has a base that cannot be resolved, and may be it"),
            *neutral(descendants, "an indirect subclass"),
            *decoys(elsewhere, "its base is another class of that name"),
        ]
        yield ask_about(parsed, target, _stratum(target, children), sorted(first_labels(gold)))


def _base_names(cls: Definition) -> list[str]:
    return [base.rpartition(".")[2] for base in cls.bases if base]


def _stratum(target: Definition, children: list[Definition]) -> str:
    if not children:
        return "none"
    return "same_file" if all(child.path == target.path for child in children) else "other_files"
