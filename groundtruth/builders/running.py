"""This module finds a builder by its name, and runs it.

Most builders have `questions(parsed, rng, quotas)`, which is called for each corpus in turn. One
that derives its corpora, or samples from several at once, has `build(plan)` instead.
"""

from collections.abc import Iterable
from importlib import import_module

from groundtruth.builders.question import BuildPlan, CorpusQuestions


def run_builder(name: str, plan: BuildPlan) -> Iterable[CorpusQuestions]:
    """Run a builder that is named by its module in this folder, such as `lookup.symbol`."""
    builder = import_module(f"groundtruth.builders.{name}")
    if hasattr(builder, "build"):
        return builder.build(plan)
    return (
        CorpusQuestions(
            parsed, builder.questions(parsed, plan.rng(parsed.corpus.name), plan.quotas)
        )
        for parsed in plan.parsed_corpora()
    )
