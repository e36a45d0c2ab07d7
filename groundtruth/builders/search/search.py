"""The search task asks which code a sentence describes. Its quota is `total`."""

from collections.abc import Iterator
from itertools import islice

from groundtruth.builders.question import BuildPlan, CorpusQuestions, Question
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.builders.search.gold import may_fit, with_copies
from groundtruth.builders.search.overlap import overlap_stratum
from groundtruth.builders.search.text_questions import ask, checked_and_shuffled, described_corpora


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for corpus in described_corpora(plan):
        sample = islice(_candidates(corpus, plan), plan.quotas["total"])
        yield checked_and_shuffled(corpus, sample, plan)


def _candidates(corpus: DescribedCorpus, plan: BuildPlan) -> Iterator[Question]:
    # Identical copies may share their docstring too.
    by_sentence = {d.sentence: d for d in corpus.shuffled(plan)}
    for description in filter(corpus.singles_out, by_sentence.values()):
        target = description.target
        gold = with_copies(corpus, target, "described") + may_fit(corpus, target)
        stratum = overlap_stratum(description.sentence, corpus.source(target))
        yield ask(stratum, "{}", [description], gold)
