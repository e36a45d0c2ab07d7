"""This module defines each measure: its name, meaning, unit, columns and formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from evaluator.matching.outcomes import Flags, Floats, Outcomes, Overlap, Ranking, RightHits
from evaluator.measures.sample import Sample
from evaluator.reading.fields import OK

Family = Literal["ranked", "set", "lines", "script", "reach", "cost"]
Unit = Literal["share", "rate", "ratio", "tokens", "ms"]
Compute = Callable[[Outcomes, Ranking, float], Sample]


class Shown(NamedTuple):
    """This is a measure's column on the boards. Columns follow the order of the definitions."""

    title: str
    legend: str
    k: int | None = None
    form: str = ""
    terminal: str | None = None
    """This is the heading in `evaluator score`, or None if only the site has the column."""
    timed: bool = False
    """This is true for a share that depends on the speed of the machine."""


@dataclass(frozen=True)
class Definition:
    name: str
    family: Family
    meaning: str
    compute: Compute
    cutoff: Literal["required", "optional", "none"] = "none"
    unit: Unit = "share"
    lower_is_better: bool = False
    reported_at: tuple[int | None, ...] = (None,)
    """It is reported at these cutoffs without being asked for. None stands for no cutoff."""
    shown: tuple[Shown, ...] = ()
    note: str | None = None
    """The terminal prints this sentence under a table that has the measure."""
    beside: tuple[str, ...] = ()
    """Without these other measures, this one would mislead."""
    only_for: str | None = None
    """This is the kind of task that the measure fits, or None if it fits all."""
    operations: tuple[str, ...] = ()
    """A script measure fits the tasks that have one of these operations."""

    @property
    def is_time(self) -> bool:
        return self.unit == "ms"

    @property
    def is_timed(self) -> bool:
        """Whether it depends on the speed of the machine, as a time or a share in time does."""
        return self.is_time or any(column.timed for column in self.shown)


DEFINITIONS: list[Definition] = []
ALIASES = {"acc": "success"}


def _define(
    name: str, family: Family, meaning: str, *shown: Shown, **fields: Any
) -> Callable[[Compute], None]:
    """Register a measure. `fields` are those of Definition."""
    only_for = None if family in ("reach", "cost") else family
    fields = {"only_for": only_for, "shown": shown} | fields
    return lambda compute: DEFINITIONS.append(Definition(name, family, meaning, compute, **fields))


def _ranked(name: str, cutoff: str, meaning: str, *shown: Shown, **fields: Any) -> Callable:
    """Register a formula for the queries that have an answer. `_judged` scores the others."""
    fields = {"cutoff": cutoff, "reported_at": tuple(column.k for column in shown)} | fields

    def register(formula: Callable[[Ranking, float], Floats | Flags]) -> None:
        @_define(name, "ranked", meaning, *shown, **fields)
        def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
            with np.errstate(invalid="ignore"):
                return Sample(_judged(outcomes, ranking, formula(ranking, k)), is_share=True)

    return register


def _unordered(name: str, family: Family, meaning: str, *shown: Shown, **fields: Any) -> Callable:
    """Register a formula of the overlap between a reply and the gold."""

    def register(formula: Callable[[Overlap], Floats]) -> Callable[[Overlap], Floats]:
        @_define(name, family, meaning, *shown, **fields)
        def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
            return Sample(_judged(outcomes, ranking, formula(_overlap(ranking))), is_share=True)

        return formula

    return register


def _overlap(ranking: Ranking) -> Overlap:
    assert ranking.overlap, "a measure is used only on the tasks that it fits"
    return ranking.overlap


def _judged(outcomes: Outcomes, ranking: Ranking, values: Floats | Flags) -> Floats:
    rightly_silent = (ranking.length == 0) & outcomes.rewards_silence
    values = np.where(ranking.answers > 0, values, rightly_silent)
    return np.where(outcomes.status == OK, values, 0.0)


@_ranked(
    "success",
    "required",
    "1 if a right answer is among the first k, else 0.",
    Shown("first", "how often the first hit is right", k=1),
    reported_at=(1, 5, 10),
)
def _success(ranking: Ranking, k: float) -> Flags:
    return ranking.first_right <= k


@_ranked(
    "mrr",
    "optional",
    "1 over the rank of the first right answer; 0 if there is none.",
    Shown("mrr", "1 over the rank of the first right hit"),
)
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


@_unordered("f1", "set", "The harmonic mean of a query's `precision` and `recall`.")
@_unordered(
    "line_f1",
    "lines",
    "The harmonic mean of `completeness` and the share of the shown lines that are owed.",
)
def _f1(overlap: Overlap) -> Floats:
    return 2 * overlap.found / np.maximum(overlap.given + overlap.owed, 1)


