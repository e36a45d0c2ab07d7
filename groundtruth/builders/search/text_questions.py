"""These functions make questions from the authors' descriptions, and sample from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from groundtruth.builders.labels import first_labels
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.search.descriptions import DescribedCorpus, Description
from groundtruth.builders.selection import across_files
from groundtruth.corpora.quoting.quotes import reference
from groundtruth.errors import InputError


def described_corpora(plan: BuildPlan) -> Iterator[DescribedCorpus]:
    """Read the user's code or the plan's corpora, where `a+b` means two pins side by side."""
    if plan.repo:
        yield DescribedCorpus(str(plan.repo.folder), plan.repo.language, edition=plan.edition)
    else:
        yield from (
            DescribedCorpus(*name.split("+"), edition=plan.edition) for name in plan.corpora
        )


def ask(
    stratum: str, template: str, quoted: Sequence[Description], gold: Iterable[Label]
) -> Question:
    """Fill each `{}` of the template with a description. A symbol's right or first label holds."""
    labels = first_labels(sorted(gold, key=lambda label: label.label != "right"))
    text = template.format(*(description.sentence for description in quoted))
    quote = reference(template, [d.place for d in quoted]) if quoted else None
    return Question(stratum, labels[0].path, labels, text=text, quote=quote)


def checked_and_shuffled(
    corpus: DescribedCorpus, questions: Iterable[Question], plan: BuildPlan
) -> CorpusQuestions:
    """Shuffle the questions to hide their strata. Fail if the corpus holds the text of one."""
    # With no definition at all, the build itself says so, and why each file was unreadable.
    if plan.repo and corpus.parsed.definitions and not corpus.descriptions:
        raise InputError(
            f"{plan.repo.folder}: the {plan.task} task asks with "
            f"{corpus.parsed.language.docs.title}, and none outside tests opens with a description "
            "of five words or more. Give documented code."
        )
    rng = plan.rng(corpus.shown.corpus.name).branch("order")
    ordered = rng.shuffled(questions, lambda q: q.quote or q.text or "")
    corpus.text.check_absent(question.text or "" for question in ordered)
    return CorpusQuestions(corpus.shown, ordered)


def sample_within(
    corpus: DescribedCorpus, groups: Sequence[Iterable[Question]], plan: BuildPlan
) -> CorpusQuestions:
    """Take `total` questions of one corpus: from each group in turn, and from many files."""
    named = {f"group {number}": group for number, group in enumerate(groups)}
    quotas = {name: plan.quotas[name] for name in ("total", "per_file", "fewest_files")}
    quotas |= dict.fromkeys(named, quotas["total"])
    sample = across_files(named, quotas, plan.rng(corpus.shown.corpus.name))
    return checked_and_shuffled(corpus, sample, plan)


def sample_strata(
    corpus: DescribedCorpus, questions: Iterable[Question], plan: BuildPlan
) -> CorpusQuestions:
    """Sample one corpus's questions, with a group for each stratum."""
    strata = defaultdict(list)
    for question in questions:
        strata[question.stratum].append(question)
    return sample_within(corpus, [strata[name] for name in sorted(strata)], plan)
