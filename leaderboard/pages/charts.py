"""This module lays out the plot of quality against tokens. A template draws it as SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

from leaderboard.boards.findings import marked
from leaderboard.boards.ranking import BoardRow, Ranking, by_tokens

_SIZES = {"wide": (600, 380), "narrow": (350, 340)}
"""A phone gets a chart of its own, since the wide one would shrink its words past reading."""
_LETTER_WIDTH, _LINE_HEIGHT, _LABEL_GAP, _DOT_RADIUS = 6.9, 14, 9, 6
_LONGEST_TITLE = 24
_MORE_HEIGHT = 60


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        apart = self.right <= other.left or other.right <= self.left
        return not (apart or self.bottom <= other.top or other.bottom <= self.top)


@dataclass(frozen=True)
class Point:
    row: BoardRow
    label: str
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
    """The place of each system's label."""
    frontier: str
    """The SVG path through the systems that give the best score for their tokens."""
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    plot: Box
    width: int
    height: int


def charts_of(ranking: Ranking) -> dict[str, Chart]:
    """Lay out a board's chart in each size. There is none if no system states its tokens."""
    if not by_tokens(ranking.ranked):
        return {}
    return {size: _tall_enough(ranking, *box) for size, box in _SIZES.items()}


def _tall_enough(ranking: Ranking, width: int, least_height: int) -> Chart:
    """A chart grows until every point has its label."""
    charts = (_chart(ranking, width, height) for height in count(least_height, _MORE_HEIGHT))
    return next(chart for chart in charts if len(chart.labels) == len(chart.points))


def _chart(ranking: Ranking, width: int, height: int) -> Chart:
    plot = Box(46, 16, width - 12, height - 46)
    # A logarithm has no place for 0, and no reply with anything in it is under one token.
    costs = [(max(tokens, 1), row) for tokens, row in by_tokens(ranking.ranked)]
    estimates = [row.estimate for _, row in costs]
    margin = 1.6 if costs[-1][0] > 3 * costs[0][0] else 2.6  # Room for two ticks at least.
    least, most = costs[0][0] / margin, costs[-1][0] * margin
    tenths = min(math.floor(10 * min(e.low or 0 for e in estimates)), 7)
    top = max(math.ceil(10 * max(e.high or 1 for e in estimates)), tenths + 3)

    def x_of(tokens: float) -> float:
        share = math.log(tokens / least) / math.log(most / least)
        return round(plot.left + share * (plot.right - plot.left), 1)

    def y_of(score: float) -> float:
        share = (10 * score - tenths) / (top - tenths)
        return round(plot.bottom - share * (plot.bottom - plot.top), 1)

    points = {}
    for tokens, row in costs:
        name, estimate = row.system.name, row.estimate
        heights = map(y_of, (row.score, estimate.low or 0, estimate.high or 1))
        points[name] = Point(
            row, _label(ranking, row), name in ranking.frontier, x_of(tokens), *heights
        )
    named = [n for n in dict.fromkeys([*ranking.frontier, *ranking.rows]) if n in points]
    corners = [(points[name].x, points[name].y) for name in ranking.frontier]
    steps = [f"H{x}V{y}" if number else f"M{x} {y}" for number, (x, y) in enumerate(corners)]
    return Chart(
        points,
        _place_labels({name: points[name] for name in named}, plot),
        "".join([*steps, f"H{plot.right}"]) if steps else "",
        {f"{tick:,}": x_of(tick) for tick in _round_numbers(least, most, width)},
        {f"{tenth / 10:.1f}": y_of(tenth / 10) for tenth in range(tenths, top + 1)},
        plot,
        width,
        height,
    )


def _label(ranking: Ranking, row: BoardRow) -> str:
    title = row.system.title
    short = title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "\u2026"
    return short + marked(ranking, row).removeprefix(title)


def _round_numbers(least: float, most: float, width: int) -> list[int]:
    room = width / math.log10(most / least)  # The width that one power of ten takes.
    firsts = (1, 2, 5) if room > 260 else (1, 3) if room > 130 else (1,)
    numbers = (first * 10**power for power in range(len(f"{most:.0f}")) for first in firsts)
    return [number for number in numbers if least <= number <= most]


def _place_labels(points: dict[str, Point], plot: Box) -> dict[str, Box]:
    """Each label takes the nearest spot that covers no point and no label, and if it can no bar."""
    taken = [
        Box(p.x - _DOT_RADIUS, p.y - _DOT_RADIUS, p.x + _DOT_RADIUS, p.y + _DOT_RADIUS)
        for p in points.values()
    ]
    bars = [Box(p.x - 2, p.high, p.x + 2, p.low) for p in points.values()]
    labels = {}
    for name, point in points.items():
        near = _label_positions(point, plot, lines=4)
        clear = (box for box in near if not any(map(box.overlaps, bars)))
        for box in chain(clear, _label_positions(point, plot, int(plot.bottom / _LINE_HEIGHT))):
            if not any(map(box.overlaps, taken)):
                labels[name] = box
                taken.append(box)
                break
    return labels


def _label_positions(point: Point, plot: Box, lines: int) -> Iterator[Box]:
    """A label's spots up to so many lines above or below its point, nearest first."""
    width = (len(point.label) + 0.5) * _LETTER_WIDTH
    beside = (point.x + _LABEL_GAP, point.x - _LABEL_GAP - width)
    centred = min(max(point.x - width / 2, plot.left + 1), plot.right - width)
    # The frontier runs level from its points, through where a level label would be.
    level = [] if point.on_frontier else [0.0]
    for offset in level + [sign * (0.7 + 1.05 * n) for n in range(lines) for sign in (1, -1)]:
        top = point.y + (offset - 0.5) * _LINE_HEIGHT
        for left in (*beside, centred):
            if plot.left < left <= plot.right + 10 - width and 0 < top < plot.bottom - 12:
                yield Box(left, top, left + width, top + _LINE_HEIGHT)
