"""What the boards show, in sentences made by rule from their ranks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from leaderboard.boards.ranking import BoardRow, Ranking

_MOST_NAMED = 4
_TELLING_RATIO = 2
_NARROW = 0.2


class Finding(NamedTuple):
    title: str
    text: str
    board: str | None = None
    """Where the evidence is, if it is on one board."""


class Lead(NamedTuple):
    outcome: str
    gap: float
    p: float


def findings(rankings: list[Ranking], labels: dict[str, str]) -> list[Finding]:
    contested = [ranking for ranking in rankings if len(ranking.showings) > 1]
    rules = (_clear_winners, _baselines_unbeaten, _widest_bill, _hardest)
    return [found for rule in rules if contested and (found := rule(contested, labels))]


def summary(ranking: Ranking) -> str:
    caveats = [
        f"The score of {leader.system.title} leaves out {leader.value('failed_before'):.0%} of "
        "the queries, which it could not answer before the edit either."
        for leader in ranking.leaders
        if is_narrow(leader)
    ]
    return " ".join([_top(ranking), *caveats])


def is_narrow(showing: BoardRow) -> bool:
    """Whether its score rests on so few of a script's queries that a reader must be told."""
    return (showing.value("failed_before") or 0) > _NARROW


def any_narrow(rankings: list[Ranking]) -> bool:
    return any(is_narrow(s) for ranking in rankings for s in ranking.showings.values())


def by_tokens(showings: Iterable[BoardRow]) -> list[tuple[float, BoardRow]]:
    """Those that state their tokens, fewest first."""
    costs = [(tokens, s) for s in showings if (tokens := s.value("tokens")) is not None]
    return sorted(costs, key=lambda cost: cost[0])


def leads(ranking: Ranking, rivals: list[BoardRow]) -> dict[tuple[str, str], Lead]:
    """For each ordered pair of these systems, how the first stands against the second."""
    names = {rival.system.name for rival in rivals}
    found = {}
    for verdict in ranking.verdicts:
        if verdict.a in names and verdict.b in names:
            gap = verdict.difference.value or 0
            for one, other, lead in ((verdict.b, verdict.a, gap), (verdict.a, verdict.b, -gap)):
                outcome = {one: "win", other: "loss"}.get(verdict.higher or "", "tie")
                found[one, other] = Lead(outcome, lead, verdict.p_adjusted)
    return found


def corpora_won(ranking: Ranking) -> dict[str, int]:
    """By system: the corpora on which it scores, and no system scores higher."""
    scores = {
        name: [
            round(score.measures[ranking.headline].value or 0, 9)
            for score in showing.standing.by_corpus.values()
        ]
        for name, showing in ranking.showings.items()
    }
    best = [max(column) for column in zip(*scores.values(), strict=True)]
    return {
        name: sum(0 < own == top for own, top in zip(row, best, strict=True))
        for name, row in scores.items()
    }


def listed(names: list[str], most: int = _MOST_NAMED) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _top(ranking: Ranking) -> str:
    names = [leader.system.title for leader in ranking.leaders]
    if len(ranking.showings) == 1:
        return f"Only {names[0]} has a run."
    if len(names) == 1:
        alone = ranking.leaders[0].standing.rank == (1, 1)
        return (
            f"{names[0]} is {'ahead of every other system' if alone else 'the only one unbeaten'}."
        )
    said = f"{listed(names)} cannot be told apart at the top."
    costs = by_tokens(ranking.leaders)
    if len(costs) < 2:
        return said
    (least, cheapest), (most, dearest) = costs[0], costs[-1]
    return (
        f"{said} Their replies run from {least:,.0f} tokens ({cheapest.system.title}) "
        f"to {most:,.0f} ({dearest.system.title})."
    )


def _clear_winners(rankings: list[Ranking], labels: dict[str, str]) -> Finding:
    won = defaultdict(list)
    for ranking in rankings:
        first = ranking.leaders[0]
        if first.standing.rank == (1, 1):
            mark = "\u2020" if ranking.favours(first.system) else ""
            won[first.system.title].append(labels[ranking.name] + mark)
    if not won:
        return Finding("No clear winner", "On no board is one system really ahead of all the rest.")
    count = sum(map(len, won.values()))
    who = "; ".join(f"{title} on {listed(boards)}" for title, boards in won.items())
    return Finding(f"A clear winner on {count} of {len(rankings)} boards", f"{who}.")


def _baselines_unbeaten(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    mixed = [
        ranking
        for ranking in rankings
        if len({showing.system.entry.baseline for showing in ranking.showings.values()}) == 2
    ]
    held = [labels[r.name] for r in mixed if any(s.system.entry.baseline for s in r.leaders)]
    if not held:
        return None
    return Finding(
        f"A baseline holds on {len(held)} of {len(mixed)}",
        f"No product is really ahead of our best baseline on {listed(held, most=6)}.",
    )


def _widest_bill(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    spreads = [
        (costs[-1][0] / costs[0][0], ranking, costs[0][1], costs[-1][1])
        for ranking in rankings
        if (costs := by_tokens(ranking.leaders)) and costs[0][0] > 0
    ]
    if not spreads:
        return None
    ratio, ranking, cheapest, dearest = max(spreads, key=lambda spread: spread[0])
    if ratio < _TELLING_RATIO:
        return None
    return Finding(
        f"Tied, at {ratio:,.0f}\u00d7 the tokens",
        f"On {labels[ranking.name]}, {cheapest.system.title} scores {cheapest.score:.2f} in "
        f"{cheapest.value('tokens'):,.0f} tokens a reply, and {dearest.system.title} "
        f"{dearest.score:.2f} in {dearest.value('tokens'):,.0f}.",
        ranking.name,
    )


def _hardest(rankings: list[Ranking], labels: dict[str, str]) -> Finding:
    ranking = min(rankings, key=lambda ranking: ranking.leaders[0].score)
    best = ranking.leaders[0]
    return Finding(
        f"Most room to improve: {labels[ranking.name]}",
        f"\u201c{ranking.dataset.task.question}\u201d The best {ranking.headline} is "
        f"{best.score:.2f}, by {best.system.title}.",
        ranking.name,
    )
