"""A board's leaders are the system with the best score and those that are tied with it."""

from collections.abc import Iterable
from dataclasses import dataclass

from leaderboard.boards.ranking import BoardRow, Ranking, contenders


@dataclass(frozen=True)
class Lead:
    """A lead says who is at the top of a board, and how sure that is."""

    best: BoardRow
    tied: list[BoardRow]
    undecided: list[BoardRow]
    """These are not shown to be behind any system, and not shown to be close to the best."""
    rivals: int
    """The number of other runs that could have led."""
    is_clear: bool
    """Whether the best has rivals, and is really ahead of each."""
    set_aside: list[BoardRow]
    """The self-reported runs that are not really behind the best, but may not lead."""

    @property
    def leaders(self) -> list[BoardRow]:
        return [self.best, *self.tied]

    def place(self, row: BoardRow) -> str:
        """Say whether a row is a "leader", "undecided", or neither. A run alone leads nothing."""
        if self.rivals and any(row is leader for leader in self.leaders):
            return "leader"
        return "undecided" if any(row is other for other in self.undecided) else ""


def lead_of(ranking: Ranking, among: Iterable[BoardRow] | None = None) -> Lead:
    """Find the lead among a board's rows, or among some of them. There must be at least one."""
    rows = list(ranking.rows.values() if among is None else among)
    eligible = contenders(rows)

    def outcome(row: BoardRow, other: BoardRow) -> str | None:
        return None if row is other else ranking.verdict(row.system.name, other.system.name).outcome

    unbeaten = [row for row in eligible if all(outcome(row, o) != "behind" for o in eligible)]
    # Of equal scores, the one that rests on all the queries comes first.
    best, *others = sorted(
        unbeaten or eligible[:1], key=lambda row: (-round(row.score, 9), row.leaves_out_many)
    )
    rivals = [row for row in eligible if row is not best]
    claims = [row for row in rows if row.self_reported and not best.self_reported]
    return Lead(
        best,
        tied=[row for row in others if outcome(row, best) == "tied"],
        undecided=[row for row in others if outcome(row, best) == "undecided"],
        rivals=len(rivals),
        is_clear=bool(rivals) and all(outcome(best, row) == "ahead" for row in rivals),
        set_aside=[row for row in claims if outcome(row, best) != "behind"],
    )
