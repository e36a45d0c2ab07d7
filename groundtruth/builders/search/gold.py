"""These functions label the definitions that a description fits, or might be taken to fit."""

from collections.abc import Iterable, Sequence

from groundtruth.builders.labels import answer, neutral
from groundtruth.builders.question import Label
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.languages.source import Definition


def nested_in(corpus: DescribedCorpus, outer: Iterable[Definition]) -> list[Definition]:
    return [
        d
        for holder in outer
        for d in corpus.parsed.files[holder.path].definitions
        if d.qualname.startswith(f"{holder.qualname}.")
    ]


def whole_answer(
    corpus: DescribedCorpus, alternatives: Sequence[Definition], why: str, number: int = 1
) -> list[Label]:
    """Label one answer. A class's constructors count as the class. Its other parts are neutral."""
    inside, names = nested_in(corpus, alternatives), corpus.parsed.language.constructors
    constructors = [d for d in inside if d.name in names and d.parent in alternatives]
    right = answer([*alternatives, *constructors], why, number)
    elsewhere = [d for one in alternatives for d in corpus.similar.members_elsewhere(one)]
    return right + neutral([*inside, *elsewhere], "defined inside an answer")


def with_copies(corpus: DescribedCorpus, target: Definition, why: str) -> list[Label]:
    copies = whole_answer(corpus, corpus.similar.copies(target), "an identical copy")
    return whole_answer(corpus, [target], why) + copies


def may_fit(corpus: DescribedCorpus, target: Definition) -> list[Label]:
    """Label as neutral the definitions that a fair reader could offer in place of the target."""
    twins = neutral(corpus.similar.twins(target), "its sync or async twin")
    return twins + neutral(corpus.similar.same_name(target), "has its name, and may do the same")
