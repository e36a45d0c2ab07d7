"""The search task: which code does this sentence describe?"""

from collections.abc import Iterator
from itertools import islice

from groundtruth.builders.question import Order, Part, Question
from groundtruth.builders.search.described import (
    ask,
    may_fit,
    most_queries,
    part,
    shuffled,
    singles_out,
    sources,
    with_copies,
)
from groundtruth.builders.search.descriptions import Descriptions
from groundtruth.builders.search.overlap import overlap_stratum

_CEILING = 700


def parts(order: Order) -> Iterator[Part]:
    for descriptions in map(Descriptions, sources(order)):
        drawn = islice(_candidates(descriptions, order), most_queries(_CEILING, order))
        yield part(descriptions, drawn, order)


def _candidates(descriptions: Descriptions, order: Order) -> Iterator[Question]:
    # Identical copies may share their docstring too.
    by_sentence = {d.sentence: d for d in shuffled(descriptions, order)}
    for description in by_sentence.values():
        if not singles_out(descriptions, description):
            continue
        target = description.target
        gold = [*with_copies(descriptions, target, 1, "described"), *may_fit(descriptions, target)]
        stratum = overlap_stratum(description.sentence, descriptions.source(target))
        yield ask(stratum, "{}", [description], gold)
