"""A board's leaders are the system with the best score and those that are tied with it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from evaluator.scoring.board import orders_by_tokens
from leaderboard.boards.ranking import BoardRow, Ranking, contenders
from submissions.registry.folder import SystemFolder


@dataclass(frozen=True)
class Lead:
    """A lead says who is at the top of a board, and how sure that is."""

    best: BoardRow
    """This is the first row, with no claim to lead, if none of the rows has a rank."""
    tied: list[BoardRow] = field(default_factory=list)
    undecided: list[BoardRow] = field(default_factory=list)
    """These are not shown to be behind any system, and not shown to be close to the best."""
    rivals: int = 0
    """The number of other runs that could have led."""
    is_clear: bool = False
    """Whether the best has rivals, is really ahead of each, and no other is awaited."""
    set_aside: list[BoardRow] = field(default_factory=list)
    """The self-reported runs that are not really behind the best, but may not lead."""
    awaited: list[SystemFolder] = field(default_factory=list)
    """These might lead, but are not run yet or have no rank. Until then nobody is the winner."""

    @property
    def leaders(self) -> list[BoardRow]:
        return [self.best, *self.tied] if self.best.standing.rank else []

    @property
    def is_settled(self) -> bool:
        """Whether the best has beaten or matched a rival, and owes nothing to one's absence."""
        return bool(self.rivals) and not self.awaited

    def place(self, row: BoardRow) -> str:
        """Say whether a row is a "leader", "undecided", or neither. A run alone leads nothing."""
        if self.is_settled and any(row is leader for leader in self.leaders):
            return "leader"
        return "undecided" if any(row is other for other in self.undecided) else ""


def lead_of(ranking: Ranking, admits: Callable[[SystemFolder], bool] = lambda _: True) -> Lead:
    """Find the lead among a board's systems, or among some of them. There must be at least one."""
    admitted = [row for row in ranking.rows.values() if admits(row.system)]
    if not (rows := [row for row in admitted if row.standing.rank]):
        return Lead(admitted[0], awaited=[row.system for row in admitted])
    vouched = contenders(rows)
    eligible = [row for row in vouched if row.system.name in ranking.by_tokens.systems] or vouched

    def outcome(row: BoardRow, other: BoardRow) -> str | None:
        return None if row is other else ranking.verdict(row.system.name, other.system.name).outcome

    unbeaten = [row for row in eligible if all(outcome(row, o) != "behind" for o in eligible)]
    # Of equal scores, the one that rests on all the queries comes first.
    best, *others = sorted(
        unbeaten or eligible[:1], key=lambda row: (-ranking.merit(row), row.leaves_out_many)
    )
    beaten = [row for row in eligible if all(row is not other for other in (best, *others))]
    floor = max(map(ranking.merit, beaten), default=ranking.merit(eligible[-1]))
    rivals = [row for row in vouched if row is not best]
    closest = [row for row in eligible if row is not best] or rivals
    claims = [row for row in rows if row.self_reported and not best.self_reported]
    absent = [row for row in admitted if not row.standing.rank] + _might_lead(ranking, best)
    awaited = [
        row.system
        for row in absent
        if admits(row.system) and (best.self_reported or not row.self_reported)
    ]
    return Lead(
        best,
        # As with ranks, no system leads while one that scores higher does not.
        tied=[r for r in others if outcome(r, best) == "tied" and ranking.merit(r) >= floor],
        undecided=[row for row in others if outcome(row, best) == "undecided"],
        rivals=len(rivals),
        is_clear=bool(rivals and not awaited)
        and all(outcome(best, row) == "ahead" for row in closest),
        set_aside=[row for row in claims if outcome(row, best) != "behind"],
        awaited=awaited,
    )


def _might_lead(ranking: Ranking, best: BoardRow) -> list[BoardRow]:
    """List the systems not run yet, but for those that were really behind the best before."""
    earlier, name = ranking.earlier, best.system.name
    if not earlier or name not in earlier.rows:
        return ranking.not_run_yet
    # A loss by another rule says nothing of this board.
    if earlier.headline != ranking.headline or orders_by_tokens(ranking.dataset):
        return ranking.not_run_yet
    return [
        r for r in ranking.not_run_yet if earlier.verdict(r.system.name, name).outcome != "behind"
    ]
