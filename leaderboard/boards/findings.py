"""Findings are sentences about the boards, which fixed rules derive from the ranks."""

from collections import defaultdict
from typing import NamedTuple

from leaderboard.boards.ranking import BoardRow, Ranking, by_tokens

_MOST_NAMED = 4
_NOTABLE_TOKEN_RATIO = 2
_MANY_LEFT_OUT = 0.2


class Finding(NamedTuple):
    title: str
    text: str
    board: str | None = None
    """The page of the board that holds the evidence, if a single board does."""


class PairResult(NamedTuple):
    outcome: str
    gap: float
    p: float


def findings(rankings: list[Ranking], labels: dict[str, str]) -> list[Finding]:
    contested = [ranking for ranking in rankings if len(ranking.rows) > 1]
    rules = (_clear_winners, _baselines_unbeaten, _widest_token_ratio, _hardest)
    return [found for rule in rules if contested and (found := rule(contested, labels))]


def summary(ranking: Ranking) -> str:
    caveats = [
        f"The score of {leader.system.title} leaves out {leader.value('failed_before'):.0%} of "
        "the queries, which it could not answer before the edit either."
        for leader in ranking.leaders
        if leaves_out_many(leader)
    ]
    return " ".join([_leaders_sentence(ranking), *caveats])


def leaves_out_many(row: BoardRow) -> bool:
    """Whether a row's score leaves out so many of a script's queries that a reader must be told."""
    return (row.value("failed_before") or 0) > _MANY_LEFT_OUT


def any_leaves_out_many(rankings: list[Ranking]) -> bool:
    return any(leaves_out_many(row) for ranking in rankings for row in ranking.rows.values())


def pair_results(ranking: Ranking, rivals: list[BoardRow]) -> dict[tuple[str, str], PairResult]:
    """For each ordered pair of these systems, how the first stands against the second."""
    names = {rival.system.name for rival in rivals}
    found = {}
    for verdict in ranking.verdicts:
        if verdict.a in names and verdict.b in names:
            gap = verdict.difference.value or 0
            for one, other, lead in ((verdict.b, verdict.a, gap), (verdict.a, verdict.b, -gap)):
                outcome = {one: "win", other: "loss"}.get(verdict.higher or "", "tie")
                found[one, other] = PairResult(outcome, lead, verdict.p_adjusted)
    return found


def corpora_won(ranking: Ranking) -> dict[str, int]:
    """For each system, the number of corpora on which its score is the highest and above 0."""
    scores = {
        name: [
            round(score.measures[ranking.headline].value or 0, 9)
            for score in row.standing.by_corpus.values()
        ]
        for name, row in ranking.rows.items()
    }
    best = [max(column) for column in zip(*scores.values(), strict=True)]
    return {
        name: sum(0 < own == top for own, top in zip(row, best, strict=True))
        for name, row in scores.items()
    }


def join_names(names: list[str], most: int = _MOST_NAMED) -> str:
    """Join names as "a, b and c". A long list ends in "and 3 more"."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _leaders_sentence(ranking: Ranking) -> str:
    names = [leader.system.title for leader in ranking.leaders]
    if len(ranking.rows) == 1:
        return f"Only {names[0]} has a run."
    if len(names) == 1:
        alone = ranking.leaders[0].standing.rank == (1, 1)
        return (
            f"{names[0]} is {'ahead of every other system' if alone else 'the only one unbeaten'}."
        )
    tie = f"{join_names(names)} cannot be told apart at the top."
    costs = by_tokens(ranking.leaders)
    if len(costs) < 2:
        return tie
    (least, cheapest), (most, costliest) = costs[0], costs[-1]
    return (
        f"{tie} Their replies run from {least:,.0f} tokens ({cheapest.system.title}) "
        f"to {most:,.0f} ({costliest.system.title})."
    )


def _clear_winners(rankings: list[Ranking], labels: dict[str, str]) -> Finding:
    won = defaultdict(list)
    for ranking in rankings:
        first = ranking.leaders[0]
        if first.standing.rank == (1, 1):
            mark = "\u2020" if ranking.shares_oracle(first.system) else ""
            won[first.system.title].append(labels[ranking.name] + mark)
    if not won:
        return Finding("No clear winner", "On no board is one system really ahead of all the rest.")
    count = sum(map(len, won.values()))
    who = "; ".join(f"{title} on {join_names(boards)}" for title, boards in won.items())
    return Finding(f"A clear winner on {count} of {len(rankings)} boards", f"{who}.")


def _baselines_unbeaten(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    mixed = [
        ranking
        for ranking in rankings
        if len({row.system.config.baseline for row in ranking.rows.values()}) == 2
    ]
    held = [labels[r.name] for r in mixed if any(row.system.config.baseline for row in r.leaders)]
    if not held:
        return None
    return Finding(
        f"A baseline holds on {len(held)} of {len(mixed)}",
        f"No product is really ahead of our best baseline on {join_names(held, most=6)}.",
    )


def _widest_token_ratio(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    spreads = [
        (costs[-1][0] / costs[0][0], ranking, costs[0][1], costs[-1][1])
        for ranking in rankings
        if (costs := by_tokens(ranking.leaders)) and costs[0][0] > 0
    ]
    if not spreads:
        return None
    ratio, ranking, cheapest, costliest = max(spreads, key=lambda spread: spread[0])
    if ratio < _NOTABLE_TOKEN_RATIO:
        return None
    return Finding(
        f"Tied, at {ratio:,.0f}\u00d7 the tokens",
        f"On {labels[ranking.name]}, {cheapest.system.title} scores {cheapest.score:.2f} in "
        f"{cheapest.value('tokens'):,.0f} tokens a reply, and {costliest.system.title} "
        f"{costliest.score:.2f} in {costliest.value('tokens'):,.0f}.",
        ranking.page,
    )


def _hardest(rankings: list[Ranking], labels: dict[str, str]) -> Finding:
    ranking = min(rankings, key=lambda ranking: ranking.leaders[0].score)
    best = ranking.leaders[0]
    return Finding(
        f"Most room to improve: {labels[ranking.name]}",
        f"\u201c{ranking.dataset.task.question}\u201d The best {ranking.headline} is "
        f"{best.score:.2f}, by {best.system.title}.",
        ranking.page,
    )
