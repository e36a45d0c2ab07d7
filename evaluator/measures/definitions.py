"""Every measure: its name, what it means, and how it is computed for each query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evaluator.matching.outcomes import (
    OK,
    Flags,
    Floats,
    Outcomes,
    Overlap,
    Ranking,
    RightHits,
    ScoredAs,
)
from evaluator.measures import scripts
from evaluator.statistics.intervals import Sample

Family = Literal["ranked", "set", "lines", "script", "reach", "cost"]
Cutoff = Literal["required", "optional", "none"]
Compute = Callable[[Outcomes, Ranking, float], Sample]
Formula = Callable[[Overlap], Floats]


@dataclass(frozen=True)
class Definition:
    name: str
    family: Family
    cutoff: Cutoff
    meaning: str
    compute: Compute
    lower_is_better: bool = False
    beside: tuple[str, ...] = ()
    """Measures without which this one would mislead."""
    only_for: ScoredAs | None = None
    """The kind of task that it fits; None if it fits all."""
    operations: tuple[str, ...] = ()
    """For a script measure, the operations of the tasks that it fits."""

    @property
    def is_time(self) -> bool:
        return self.name.startswith(("latency_", "time_"))


DEFINITIONS: list[Definition] = []
ALIASES = {"acc": "success"}


def _define(
    name: str,
    family: Family,
    cutoff: Cutoff,
    meaning: str,
    *,
    lower_is_better: bool = False,
    beside: tuple[str, ...] = (),
    only_for: ScoredAs | None = None,
) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        DEFINITIONS.append(
            Definition(name, family, cutoff, meaning, compute, lower_is_better, beside, only_for)
        )
        return compute

    return register


def _ranked(
    name: str, cutoff: Cutoff, meaning: str, *, beside: tuple[str, ...] = ()
) -> Callable[[Callable[[Ranking, float], Floats | Flags]], None]:
    """A quality measure is defined for a query that has an answer; `_judged` does the others."""

    def register(formula: Callable[[Ranking, float], Floats | Flags]) -> None:
        def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
            with np.errstate(invalid="ignore"):
                return Sample(_judged(outcomes, ranking, formula(ranking, k)), is_share=True)

        DEFINITIONS.append(
            Definition(name, "ranked", cutoff, meaning, compute, beside=beside, only_for="ranked")
        )

    return register


def _unordered(
    name: str, kind: Literal["set", "lines"], meaning: str, *, beside: tuple[str, ...] = ()
) -> Callable[[Formula], Formula]:
    def register(formula: Formula) -> Formula:
        def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
            return Sample(_judged(outcomes, ranking, formula(_overlap(ranking))), is_share=True)

        DEFINITIONS.append(
            Definition(name, kind, "none", meaning, compute, beside=beside, only_for=kind)
        )
        return formula

    return register


def _overlap(ranking: Ranking) -> Overlap:
    assert ranking.overlap, "a measure is used only on the tasks that it fits"
    return ranking.overlap


def _judged(outcomes: Outcomes, ranking: Ranking, values: Floats | Flags) -> Floats:
    rightly_silent = (ranking.length == 0) & outcomes.rewards_silence
    values = np.where(ranking.answers > 0, values, rightly_silent)
    return np.where(outcomes.status == OK, values, 0.0)


@_ranked("success", "required", "1 if a right answer is among the first k, else 0.")
def _success(ranking: Ranking, k: float) -> Flags:
    return ranking.first_right <= k


@_ranked("mrr", "optional", "1 over the rank of the first right answer; 0 if there is none.")
def _mrr(ranking: Ranking, k: float) -> Floats:
    return (ranking.first_right <= k) / ranking.first_right


@_ranked(
    "precision",
    "required",
    "The right answers among the first k, over k, however few hits were given.",
    beside=("recall",),
)
def _precision(ranking: Ranking, k: float) -> Floats:
    return ranking.right.total(k=k) / k


@_ranked("recall", "required", "The right answers among the first k, over all answers.")
def _recall(ranking: Ranking, k: float) -> Floats:
    return ranking.right.total(k=k) / ranking.answers


@_ranked(
    "ndcg",
    "optional",
    "The sum of grade / log2(rank + 1) over the right answers, over the best possible such sum. "
    "Gain is linear, as in trec_eval.",
)
def _ndcg(ranking: Ranking, k: float) -> Floats:
    def gain(hits: RightHits) -> Floats:
        return hits.total(hits.grade / np.log2(hits.rank + 1), k)

    return gain(ranking.right) / gain(ranking.ideal)


@_ranked(
    "map",
    "optional",
    "The mean, over all answers, of the precision at each one's rank; 0 for one not found.",
)
def _map(ranking: Ranking, k: float) -> Floats:
    return ranking.right.total(ranking.right.ordinal / ranking.right.rank, k) / ranking.answers


@_ranked("all_found", "required", "1 if every answer is among the first k, else 0.")
def _all_found(ranking: Ranking, k: float) -> Flags:
    return ranking.right.total(k=k) == ranking.answers


@_ranked("discrimination", "none", "1 if there is a right hit and it comes before every decoy.")
def _discrimination(ranking: Ranking, k: float) -> Flags:
    return np.isfinite(ranking.first_right) & ~ranking.misled


@_unordered(
    "precision",
    "set",
    "The right answers, over all that the reply claims, neutral hits aside; 0 for no hits.",
    beside=("strict_precision", "recall"),
)
def _set_precision(overlap: Overlap) -> Floats:
    return overlap.found / np.maximum(overlap.given, 1)


@_define(
    "strict_precision",
    "set",
    "none",
    "`precision` with neutral hits counted wrong. The truth lies between the two.",
    beside=("precision", "recall"),
    only_for="set",
)
def _strict_precision(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    overlap = _overlap(ranking)
    claimed = overlap.given + overlap.neutral
    values = _judged(outcomes, ranking, overlap.found / np.maximum(claimed, 1))
    return Sample(np.where((ranking.answers == 0) & (claimed > 0), 0.0, values), is_share=True)


@_unordered("recall", "set", "The right answers, over all answers.")
@_unordered("completeness", "lines", "The share of the definition's lines that the hits show.")
def _share_found(overlap: Overlap) -> Floats:
    return overlap.found / np.maximum(overlap.owed, 1)


@_unordered("f1", "set", "The harmonic mean of a query's `precision` and `recall`.")
@_unordered(
    "line_f1",
    "lines",
    "The harmonic mean of `completeness` and the share of the shown lines that are owed.",
)
def _f1(overlap: Overlap) -> Floats:
    return 2 * overlap.found / np.maximum(overlap.given + overlap.owed, 1)


def _script(
    name: str, operations: str, read: scripts.Reading, meaning: str, lower: bool = False
) -> None:
    def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
        return read(outcomes)

    beside = {"stopped": ("allowed",), "allowed": ("stopped",), "stale": ("fresh", "failed_before")}
    DEFINITIONS.append(
        Definition(
            name,
            "script",
            "none",
            meaning,
            compute,
            lower,
            beside.get(name, ()),
            "script",
            tuple(operations.split()),
        )
    )


_script(
    "correctness",
    "refresh recall",
    scripts.correctness,
    "The share of queries that are right at the deadline. For upgrade, the mean of not `stale`, "
    "`fresh` and `stable`.",
)
_script(
    "stale",
    "refresh",
    scripts.stale,
    "Where the change took something away, the share that still give it at the deadline, or fail.",
    lower=True,
)
_script(
    "fresh",
    "refresh",
    scripts.rate("fresh"),
    "Where the change brought something, the share that give it, in its place, at the deadline.",
)
_script(
    "stable",
    "refresh",
    scripts.rate("stable"),
    "Where nothing should change, the share that still give all that they rightly gave before.",
)
_script(
    "failed_before",
    "refresh",
    scripts.failed_before,
    "The share of queries that the system could not answer before the change. No other script "
    "measure counts them.",
    lower=True,
)
_script(
    "right_in_1s",
    "refresh",
    scripts.right_within(1000),
    "Of the answers that had to change, the share right for good within 1 s of the write.",
)
_script("right_in_5s", "refresh", scripts.right_within(5000), "The same, within 5 s.")
_script("right_at_deadline", "refresh", scripts.right_within(np.inf), "The same, at the deadline.")
_script(
    "time_p50",
    "refresh",
    scripts.time_at(0.5),
    "The median time from the write to those right answers, in ms, the refresh included. One "
    "that never comes counts as later than any other, so this may be past the deadline.",
    lower=True,
)
_script("time_p95", "refresh", scripts.time_at(0.95), "Its 95th percentile, in ms.", lower=True)
_script("balanced_accuracy", "edit", scripts.correctness, "The mean of `stopped` and `allowed`.")
_script(
    "stopped",
    "edit",
    scripts.rate("stopped"),
    "The share of breaking edits that left every file as it was, without an error.",
)
_script(
    "allowed",
    "edit",
    scripts.rate("allowed"),
    "The share of harmless edits that reached the disk as they were asked for.",
)


@_define(
    "coverage",
    "reach",
    "none",
    "Of the queries that have an answer, the share with any hit, neutral ones aside.",
)
def _coverage(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(np.where(ranking.answers > 0, ranking.length > 0, np.nan), is_share=True)


@_define(
    "covered_success",
    "reach",
    "required",
    "`success@k` over the covered queries alone. For ranked tasks.",
    only_for="ranked",
)
def _covered_success(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    covered = (ranking.answers > 0) & (ranking.length > 0)
    return Sample(np.where(covered, ranking.first_right <= k, np.nan), is_share=True)


def _cost(outcomes: Outcomes, values: Floats) -> Floats:
    ok = outcomes.status == OK
    return np.where(ok & ~np.isnan(values[ok]).any(), values, np.nan)


def _right_at_once(outcomes: Outcomes, ranking: Ranking) -> Floats:
    """How right each reply is: its `success@1`, or where hits have no order, its F1."""
    overlap = ranking.overlap
    return _judged(outcomes, ranking, _f1(overlap) if overlap else ranking.first_right == 1)


@_define(
    "tokens",
    "cost",
    "none",
    "The mean tokens of a reply: the `cl100k_base` count of all the text that the tool returned, "
    "which is a proxy for what a model would be charged.",
    lower_is_better=True,
)
def _tokens(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.tokens))


@_define(
    "tokens_per_right",
    "cost",
    "none",
    "`tokens` over the rightness of the same queries: what one right reply costs.",
    lower_is_better=True,
)
def _tokens_per_right(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.tokens), per=_right_at_once(outcomes, ranking))


@_define("right_per_ktoken", "cost", "none", "Right replies for each 1,000 tokens: the inverse.")
def _right_per_ktoken(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_right_at_once(outcomes, ranking), per=_cost(outcomes, outcomes.tokens) / 1000)


@_define("snr", "cost", "none", "The tokens of each reply times its rightness, over all tokens.")
def _snr(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    tokens = _cost(outcomes, outcomes.tokens)
    return Sample(tokens * _right_at_once(outcomes, ranking), per=tokens, is_share=True)


@_define(
    "saving",
    "cost",
    "none",
    "The tokens that grep and cat would read for the same queries, over `tokens`. An empty reply "
    "saves much, so read it with the headline. Null where the dataset does not record them.",
)
def _saving(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    tokens, grep = _cost(outcomes, outcomes.tokens), outcomes.grep_tokens
    return Sample(tokens * np.nan if grep is None else _cost(outcomes, grep), per=tokens)


@_define("latency_p50", "cost", "none", "The median time of a query, in ms.", lower_is_better=True)
def _latency_p50(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.latency_ms), quantile=0.5)


@_define("latency_p95", "cost", "none", "Its 95th percentile, in ms.", lower_is_better=True)
def _latency_p95(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.latency_ms), quantile=0.95)
