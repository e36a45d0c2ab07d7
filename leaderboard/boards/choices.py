"""The home page answers each question among the systems that the reader has chosen.

Every choice is answered when the site is built, so that no script restates the rules.
"""

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

from leaderboard.boards.adoption import KINDS, LICENCE_CLASSES, kind_of, licence_class
from leaderboard.boards.leaders import Lead, lead_of
from leaderboard.boards.ranking import BoardRow, Ranking
from submissions.registry.folder import SystemFolder


class Option(NamedTuple):
    title: str
    admits: tuple[str, ...]


_KIND_OPTIONS = {
    "any": Option("any kind", tuple(KINDS)),
    "product": Option("any product", tuple(kind for kind in KINDS if kind != "baseline")),
    **{kind: Option(title, (kind,)) for kind, title in KINDS.items()},
}
LICENCE_OPTIONS = {
    "any": Option("any licence", LICENCE_CLASSES),
    "open": Option("open source", ("permissive", "copyleft")),
    "permissive": Option("permissive, such as MIT", ("permissive",)),
}


class Choice(NamedTuple):
    kind: str = "any"
    licence: str = "any"

    def admits(self, system: SystemFolder) -> bool:
        return (
            kind_of(system.config) in _KIND_OPTIONS[self.kind].admits
            and licence_class(system.config.licence) in LICENCE_OPTIONS[self.licence].admits
        )

    def lead(self, ranking: Ranking) -> Lead | None:
        """The lead among the chosen systems, or None if none of them is on the board."""
        has_any = any(self.admits(row.system) for row in ranking.rows.values())
        return lead_of(ranking, self.admits) if has_any else None


def kind_options(rankings: list[Ranking]) -> dict[str, Option]:
    """The options that some system on these boards meets."""
    kinds = {kind_of(row.system.config) for ranking in rankings for row in ranking.rows.values()}
    return {key: option for key, option in _KIND_OPTIONS.items() if kinds & set(option.admits)}


def every_choice(rankings: list[Ranking]) -> list[Choice]:
    return [Choice(*keys) for keys in product(kind_options(rankings), LICENCE_OPTIONS)]


def plain_baseline(rankings: list[Ranking]) -> SystemFolder | None:
    """The baseline that stands on the most boards is what a reader could use in place of a tool."""
    systems = [row.system for ranking in rankings for row in ranking.rows.values()]
    boards = Counter(system.name for system in systems if system.config.baseline)
    baselines = (system for system in systems if system.name in boards)
    return min(baselines, key=lambda system: (-boards[system.name], system.name), default=None)


def cheapest_first(ranking: Ranking, rows: list[BoardRow]) -> list[BoardRow]:
    """Order tied systems by tokens or, where the board asks how soon, by time."""
    measure = "time_p50" if ranking.compares_times(rows) else "tokens"

    def cost(row: BoardRow) -> tuple[bool, float]:
        return row.leaves_out_many, math.inf if (value := row.value(measure)) is None else value

    return sorted(rows, key=cost)
