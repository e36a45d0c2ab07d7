"""The nearmiss task asks which of several similar definitions a sentence describes.

Its quotas are `total`, `per_file` and `fewest_files`. Two corpora side by side must be two
releases of one project.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from groundtruth.builders.labels import decoys
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.search.descriptions import DescribedCorpus, Description
from groundtruth.builders.search.gold import may_fit, nested_in, whole_answer, with_copies
from groundtruth.builders.search.overlap import words
from groundtruth.builders.search.text_questions import ask, described_corpora, sample_strata
from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.source import Definition

_MOCK_WORD = re.compile(r"_*(mock|fake|dummy|stub)_*", re.IGNORECASE)

_Index = Mapping[str, list[Definition]]
Rule = Callable[[DescribedCorpus, Description], Question | None]


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for corpus in described_corpora(plan):
        yield sample_strata(corpus, _questions(corpus, plan), plan)


def _questions(corpus: DescribedCorpus, plan: BuildPlan) -> Iterator[Question]:
    rules = _rules_for(corpus)
    for description in corpus.shuffled(plan):
        if question := next(filter(None, (rule(corpus, description) for rule in rules)), None):
            yield question


def _rules_for(corpus: DescribedCorpus) -> list[Rule]:
    """Return the rules to try on each description. The first that gives a question is used."""
    return [_other_release] if corpus.is_pair else [_sync_async, _test_or_mock, _other_class]


def _other_class(corpus: DescribedCorpus, description: Description) -> Question | None:
    target, similar = description.target, corpus.similar
    same_name = similar.same_name(target)
    if target.kind != "method" or not target.parent or description.names_target:
        return None
    cls = target.parent.name
    alike = [*similar.copies(target), *similar.twins(target)]
    wrong = [
        d
        for d in same_name
        if d.kind == "method" and d not in alike and d.path not in corpus.parsed.test_paths
    ]
    is_class_ambiguous = any(d.parent and d.parent.name == cls for d in same_name)
    if not wrong or is_class_ambiguous or not corpus.fits_only(description, same_name):
        return None
    gold = [
        *whole_answer(corpus, [target], "described, and in the class that is named"),
        *_decoys(corpus, wrong, "the same name in another class"),
        *may_fit(corpus, target),
    ]
    return ask("other_class", f"{{}} In class {cls}.", [description], gold)


def _test_or_mock(corpus: DescribedCorpus, description: Description) -> Question | None:
    target, parsed = description.target, corpus.parsed
    is_shared = any(d.path not in parsed.test_paths for d in corpus.similar.same_name(target))
    if is_shared or not corpus.singles_out(description):
        return None
    spaced, mention = _spaced(target.name), re.compile(rf"\b{re.escape(target.name)}\b")
    by_name, by_word = _in_tests(parsed)
    mocks = by_name.get(target.name, [])
    in_tests = min((by_word.get(word, []) for word in words(target.name) or [""]), key=len)
    tests = [
        d
        for d in in_tests
        if d.name.lower().startswith("test")
        and spaced in _spaced(d.qualname)
        and mention.search(corpus.shown.source(d))
    ]
    gold = [
        *with_copies(corpus, target, "described"),
        *_decoys(corpus, mocks, "a test's own definition, under its name"),
        *_decoys(corpus, tests, "a test that is named after it"),
        *may_fit(corpus, target),
    ]
    question = ask("test_or_mock", "{}", [description], gold)
    return question if any(label.label == "decoy" for label in question.labels) else None


@shared
def _in_tests(parsed: ParsedCorpus) -> tuple[_Index, _Index]:
    """Index the definitions in tests by the name that each could be a mock of, and by its words."""
    by_name, by_word = defaultdict(list), defaultdict(list)
    for d in (d for d in parsed.definitions if d.path in parsed.test_paths):
        for name in {d.name, _MOCK_WORD.sub("", d.name, count=1)}:
            by_name[name].append(d)
        for word in {"", *words(d.qualname)}:
            by_word[word].append(d)
    return by_name, by_word


def _sync_async(corpus: DescribedCorpus, description: Description) -> Question | None:
    target = description.target
    twins = corpus.similar.twins(target)
    if not twins or not corpus.fits_only(description, twins):
        return None
    gold = [
        *with_copies(corpus, target, "described, and of the kind that is asked for"),
        *_decoys(corpus, twins, "its sync or async twin"),
        *may_fit(corpus, target),
    ]
    return ask("sync_async", f"{{}} {corpus.similar.which_twin(target)}", [description], gold)


def _other_release(corpus: DescribedCorpus, description: Description) -> Question | None:
    target, similar = description.target, corpus.similar
    release, _, below = target.symbol_id.partition("/")
    wrong = [d for d in similar.same_name(target) if d.symbol_id.partition("/")[2] == below]
    if (
        not wrong
        or similar.copies(target)
        or description.names_target
        or not corpus.fits_only(description, wrong)
    ):
        return None
    gold = [
        *whole_answer(corpus, [target], "described, and in the release that is named"),
        *_decoys(corpus, wrong, "the same definition in the other release"),
        *(label for label in may_fit(corpus, target) if label.path.startswith(f"{release}/")),
    ]
    project, _, version = release.rpartition("-")
    return ask("other_release", f"{{}} In {project} {version}.", [description], gold)


def _decoys(corpus: DescribedCorpus, wrong: list[Definition], why: str) -> list[Label]:
    return decoys([*wrong, *nested_in(corpus, wrong)], why)


def _spaced(name: str) -> str:
    return f" {' '.join(words(name))} "
