"""This module asks a sample of the public queries again, and compares with the stored answers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evaluator.statistics.intervals import estimate
from evaluator.statistics.significance import corrected, paired_tests
from evaluator.vetting.verify.reruns import (
    SampledRun,
    StoredAnswers,
    judged_fairly,
    rerun,
    stored_answers,
)
from groundtruth.errors import InputError
from submissions.registry.folder import SystemFolder

USUAL_SAMPLE = 200
# Some tools break ties by chance, or search approximately.
_ALIKE = 0.9
_MORE_TOKENS = 1.25


@dataclass(frozen=True)
class Reproduction:
    dataset: str
    measure: str
    files: tuple[Path, ...]
    queries: int
    stored: float | None
    rerun: float | None
    same_hits: int
    scored_otherwise: list[str]
    """These are the ids of the queries whose score changed."""
    tokens: tuple[float, float] | None
    """These are the stored and the rerun mean, over the queries that have both."""
    failures: tuple[int, int]
    """These count the stored and the rerun queries that are not ok."""
    really_worse: bool = False

    @property
    def faults(self) -> list[str]:
        differing, tokens = self.scored_otherwise, self.tokens
        faults = {
            "the rerun is really worse": self.really_worse,
            f"{len(differing):,} of {self.queries:,} queries score otherwise": (
                self.queries - len(differing) < _ALIKE * self.queries
            ),
            "the stored tokens are too few": tokens and tokens[1] > _MORE_TOKENS * tokens[0],
        }
        return [fault for fault, holds in faults.items() if holds]


def reproduce(
    system: SystemFolder, datasets: Sequence[str], corpora: Sequence[str], size: int | None
) -> list[Reproduction]:
    all_stored = stored_answers(system, datasets, corpora)
    drawn = [(stored, ids) for stored in all_stored if (ids := _draw(stored, corpora, size))]
    if not drawn:
        raise InputError(f"{system.name}: has stored no answer on that corpus. Name another.")
    return judged_fairly(
        system,
        [stored.run for stored, _ in drawn],
        lambda systems: _reproductions([(systems[place], *drawn[place]) for place in systems]),
        lambda reproduction: reproduction.faults,
    )


def _reproductions(drawn: list[tuple[SystemFolder, StoredAnswers, set[str]]]) -> list[Reproduction]:
    reruns = rerun([(system, stored.dataset, ids) for system, stored, ids in drawn])
    found, tests = [], []
    for (_, stored, ids), again in zip(drawn, reruns, strict=True):
        before = replace(stored.answers, ids=ids)
        found.append(_compared(stored, before, again))
        tests += paired_tests(again.design, {"stored": before.headline, "rerun": again.headline})
    return [
        replace(reproduction, really_worse=test.higher == "stored")
        for reproduction, test in zip(found, corrected(tests), strict=True)
    ]


def _draw(stored: StoredAnswers, corpora: Sequence[str], size: int | None) -> set[str]:
    """Draw with no seed: a submitter who knew the sample would need to be honest only there."""
    ids = stored.answered(corpora)
    return set(random.sample(ids, min(size or USUAL_SAMPLE, len(ids))))


def _compared(stored: StoredAnswers, before: SampledRun, again: SampledRun) -> Reproduction:
    chosen, old, new = again.chosen, before.outcomes, again.outcomes
    scores = estimate(again.design, [before.headline, again.headline])
    alike = np.isclose(before.headline.values, again.headline.values, equal_nan=True)
    counted = chosen & ~np.isnan(old.tokens + new.tokens)
    return Reproduction(
        dataset=stored.dataset.id,
        measure=again.graded.headline,
        files=stored.run.files,
        queries=int(chosen.sum()),
        stored=scores[0].value,
        rerun=scores[1].value,
        same_hits=int((old.fingerprint == new.fingerprint)[chosen].sum()),
        scored_otherwise=list(again.graded.queries.ids[chosen & ~alike]),
        failures=(before.failures, again.failures),
        tokens=(
            (float(old.tokens[counted].mean()), float(new.tokens[counted].mean()))
            if counted.any()
            else None
        ),
    )
