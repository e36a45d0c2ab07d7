"""One system across the boards: where it stands, and why it is missing from the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evaluator.statistics.results import Score
from groundtruth.host.sampling import in_turn
from leaderboard.boards.examples import SHOWN, Example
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
    showings: list[tuple[Ranking, BoardRow]]
    absences: dict[str, list[tuple[Ranking, str | None]]]
    """The other boards, each with its reason, by the kind of absence."""
    versions: list[str]
    """Those that have runs, newest first."""
    history: list[tuple[Ranking, list[Score | None]]]
    """The score of each version."""

    def belongs_beside(self, rankings: list[Ranking]) -> bool:
        """Whether it has runs, and offers any of these boards, be they run or not."""
        lacked = {ranking.name for ranking, _ in self.absences.get("not offered", [])}
        return bool(self.showings) and any(ranking.name not in lacked for ranking in rankings)

    @property
    def causes(self) -> list[str]:
        """The classes of its failures, commonest first."""
        counts = sum((showing.causes for _, showing in self.showings), Counter())
        return [cause for cause, _ in counts.most_common()]

    @property
    def examples(self) -> list[tuple[Ranking, Example]]:
        """One from each board in turn, beginning where it is furthest behind the best."""

        def gap(pair: tuple[Ranking, BoardRow]) -> tuple[float, float]:
            ranking, showing = pair
            return showing.score - max(s.score for s in ranking.leaders), showing.score

        by_board = [[(r, e) for e in s.examples] for r, s in sorted(self.showings, key=gap)]
        return list(in_turn(by_board))[:SHOWN]


def profile_of(system: SystemFolder, rankings: list[Ranking]) -> Profile:
    showings, absences, history = [], defaultdict(list), []
    versions = [folder.name for folder in run_folders(system)]
    for ranking in rankings:
        scores = [ranking.earlier.get((system.name, version)) for version in versions]
        if showing := ranking.showings.get(system.name):
            showings.append((ranking, showing))
            scores[0] = showing.standing.overall
        else:
            kind, reason = absence(system, ranking)
            absences[kind].append((ranking, reason))
        if any(scores):
            history.append((ranking, scores))
    return Profile(system, showings, dict(absences), versions, history)


def absent_from(
    ranking: Ranking, profiles: list[Profile]
) -> dict[str, list[tuple[SystemFolder, str | None]]]:
    """The systems that a board lacks, each with its reason, by the kind of absence."""
    absences = defaultdict(list)
    for profile in profiles:
        if profile.system.name not in ranking.showings:
            kind, reason = absence(profile.system, ranking)
            absences[kind].append((profile.system, reason))
    return dict(absences)


def absence(system: SystemFolder, ranking: Ranking) -> Absence:
    entry, task = system.entry, ranking.dataset.task
    if system.name in ranking.unscored:
        return Absence("not scored here")
    if reason := entry.unavailable.get(task.operation):
        return Absence("unavailable here", reason)
    # An entry that only submits predictions, or was never run, need not list all its tool's calls.
    lacks_it = entry.server and not entry.not_run and not can_answer(entry, ranking.dataset)
    if lacks_it or system.name in ranking.declined:
        return Absence("not offered")
    return Absence("not run")


def named_ahead(ranking: Ranking, loss: Loss) -> list[BoardRow]:
    """The best few of those that beat a system, and every baseline that does."""
    ahead = [ranking.showings[name] for name in loss.ahead]
    return [s for place, s in enumerate(ahead) if place < _NAMED_AHEAD or s.system.entry.baseline]


def weakest_stratum(ranking: Ranking, showing: BoardRow) -> Score | None:
    strata = [
        (value, number, score)
        for number, score in enumerate(showing.standing.by_stratum.values())
        if (value := score.measures[ranking.headline].value) is not None and value < 1
    ]
    return min(strata)[2] if strata and len(showing.standing.by_stratum) > 1 else None