@_unordered(
    "precision",
    "set",
    "The right answers, over all that the reply claims, neutral hits aside; 0 for no hits.",
    Shown(
        "precision", "the share of hits that are right, neutral ones aside", terminal="precision"
    ),
    beside=("strict_precision", "recall"),
)
def _set_precision(overlap: Overlap) -> Floats:
    return overlap.found / np.maximum(overlap.given, 1)


@_define(
    "strict_precision",
    "set",
    "`precision` with neutral hits counted wrong. The truth lies between the two.",
    Shown("strict", "precision with neutral hits counted wrong", terminal="strict"),
    note="strict: precision with neutral hits counted wrong.",
    beside=("precision", "recall"),
)
def _strict_precision(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    overlap = _overlap(ranking)
    claimed = overlap.given + overlap.neutral
    values = _judged(outcomes, ranking, overlap.found / np.maximum(claimed, 1))
    return Sample(np.where((ranking.answers == 0) & (claimed > 0), 0.0, values), is_share=True)


@_unordered(
    "recall",
    "set",
    "The right answers, over all answers.",
    Shown("recall", "the share of the answers that were found", terminal="recall"),
    Shown("file", "recall where the right file is enough", form="file_", terminal="file_recall"),
)
@_unordered(
    "completeness",
    "lines",
    "The share of the definition's lines that the hits show.",
    Shown(
        "complete", "the share of the definition's lines that were shown", terminal="completeness"
    ),
)
def _share_found(overlap: Overlap) -> Floats:
    return overlap.found / np.maximum(overlap.owed, 1)


@_unordered(
    "whole",
    "lines",
    "1 if the hits show every line of the definition, else 0.",
    Shown("whole", "the share of definitions of which every line was shown"),
)
def _whole(overlap: Overlap) -> Floats:
    return ((overlap.found == overlap.owed) & (overlap.owed > 0)).astype(np.float64)


def _script(name: str, compute: Compute, meaning: str, *shown: Shown, **fields: Any) -> None:
    """Register a measure of the tasks that refresh an index, or of the `operations` given."""
    _define(name, "script", meaning, *shown, **{"operations": ("refresh",)} | fields)(compute)


def _of_verdicts(outcomes: Outcomes, field: str) -> Floats:
    return np.array([getattr(verdict, field) for verdict in outcomes.verdicts], np.float64)


def _rate(field: str) -> Compute:
    return lambda outcomes, *_: Sample(_of_verdicts(outcomes, field), is_share=True)


def _correctness(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_of_verdicts(outcomes, "right"), is_share=True, classes=outcomes.classes)


def _right_within(ms: float) -> Compute:
    def compute(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
        times = _of_verdicts(outcomes, "ms")
        in_time = np.isfinite(times) & (times <= ms)
        return Sample(np.where(np.isnan(times), np.nan, in_time), is_share=True)

    return compute


def _time_at(quantile: float) -> Compute:
    return lambda outcomes, *_: Sample(_of_verdicts(outcomes, "ms"), quantile=quantile)


_script(
    "correctness",
    _correctness,
    "The share of queries that are right at the deadline. For version 1 of upgrade, the mean of "
    "not `stale`, `fresh` and `stable`.",
    operations=("refresh", "recall"),
)
_script(
    "stale",
    _rate("stale"),
    "Where the change took something away, the share that still give it at the deadline, or fail.",
    Shown("stale", "how often it still gives what is gone"),
    lower_is_better=True,
    beside=("fresh", "failed_before"),
)
_script(
    "fresh",
    _rate("fresh"),
    "Where the change brought something, the share that give it, in its place, at the deadline.",
    Shown("fresh", "how often it finds what is new"),
)
_script(
    "stable",
    _rate("stable"),
    "Where nothing should change, the share that still give all that they rightly gave before.",
    Shown("stable", "how often what was not touched is still right"),
)
_script(
    "failed_before",
    _rate("failed_before"),
    "In version 1, the share of queries that the system could not answer before the change, which "
    "no other script measure counts. Version 2 leaves none out.",
    Shown(
        "failed before",
        "the share that it could not answer before the edit, which the score leaves out",
    ),
    note="failed_before: wrong or not offered before the change, and so counted apart.",
    lower_is_better=True,
)
_script(
    "right_in_1s",
    _right_within(1000),
    "The share of probes that are right for good within 1 s of the write, the refresh included.",
    Shown("in 1 s", "the share right within 1 s of the write", timed=True),
)
_script(
    "right_in_5s",
    _right_within(5000),
    "The share of probes that are right for good within 5 s of the write.",
    Shown("in 5 s", "the same, within 5 s", timed=True),
)
_script(
    "right_at_deadline",
    _right_within(np.inf),
    "The share of probes that are right at the deadline.",
    Shown("in the end", "the same, by the deadline"),
)
_script(
    "time_p50",
    _time_at(0.5),
    "The median time from the write to those right answers, in ms, the refresh included. One "
    "that never comes counts as later than any other, so this may be past the deadline.",
    Shown("p50 ms to right", "median ms from the write to a right answer, re-index included"),
    note="time: ms from the write to a right answer, the refresh included.",
    unit="ms",
    lower_is_better=True,
)
_script(
    "time_p95",
    _time_at(0.95),
    "The 95th percentile of the times behind `time_p50`, in ms.",
    Shown("p95 ms to right", "its 95th percentile"),
    unit="ms",
    lower_is_better=True,
)
_script(
    "balanced_accuracy", _correctness, "The mean of `stopped` and `allowed`.", operations=("edit",)
)
_script(
    "stopped",
    _rate("stopped"),
    "The share of breaking edits that left every file as it was, without an error.",
    Shown("stopped", "the share of breaking edits that it refused"),
    beside=("allowed",),
    operations=("edit",),
)
_script(
    "allowed",
    _rate("allowed"),
    "The share of harmless edits that reached the disk as they were asked for.",
    Shown("allowed", "the share of harmless edits that it made"),
    beside=("stopped",),
    operations=("edit",),
)


@_define(
    "coverage",
    "reach",
    "Of the queries that have an answer, the share with any hit, neutral ones aside.",
)
def _coverage(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(np.where(ranking.answers > 0, ranking.length > 0, np.nan), is_share=True)


@_define(
    "covered_success",
    "reach",
    "`success@k` over the covered queries alone. For ranked tasks.",
    cutoff="required",
    reported_at=(1,),
    only_for="ranked",
)
def _covered_success(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    covered = (ranking.answers > 0) & (ranking.length > 0)
    return Sample(np.where(covered, ranking.first_right <= k, np.nan), is_share=True)


def _cost(outcomes: Outcomes, values: Floats) -> Floats:
    ok = outcomes.status == OK
    return np.where(ok & ~np.isnan(values[ok]).any(), values, np.nan)


def _right_at_once(outcomes: Outcomes, ranking: Ranking) -> Floats:
    """Say how right each reply is: its `success@1`, or where hits have no order, its F1."""
    overlap = ranking.overlap
    return _judged(outcomes, ranking, _f1(overlap) if overlap else ranking.first_right == 1)


@_define(
    "tokens",
    "cost",
    "The mean tokens of a reply: the `cl100k_base` count of all the text that the tool returned, "
    "which is a proxy for what a model would be charged.",
    unit="tokens",
    lower_is_better=True,
)
def _tokens(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.tokens))


_MOST_CHARGED = 5000


@_define(
    "charged_tokens",
    "cost",
    f"The mean tokens to see a whole definition. A reply is charged its tokens, up to "
    f"{_MOST_CHARGED:,}. One that fails, lacks a line or does not state its tokens is charged "
    f"{_MOST_CHARGED:,}, so a failure never saves anything.",
    note=f"charged_tokens: a reply's, up to {_MOST_CHARGED:,}, which is also what a miss costs.",
    unit="tokens",
    lower_is_better=True,
    beside=("whole",),
    only_for="lines",
)
def _charged_tokens(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    is_whole = _judged(outcomes, ranking, _whole(_overlap(ranking))) == 1
    return Sample(np.fmin(np.where(is_whole, outcomes.tokens, np.inf), _MOST_CHARGED))


@_define(
    "tokens_per_right",
    "cost",
    "`tokens` over the rightness of the same queries: what one right reply costs.",
    unit="tokens",
    lower_is_better=True,
)
def _tokens_per_right(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.tokens), per=_right_at_once(outcomes, ranking))


@_define(
    "right_per_ktoken", "cost", "Right replies for each 1,000 tokens: the inverse.", unit="rate"
)
def _right_per_ktoken(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_right_at_once(outcomes, ranking), per=_cost(outcomes, outcomes.tokens) / 1000)


@_define("snr", "cost", "The tokens of each reply times its rightness, over all tokens.")
def _snr(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    tokens = _cost(outcomes, outcomes.tokens)
    return Sample(tokens * _right_at_once(outcomes, ranking), per=tokens, is_share=True)


@_define(
    "saving",
    "cost",
    "The tokens that grep and cat would read for the same queries, over `tokens`. An empty reply "
    "saves much, so read it with the headline. Null where the dataset does not record them.",
    note="saving: the tokens of grep and cat over the system's.",
    unit="ratio",
)
def _saving(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    tokens, grep = _cost(outcomes, outcomes.tokens), outcomes.grep_tokens
    return Sample(tokens * np.nan if grep is None else _cost(outcomes, grep), per=tokens)


@_define(
    "latency_p50", "cost", "The median time of a query, in ms.", unit="ms", lower_is_better=True
)
def _latency_p50(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.latency_ms), quantile=0.5)


@_define(
    "latency_p95",
    "cost",
    "The 95th percentile of the time of a query, in ms.",
    unit="ms",
    lower_is_better=True,
)
def _latency_p95(outcomes: Outcomes, ranking: Ranking, k: float) -> Sample:
    return Sample(_cost(outcomes, outcomes.latency_ms), quantile=0.95)
