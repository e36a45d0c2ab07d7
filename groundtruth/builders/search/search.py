"""The search task asks which code a sentence describes.

Its quotas are `total`, `per_file` and `fewest_files`. The strata come as the authors wrote them.
"""

import re
from collections.abc import Iterator

from groundtruth.builders.question import BuildPlan, CorpusQuestions, Question
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.builders.search.gold import may_fit, with_copies
from groundtruth.builders.search.overlap import overlap_stratum
from groundtruth.builders.search.text_questions import ask, described_corpora, sample_within


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for corpus in described_corpora(plan):
        yield sample_within(corpus, [_candidates(corpus, plan)], plan)


def _candidates(corpus: DescribedCorpus, plan: BuildPlan) -> Iterator[Question]:
    # Identical copies may share their docstring too.
    by_sentence = {d.sentence: d for d in corpus.shuffled(plan) if _is_prose(d.sentence)}
    for description in filter(corpus.singles_out, by_sentence.values()):
        target = description.target
        gold = with_copies(corpus, target, "described") + may_fit(corpus, target)
        stratum = overlap_stratum(description.sentence, corpus.source(target))
        yield ask(stratum, "{}", [description], gold)


def _is_prose(sentence: str) -> bool:
    """Tell a sentence from a formula, a sample of data or a link, which nobody would search by."""
    is_word = [bool(re.fullmatch(r"\(?\w[\w'./-]*\)?[,.:;!?]?", part)) for part in sentence.split()]
    return is_word[0] and 3 * sum(is_word) >= 2 * len(is_word) and not re.search(r"://\w", sentence)
