"""This module turns a verdict file into scores and wins, with no model, dataset or network."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from evaluator.matching.outcomes import Queries
from evaluator.measures.sample import Sample
from evaluator.statistics.intervals import Estimate, estimate
from evaluator.statistics.jackknife import Design
from evaluator.with_model.judge.calibration import Agreement, agreement, both_orders, faults
from evaluator.with_model.judge.verdicts import CRITERIA, Header, JudgedQuery, VerdictFile

_TOP_SCORE = 3


def context_precision(relevant: Sequence[bool]) -> float:
    """As RAGAS does, average precision@k over the ranks k that hold a relevant passage."""
    ranks = [rank for rank, is_relevant in enumerate(relevant, 1) if is_relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / max(len(ranks), 1)


_RANKED: dict[str, Callable[[list[bool]], float]] = {
    "success@1": lambda relevant: any(relevant[:1]),
    "success@10": any,
    "mrr@10": lambda relevant: 1 / (relevant.index(True) + 1) if any(relevant) else 0,
    "precision@10": lambda relevant: sum(relevant) / 10,
    "context_precision": context_precision,
}
MEASURES = (*CRITERIA, *_RANKED, "context_recall")


@dataclass(frozen=True)
class JudgedScores:
    system: str
    prose: bool
    status: dict[str, int]
    measures: dict[str, Estimate]
    left_out: dict[str, int]
    """For each measure, this counts the queries that an unreadable verdict kept out of it."""


@dataclass(frozen=True)
class Contest:
    a: str
    b: str
    share: Estimate
    """This is the share of the queries that a won, with a tie as half."""
    outcomes: dict[str, str]
    """Each query is `won`, `tied` or `lost` by a, or is `unreadable`."""

    def count(self, outcome: str) -> int:
        return Counter(self.outcomes.values())[outcome]


@dataclass(frozen=True)
class JudgeReport:
    header: Header
    calibration: Agreement
    runs: Agreement
    faults: list[str]
    systems: list[JudgedScores]
    contests: list[Contest]


def report_of(file: VerdictFile) -> JudgeReport:
    lines = sorted((one for one in file.lines if not one.calibration), key=lambda v: v.query_id)
    calibration = agreement([line for line in file.lines if line.calibration])
    runs = agreement(lines)
    queries = Queries.of([(line.query_id, line.corpus, None, line.cluster) for line in lines])
    design = Design.of(queries, pooled=file.header.pooled)
    names = [run.name for run in file.header.systems]
    return JudgeReport(
        file.header,
        calibration,
        runs,
        faults(calibration, runs),
        [_judged(run.name, run.prose, lines, design) for run in file.header.systems],
        [_contest(a, b, lines, design) for a, b in combinations(names, 2)],
    )


def _judged(name: str, prose: bool, lines: list[JudgedQuery], design: Design) -> JudgedScores:
    values = np.array([_shares(line, name) for line in lines], float).reshape(-1, len(MEASURES)).T
    shares = estimate(design, [Sample(row, is_share=True) for row in values])
    measures = dict(zip(MEASURES, shares, strict=True))
    for criterion in CRITERIA:
        parts = vars(measures[criterion]).values()
        measures[criterion] = Estimate(*(part and part * _TOP_SCORE for part in parts))
    status = Counter(line.replies[name].status for line in lines)
    left_out = dict(zip(MEASURES, np.isnan(values).sum(axis=1).tolist(), strict=True))
    return JudgedScores(name, prose, dict(sorted(status.items())), measures, left_out)


def _shares(line: JudgedQuery, name: str) -> list[float]:
    """Give each measure of a reply, from 0 to 1, or NaN where a verdict was unreadable."""
    reply = line.replies[name]
    if reply.supported == []:
        return [0.0] * len(MEASURES)
    scores = [r.scores[0] for r in line.ratings if r.shown == [name] and r.scores]
    for other in line.replies:
        scores += [own for own, _ in both_orders(line, name, other) or []]
    rubric = np.mean(scores, axis=0) / _TOP_SCORE if scores else [math.nan] * len(CRITERIA)
    relevant = [hit.relevant for hit in reply.hits if hit.relevant is not None]
    whole = len(relevant) == len(reply.hits)
    ranked = [measure(relevant) if whole else math.nan for measure in _RANKED.values()]
    recall = sum(reply.supported) / len(reply.supported) if reply.supported else math.nan
    return [*rubric, *ranked, recall]


def _contest(a: str, b: str, lines: list[JudgedQuery], design: Design) -> Contest:
    outcomes = {line.query_id: _outcome(line, a, b) for line in lines}
    worth = {"won": 1, "tied": 0.5, "lost": 0, "unreadable": math.nan}
    values = np.array([worth[outcome] for outcome in outcomes.values()], float)
    return Contest(a, b, estimate(design, [Sample(values, is_share=True)])[0], outcomes)


def _outcome(line: JudgedQuery, a: str, b: str) -> str:
    if orders := both_orders(line, a, b):
        lead = sum(sum(of_a) - sum(of_b) for of_a, of_b in orders)
    elif line.replies[a].supported != [] and line.replies[b].supported != []:
        return "unreadable"
    else:
        # Against nothing, only relevance counts: any quoted code gets full marks for faithfulness.
        lead = _shares(line, a)[0] - _shares(line, b)[0]
    if math.isnan(lead):
        return "unreadable"
    return "won" if lead > 0 else "lost" if lead < 0 else "tied"
