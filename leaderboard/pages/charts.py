"""This module lays out the plot of quality against tokens. A template draws it as SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.boards.ranking import BoardRow, Ranking, by_tokens

_WIDTH, _HEIGHT = 600, 380
_LETTER_WIDTH, _LINE_HEIGHT, _LABEL_GAP, _DOT_RADIUS = 6.9, 14, 9, 6
_MOST_LABELS = 25


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        apart = self.right <= other.left or other.right <= self.left
        return not (apart or self.bottom <= other.top or other.bottom <= self.top)


_PLOT = Box(52, 16, _WIDTH - 12, _HEIGHT - 46)


@dataclass(frozen=True)
class Point:
    row: BoardRow
    on_frontier: bool
    x: float
    y: float
    low: float
    high: float
    """`low` and `high` are the y coordinates of the ends of the score's interval."""


@dataclass(frozen=True)
class Chart:
    points: dict[str, Point]
    labels: dict[str, Box]
    """The place of each system's label, if there is room for it."""
    frontier: str
    """The SVG path through the systems that give the best score for their tokens."""
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    plot: Box = _PLOT
    width: int = _WIDTH
    height: int = _HEIGHT


def chart_of(ranking: Ranking) -> Chart | None:
    """Lay out a board's chart. There is none if no system states its tokens."""
    # A logarithm has no place for 0, and no reply with anything in it is under one token.
    costs = [(max(tokens, 1), row) for tokens, row in by_tokens(ranking.rows.values())]
    if not costs:
        return None
    estimates = [row.estimate for _, row in costs]
    margin = 1.6 if costs[-1][0] > 3 * costs[0][0] else 2.6  # Room for two ticks at least.
    least, most = costs[0][0] / margin, costs[-1][0] * margin
    tenths = min(math.floor(10 * min(e.low or 0 for e in estimates)), 7)
    top = max(math.ceil(10 * max(e.high or 1 for e in estimates)), tenths + 3)

    def x_of(tokens: float) -> float:
        share = math.log(tokens / least) / math.log(most / least)
        return round(_PLOT.left + share * (_PLOT.right - _PLOT.left), 1)

    def y_of(score: float) -> float:
        share = (10 * score - tenths) / (top - tenths)
        return round(_PLOT.bottom - share * (_PLOT.bottom - _PLOT.top), 1)

    points = {}
    for tokens, row in costs:
        name, estimate = row.system.name, row.estimate
        heights = map(y_of, (row.score, estimate.low or 0, estimate.high or 1))
        points[name] = Point(row, name in ranking.frontier, x_of(tokens), *heights)
    named = [n for n in dict.fromkeys([*ranking.frontier, *ranking.rows]) if n in points]
    titles = {name: ranking.rows[name].system.title for name in named[:_MOST_LABELS]}
    corners = [(points[name].x, points[name].y) for name in ranking.frontier]
    steps = [f"H{x}V{y}" if number else f"M{x} {y}" for number, (x, y) in enumerate(corners)]
    return Chart(
        points,
        _place_labels(titles, points),
        "".join([*steps, f"H{_PLOT.right}"]) if steps else "",
        {f"{tick:,}": x_of(tick) for tick in _round_numbers(least, most)},
        {f"{tenth / 10:.1f}": y_of(tenth / 10) for tenth in range(tenths, top + 1)},
    )


def _round_numbers(least: float, most: float) -> list[int]:
    span = most / least
    firsts = (1, 2, 5) if span < 200 else (1, 3) if span < 10_000 else (1,)
    numbers = (first * 10**power for power in range(len(f"{most:.0f}")) for first in firsts)
    return [number for number in numbers if least <= number <= most]


def _place_labels(titles: dict[str, str], points: dict[str, Point]) -> dict[str, Box]:
    """Each label takes the nearest spot that covers no point, no bar and no other label."""
    taken = [
        Box(p.x - _DOT_RADIUS, p.y - _DOT_RADIUS, p.x + _DOT_RADIUS, p.y + _DOT_RADIUS)
        for p in points.values()
    ]
    taken += [Box(p.x - 2, p.high, p.x + 2, p.low) for p in points.values()]
    labels = {}
    for name, title in titles.items():
        for box in _label_positions(points[name], (len(title) + 0.5) * _LETTER_WIDTH):
            inside = _PLOT.left < box.left and box.right < _WIDTH and 0 < box.top < _PLOT.bottom - 9
            if inside and not any(box.overlaps(other) for other in taken):
                labels[name] = box
                taken.append(box)
                break
    return labels


def _label_positions(point: Point, width: float) -> Iterator[Box]:
    # The frontier runs level from its points, through where a level label would be.
    for lines in (0, 0.7, -0.7, 1.7, -1.7, 2.7, -2.7, 3.7, -3.7)[point.on_frontier :]:
        top = point.y + (lines - 0.5) * _LINE_HEIGHT
        for left in (point.x + _LABEL_GAP, point.x - _LABEL_GAP - width):
            yield Box(left, top, left + width, top + _LINE_HEIGHT)
