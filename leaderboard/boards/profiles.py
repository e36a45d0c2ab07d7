"""A profile holds one system's results on every board, and why it is absent from the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evaluator.scoring.results import Score
from groundtruth.host.sampling import in_turn
from leaderboard.boards.examples import EXAMPLES_SHOWN, FailedQuery
from leaderboard.boards.losses import Loss
from leaderboard.boards.ranking import BoardRow, Ranking, run_folders
from submissions.registry.folder import SystemFolder
from submissions.runner.plan import can_answer

_NAMED_AHEAD = 3


class Absence(NamedTuple):
    kind: Literal["not offered", "not run", "unavailable here", "not scored here"]
    reason: str | None = None


@dataclass(frozen=True)
class Profile:
    system: SystemFolder
    results: list[tuple[Ranking, BoardRow]]
    """Its rows on the current boards."""
    all_results: list[tuple[Ranking, BoardRow]]
    """Its rows on the current and the superseded boards."""
    absences: dict[str, list[tuple[Ranking, str | None]]]
    """The other current boards, each with its reason, by the kind of absence."""
    versions: list[str]
    """The versions of the system that have runs, newest first."""
    history: list[tuple[Ranking, list[Score | None]]]
    """For each board, the score of each of those versions."""

    def offers_any_of(self, rankings: list[Ranking]) -> bool:
        """Whether the system has any run, and has a call for at least one of these boards."""
        lacked = {ranking.name for ranking, _ in self.absences.get("not offered", [])}
        return bool(self.all_results) and any(ranking.name not in lacked for ranking in rankings)

    @property
    def causes(self) -> list[str]:
        """The classes of the system's failures, commonest first."""
        counts = sum((row.causes for _, row in self.results), Counter())
        return [cause for cause, _ in counts.most_common()]

    @property
    def examples(self) -> list[tuple[Ranking, FailedQuery]]:
        """Failed queries from each board in turn, starting where the system is furthest behind."""

        def gap(pair: tuple[Ranking, BoardRow]) -> tuple[float, float]:
            ranking, row = pair
            return row.score - max(leader.score for leader in ranking.leaders), row.score

        by_board = [[(r, e) for e in row.examples] for r, row in sorted(self.results, key=gap)]
        return list(in_turn(by_board))[:EXAMPLES_SHOWN]


def profile_of(system: SystemFolder, rankings: list[Ranking]) -> Profile:
    results, absences, history = [], defaultdict(list), []
    versions = [folder.name for folder in run_folders(system)]
    for ranking in (ranking for ranking in rankings if not ranking.superseded_by):
        scores = [ranking.older_scores.get((system.name, version)) for version in versions]
        if row := ranking.rows.get(system.name):
            results.append((ranking, row))
            scores[0] = row.standing.overall
        else:
            kind, reason = absence(system, ranking)
            absences[kind].append((ranking, reason))
        if any(scores):
            history.append((ranking, scores))
    all_results = [(r, r.rows[system.name]) for r in rankings if system.name in r.rows]
    return Profile(system, results, all_results, dict(absences), versions, history)


def absent_from(
    ranking: Ranking, profiles: list[Profile]
) -> dict[str, list[tuple[SystemFolder, str | None]]]:
    """The systems that a board lacks, each with its reason, by the kind of absence."""
    absences = defaultdict(list)
    for profile in profiles:
        if profile.system.name not in ranking.rows:
            kind, reason = absence(profile.system, ranking)
            absences[kind].append((profile.system, reason))
    return dict(absences)


def absence(system: SystemFolder, ranking: Ranking) -> Absence:
    config, task = system.config, ranking.dataset.task
    if system.name in ranking.awaiting_gold:
        return Absence("not scored here")
    if reason := config.unavailable.get(task.operation):
        return Absence("unavailable here", reason)
    # An entry that only submits predictions, or was never run, need not list all its tool's calls.
    lacks_it = config.server and not config.not_run and not can_answer(config, ranking.dataset)
    if lacks_it or system.name in ranking.not_offered_by:
        return Absence("not offered")
    return Absence("not run")


def named_ahead(ranking: Ranking, loss: Loss) -> list[BoardRow]:
    """The best few systems that are ahead in a loss, and every baseline that is."""
    ahead = [ranking.rows[name] for name in loss.ahead]
    baselines = [row for row in ahead[_NAMED_AHEAD:] if row.system.config.baseline]
    return ahead[:_NAMED_AHEAD] + baselines


def weakest_stratum(ranking: Ranking, row: BoardRow) -> Score | None:
    strata = [
        (value, number, score)
        for number, score in enumerate(row.standing.by_stratum.values())
        if (value := score.measures[ranking.headline].value) is not None and value < 1
    ]
    return min(strata)[2] if strata and len(row.standing.by_stratum) > 1 else None
