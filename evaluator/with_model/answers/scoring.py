"""This module scores each arm (a source of context), and compares it with no context."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

import groundtruth
from evaluator.matching.outcomes import Queries
from evaluator.measures.sample import Sample
from evaluator.statistics.intervals import Estimate, estimate
from evaluator.statistics.jackknife import Design
from evaluator.statistics.significance import PairedTest, corrected, paired_tests
from evaluator.with_model.answers import verdicts as grading
from evaluator.with_model.answers.verdicts import AnswerVerdicts
from groundtruth.errors import InputError
from groundtruth.loading import WITHDRAWN, Dataset
from submissions.with_model.generation.arms import CONTROL, Arm, arms_in


@dataclass(frozen=True)
class ArmScore:
    """This is one arm's result on a dataset, or on one group of its queries."""

    system: str
    dataset: str
    model: str
    group: str | None
    queries: int
    partial: bool
    """This is true if some queries are left out because an arm lacks them."""
    verdicts: dict[str, int]
    measures: dict[str, Estimate]
    """The first measure is the headline."""
    changes: dict[str, PairedTest]
    """Each measure is tested against the control, corrected for the number of systems."""
    context_tokens: float
    failed_searches: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"changes": {name: self._change(name) for name in self.changes}}

    def to_rows(self) -> list[dict[str, Any]]:
        """Make one flat row for each measure."""
        about = ("system", "dataset", "model", "group", "queries", "partial")
        return [
            {key: getattr(self, key) for key in about}
            | {"measure": name, **vars(value)}
            | {f"change_{key}": part for key, part in self._change(name).items()}
            for name, value in self.measures.items()
        ]

    def _change(self, measure: str) -> dict[str, float | None]:
        change = self.changes.get(measure)
        difference = change.difference if change else Estimate(None)
        return vars(difference) | {"p_adjusted": change.p_adjusted if change else None}


def score_answers(
    folder: Path, dataset_folder: str | None = None, by: str | None = None, unconfined: bool = False
) -> list[ArmScore]:
    """Grade a folder that `submissions generate` wrote, and keep the verdicts in it."""
    dataset, arms = open_run(folder, dataset_folder)
    verdicts = grading.graded(dataset, arms, unconfined)
    for arm, own in zip(arms, verdicts, strict=True):
        grading.keep(dataset, arm, own)
    return scores_of(dataset, arms, verdicts, by)


def open_run(folder: Path, dataset_folder: str | None = None) -> tuple[Dataset, list[Arm]]:
    """Open a folder's arms, the control first, and check that they are comparable."""
    arms = arms_in(folder)
    if not arms or arms[0].name != CONTROL:
        raise InputError(
            f"{folder}: holds no {CONTROL}.jsonl. Give a folder that `submissions generate` wrote."
        )
    settings = arms[0].record.settings
    if not dataset_folder and settings.dataset not in {d.major_id for d in groundtruth.datasets()}:
        raise InputError(f"{folder}: {settings.dataset} is not released. Give it with --dataset.")
    dataset = groundtruth.load(dataset_folder or settings.dataset)
    if settings.queries_digest != dataset.manifest.queries_digest or not dataset.task.needs_model:
        raise InputError(f"{folder}: answers other queries than {dataset.id} has. Generate again.")
    known = set(dataset.stored_queries["query_id"].to_pylist())
    for arm in arms:
        if differences := settings.differences(arm.record.settings):
            raise InputError(
                f"{arm.file}: was made with another {differences} than the control, so they "
                "cannot be compared. Move it out of this folder."
            )
        if strange := sorted(arm.answers.keys() - known):
            raise InputError(f"{arm.file}: {strange[0]!r} is no query of {dataset.id}. Remove it.")
    if not _shared(dataset, arms):
        raise InputError(
            f"{folder}: no query is answered by every arm. Run `submissions generate` again, "
            "with every system and the same queries."
        )
    return dataset, arms


def scores_of(
    dataset: Dataset, arms: Sequence[Arm], verdicts: Sequence[AnswerVerdicts], by: str | None = None
) -> list[ArmScore]:
    """Score the queries that every arm has answered. `by` is stratum or corpus."""
    rows = _shared(dataset, arms)
    queries = Queries.of([(r["query_id"], r["corpus"], r["stratum"], r["cluster"]) for r in rows])
    partial = len(rows) < dataset.manifest.query_count
    samples = {
        arm.name: {
            measure: Sample(
                np.array([own[i].measures.get(measure) for i in queries.ids], float), is_share=True
            )
            for measure in verdicts[0][queries.ids[0]].measures
        }
        for arm, own in zip(arms, verdicts, strict=True)
    }
    groups = np.array([row[by] if by else None for row in rows])
    scores = []
    for group in dict.fromkeys([*dataset.task.strata, *groups]):
        if not (chosen := groups == group).any():
            continue
        design = Design.of(queries, chosen, pooled=by == "stratum")
        changes, ids = _changes(design, samples), queries.ids[chosen]
        for arm, own in zip(arms, verdicts, strict=True):
            answers, measures = [arm.answers[i] for i in ids], samples[arm.name]
            scores.append(
                ArmScore(
                    system=arm.name,
                    dataset=dataset.id,
                    model=arm.record.settings.model,
                    group=group and str(group),
                    queries=len(ids),
                    partial=partial,
                    verdicts=dict(sorted(Counter(own[i].name for i in ids).items())),
                    measures=dict(
                        zip(measures, estimate(design, [*measures.values()]), strict=True)
                    ),
                    changes=changes[arm.name],
                    context_tokens=sum(answer.context_tokens for answer in answers) / len(ids),
                    failed_searches=sum(a.search_status not in (None, "ok") for a in answers),
                )
            )
    return scores


def _shared(dataset: Dataset, arms: Sequence[Arm]) -> list[dict[str, Any]]:
    return [
        row
        for row in dataset.stored_queries.sort_by("query_id").to_pylist()
        if row["stratum"] != WITHDRAWN and all(row["query_id"] in arm.answers for arm in arms)
    ]


def _changes(
    design: Design, samples: dict[str, dict[str, Sample]]
) -> dict[str, dict[str, PairedTest]]:
    """Test each arm against the control, on each measure."""
    changes: dict[str, dict[str, PairedTest]] = {name: {} for name in samples}
    for measure, control in samples[CONTROL].items():
        tests = [
            test
            for name, own in samples.items()
            if name != CONTROL
            for test in paired_tests(design, {CONTROL: control, name: own[measure]})
            if test.difference.value is not None
        ]
        for test in corrected(tests):
            changes[test.b][measure] = test
    return changes
