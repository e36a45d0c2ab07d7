"""The nearmiss task: which of these look-alikes is meant?"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from groundtruth.builders.drawing import labels
from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.described import (
    TWO_PACKAGES,
    answer,
    ask,
    fits_only,
    in_dependency,
    may_fit,
    shuffled,
    singles_out,
    sources,
    spread,
    which_twin,
    with_copies,
    within,
)
from groundtruth.builders.search.descriptions import Description, Descriptions, names_target
from groundtruth.builders.search.overlap import words
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.source import Definition

_TOTAL = 300
_TWO_RELEASES = ("click-7", "click-8")
_DOUBLE = re.compile(r"_*(mock|fake|dummy|stub)_*", re.IGNORECASE)

_Index = Mapping[str, list[Definition]]
Rule = Callable[[Descriptions, Description], Question | None]


def parts(order: Order) -> Iterator[Part]:
    plans: dict[Sequence[str], list[Rule]] = {
        (source,): [_sync_async, _test_or_mock, _other_class] for source in sources(order)
    }
    if order.split == "test" and not order.repo:
        plans |= {TWO_PACKAGES: [_sync_async_in_dependency], _TWO_RELEASES: [_other_release]}
    candidates = {}
    for corpus, rules in plans.items():
        descriptions = Descriptions(*corpus)
        found = []
        for description in shuffled(descriptions, order):
            questions = (rule(descriptions, description) for rule in rules)
            if question := next(filter(None, questions), None):
                found.append(question)
        candidates[descriptions] = found
    return spread(candidates, _TOTAL, order)


def _other_class(descriptions: Descriptions, description: Description) -> Question | None:
    target, likeness = description.target, descriptions.likeness
    namesakes = likeness.namesakes(target)
    if target.kind != "method" or not target.parent or names_target(description):
        return None
    cls = target.parent.name
    alike = [*likeness.copies(target), *likeness.twins(target)]
    decoys = [
        d
        for d in namesakes
        if d.kind == "method" and d not in alike and d.path not in descriptions.parsed.test_paths
    ]
    is_class_ambiguous = any(d.parent and d.parent.name == cls for d in namesakes)
    if not decoys or is_class_ambiguous or not fits_only(descriptions, description, namesakes):
        return None
    gold = [
        *answer(descriptions, [target], 1, "described, and in the class that is named"),
        *_decoys(descriptions, decoys, "the same name in another class"),
        *may_fit(descriptions, target),
    ]
    return ask("other_class", f"{{}} In class {cls}.", [description], gold)


def _test_or_mock(descriptions: Descriptions, description: Description) -> Question | None:
    target, parsed = description.target, descriptions.parsed
    is_shared = any(
        d.path not in parsed.test_paths for d in descriptions.likeness.namesakes(target)
    )
    if is_shared or not singles_out(descriptions, description):
        return None
    spaced, mention = _spaced(target.name), re.compile(rf"\b{re.escape(target.name)}\b")
    by_name, by_word = _in_tests(parsed)
    doubles = by_name.get(target.name, [])
    in_tests = min((by_word.get(word, []) for word in words(target.name) or [""]), key=len)
    tests = [
        d
        for d in in_tests
        if d.name.lower().startswith("test")
        and spaced in _spaced(d.qualname)
        and mention.search(descriptions.shown.source(d))
    ]
    gold = [
        *with_copies(descriptions, target, 1, "described"),
        *_decoys(descriptions, doubles, "a test's own definition, under its name"),
        *_decoys(descriptions, tests, "a test that is named after it"),
        *may_fit(descriptions, target),
    ]
    question = ask("test_or_mock", "{}", [description], gold)
    return question if any(label.label == "decoy" for label in question.labels) else None


@shared
def _in_tests(parsed: ParsedCorpus) -> tuple[_Index, _Index]:
    """The definitions of tests, by the name that each could double, and by each of its words."""
    by_name, by_word = defaultdict(list), defaultdict(list)
    for d in (d for d in parsed.definitions if d.path in parsed.test_paths):
        for name in {d.name, _DOUBLE.sub("", d.name, count=1)}:
            by_name[name].append(d)
        for word in {"", *words(d.qualname)}:
            by_word[word].append(d)
    return by_name, by_word


def _sync_async(descriptions: Descriptions, description: Description) -> Question | None:
    target = description.target
    twins = descriptions.likeness.twins(target)
    if not twins or not fits_only(descriptions, description, twins):
        return None
    gold = [
        *with_copies(descriptions, target, 1, "described, and of the kind that is asked for"),
        *_decoys(descriptions, twins, "its sync or async twin"),
        *may_fit(descriptions, target),
    ]
    return ask("sync_async", f"{{}} {which_twin(descriptions, target)}", [description], gold)


def _sync_async_in_dependency(
    descriptions: Descriptions, description: Description
) -> Question | None:
    is_asked = in_dependency(description.target.path)
    return _sync_async(descriptions, description) if is_asked else None


def _other_release(descriptions: Descriptions, description: Description) -> Question | None:
    target, likeness = description.target, descriptions.likeness
    release, _, below = target.symbol_id.partition("/")
    decoys = [d for d in likeness.namesakes(target) if d.symbol_id.partition("/")[2] == below]
    if (
        not decoys
        or likeness.copies(target)
        or names_target(description)
        or not fits_only(descriptions, description, decoys)
    ):
        return None
    gold = [
        *answer(descriptions, [target], 1, "described, and in the release that is named"),
        *_decoys(descriptions, decoys, "the same definition in the other release"),
        *(label for label in may_fit(descriptions, target) if label.path.startswith(f"{release}/")),
    ]
    project, _, version = release.rpartition("-")
    return ask("other_release", f"{{}} In {project} {version}.", [description], gold)


def _decoys(descriptions: Descriptions, decoys: list[Definition], why: str) -> list[Label]:
    return labels([*decoys, *within(descriptions, decoys)], "decoy", why)


def _spaced(name: str) -> str:
    return f" {' '.join(words(name))} "
