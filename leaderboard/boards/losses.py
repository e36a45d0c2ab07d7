"""A loss is a board, or a stratum of one, on which a paired test puts a system behind another."""

from collections import defaultdict
from dataclasses import dataclass

from evaluator.matching.outcomes import Graded
from evaluator.measures import parse_measure
from evaluator.scoring.board import Board
from evaluator.statistics.jackknife import Design
from evaluator.statistics.significance import PairedTest, corrected, paired_tests


@dataclass(frozen=True)
class Loss:
    stratum: str | None
    """The stratum is None for a loss on the whole board."""
    score: float
    ahead: dict[str, float]
    """The systems that are significantly better there, with their scores, best first."""


def losses_of(graded: Graded, board: Board) -> dict[str, list[Loss]]:
    """Each system's loss on the whole board, and then its losses on strata in the task's order."""
    losses: dict[str, list[Loss]] = {standing.system: [] for standing in board.standings}
    for stratum, verdicts in {None: board.verdicts, **_stratum_verdicts(graded, board)}.items():
        groups = {
            s.system: s.by_stratum[stratum] if stratum else s.overall for s in board.standings
        }
        scores = {name: group.measures[board.headline].value or 0 for name, group in groups.items()}
        winners = defaultdict(list)
        for verdict in verdicts:
            if winner := verdict.higher:
                winners[verdict.a if winner == verdict.b else verdict.b].append(winner)
        for loser, ahead in winners.items():
            ahead.sort(key=lambda name: (-scores[name], name))
            losses[loser].append(Loss(stratum, scores[loser], {n: scores[n] for n in ahead}))
    return losses


def _stratum_verdicts(graded: Graded, board: Board) -> dict[str, list[PairedTest]]:
    """Holm's correction is over every pair on every stratum, since a reader looks at them all."""
    strata = list(board.standings[0].by_stratum) if board.standings else []
    if len(strata) < 2:
        return {}
    headline, queries = parse_measure(board.headline), graded.queries
    ranked = {standing.system for standing in board.standings if standing.rank}
    samples = {
        e.run.label: headline.sample(e.first) for e in graded.entries if e.run.label in ranked
    }
    tests = {
        stratum: paired_tests(Design.of(queries, queries.stratum == stratum, pooled=True), samples)
        for stratum in strata
    }
    adjusted = iter(corrected([verdict for verdicts in tests.values() for verdict in verdicts]))
    return {stratum: [next(adjusted) for _ in verdicts] for stratum, verdicts in tests.items()}
