"""A profile holds one system's results on every board, and why it is absent from the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evaluator.scoring.results import Score
from groundtruth.host.sampling import in_turn
from leaderboard.boards.examples import EXAMPLES_SHOWN, FailedQuery
from leaderboard.boards.leaders import lead_of
from leaderboard.boards.ranking import BoardRow, Ranking, run_folders
from submissions.registry.folder import SystemFolder
from submissions.runner.plan import can_answer

_MOST_NAMED = 3


class Absence(NamedTuple):
    kind: Literal["not offered", "not run", "not run yet", "unavailable here", "not scored here"]
    reason: str | None = None


class Win(NamedTuple):
    """A win is a board, or a stratum of one, on which a system is really ahead of others."""

    stratum: str | None
    score: float
    behind: dict[str, float]
    """The systems that are really behind there, with their scores, best first."""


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
    def self_reported(self) -> bool:
        """Whether any of its runs on a current board is self-reported."""
        return any(row.self_reported for _, row in self.results)

    @property
    def leads(self) -> list[tuple[Ranking, BoardRow]]:
        """Its rows on the boards where it has the best score, or is tied with the best."""
        return [(r, row) for r, row in self.results if lead_of(r).place(row) == "leader"]

    @property
    def best_so_far(self) -> list[Ranking]:
        """The boards that it would lead, were it not that others are awaited there."""
        leads = [(r, row, lead_of(r)) for r, row in self.results]
        return [r for r, row, lead in leads if lead.awaited and any(row is x for x in lead.leaders)]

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
            return row.score - lead_of(ranking).best.score, row.score

        by_board = [[(r, e) for e in row.examples] for r, row in sorted(self.results, key=gap)]
        return list(in_turn(by_board))[:EXAMPLES_SHOWN]


def profile_of(system: SystemFolder, rankings: list[Ranking]) -> Profile:
    results, absences, history = [], defaultdict(list), []
    versions = [folder.name for folder in run_folders(system)]
    for ranking in (ranking for ranking in rankings if ranking.is_current):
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
    is_awaited = any(row.system.name == system.name for row in ranking.not_run_yet)
    return Absence("not run yet" if is_awaited else "not run")


def wins_of(ranking: Ranking, row: BoardRow) -> list[Win]:
    """A system's win on the whole board, and then the strata on which it beats a higher score."""
    behind: dict[str | None, dict[str, float]] = defaultdict(dict)
    own: dict[str | None, float] = {}
    for name, other in ranking.rows.items():
        for loss in other.losses:
            if row.system.name in loss.ahead and (not loss.stratum or other.score > row.score):
                behind[loss.stratum][name] = loss.score
                own[loss.stratum] = loss.ahead[row.system.name]
    return [
        Win(stratum, own[stratum], dict(sorted(behind[stratum].items(), key=lambda s: -s[1])))
        for stratum in (None, *row.standing.by_stratum)
        if stratum in own
    ]


def worth_naming(ranking: Ranking, best_first: dict[str, float]) -> list[BoardRow]:
    """The best few of these systems, and every baseline among them."""
    rows = [ranking.rows[name] for name in best_first]
    return rows[:_MOST_NAMED] + [row for row in rows[_MOST_NAMED:] if row.system.config.baseline]


def weakest_stratum(ranking: Ranking, row: BoardRow) -> Score | None:
    """The stratum with the lowest score, if that is under the system's score on the board.

    None need be, since a stratum pools its queries where the board's score averages corpora.
    """
    strata = [
        (value, number, score)
        for number, score in enumerate(row.standing.by_stratum.values())
        if (value := score.measures[ranking.headline].value) is not None
        and round(value, 2) < round(row.score, 2)
    ]
    return min(strata)[2] if strata and len(row.standing.by_stratum) > 1 else None
