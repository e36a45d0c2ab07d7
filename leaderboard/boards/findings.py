"""Findings are sentences about the boards, which fixed rules derive from the verdicts."""

import math
from collections import defaultdict
from typing import NamedTuple

from evaluator.scoring.board import CHARGED
from leaderboard.boards.leaders import Lead, lead_of
from leaderboard.boards.ranking import BoardRow, Mark, Ranking, by_tokens, contenders

_MOST_NAMED = 4
_NOTABLE_TOKEN_RATIO = 2


class Finding(NamedTuple):
    title: str
    text: str
    board: str | None = None
    """The page of the board that holds the evidence, if a single board does."""


def findings(rankings: list[Ranking], labels: dict[str, str]) -> list[Finding]:
    contested = [ranking for ranking in rankings if lead_of(ranking).is_settled]
    rules = (_clear_winners, _baselines_leading, _widest_token_ratio, _hardest)
    return [found for rule in rules if contested and (found := rule(contested, labels))]


def summary(ranking: Ranking) -> str:
    """Say who leads a board, how sure that is, and how the leaders differ in cost."""
    lead = lead_of(ranking)
    sentences = [
        _leaders_sentence(ranking, lead),
        awaited_sentence(ranking, lead),
        undecided_sentence(ranking, lead),
        set_aside_sentence(ranking, lead),
        _soonest_sentence(ranking, lead),
        _tokens_sentence(ranking, lead),
        _left_out_sentence(ranking, lead),
    ]
    return " ".join(filter(None, sentences))


def awaited_sentence(ranking: Ranking, lead: Lead) -> str:
    if not (lead.awaited and lead.leaders):
        return ""
    busy = [system.title for system in lead.awaited if system.name in ranking.rows]
    unrun = [system.title for system in lead.awaited if system.name not in ranking.rows]
    reasons = [
        f"{join_names(names)} {'has' if len(names) == 1 else 'have'} {lack}"
        for names, lack in ((unrun, "no run yet"), (busy, "no run on a quiet machine"))
        if names
    ]
    return f"No winner is named, since {', and '.join(reasons)}."


def undecided_sentence(ranking: Ranking, lead: Lead) -> str:
    if not lead.undecided:
        return ""
    verb = "is" if len(lead.undecided) == 1 else "are"
    names = with_scores(ranking, lead.undecided)
    return f"There is too little evidence to say whether {names} {verb} really behind."


def set_aside_sentence(ranking: Ranking, lead: Lead) -> str:
    if not lead.set_aside:
        return ""
    names = with_scores(ranking, lead.set_aside)
    return f"{names} cannot lead until a maintainer has reproduced the result."


def marked(ranking: Ranking, row: BoardRow) -> str:
    """A system's title, followed by the signs of its run's marks."""
    return row.system.title + _signs(ranking, row)


def with_scores(ranking: Ranking, rows: list[BoardRow]) -> str:
    """Name systems as "A (0.935) and B (0.780)", with their marks."""
    return join_names([f"{marked(ranking, row)} ({_figure(ranking, row)})" for row in rows])


def marks_on(rankings: list[Ranking], system: str | None = None) -> list[Mark]:
    """The marks that the runs on these boards carry, or those of one system."""
    runs = [(r, row) for r in rankings for name, row in r.rows.items() if system in (None, name)]
    return sorted({mark for ranking, row in runs for mark in ranking.marks(row)})


def corpora_won(ranking: Ranking) -> dict[str, int]:
    """For each ranked system, count the corpora where its score is the highest and above 0."""
    scores = {
        name: [
            round(score.measures[ranking.headline].value or 0, 9)
            for score in row.standing.by_corpus.values()
        ]
        for name, row in ranking.rows.items()
        if row.standing.rank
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


def _signs(ranking: Ranking, row: BoardRow) -> str:
    return "".join(mark.sign for mark in ranking.marks(row))


def _figure(ranking: Ranking, row: BoardRow) -> str:
    by_cost = row.system.name in ranking.by_tokens.systems
    cost = f" in {row.value(CHARGED):,.0f} charged tokens" if by_cost else ""
    return f"{row.score:.3f}{cost}" + ", self-reported" * row.self_reported


def _leaders_sentence(ranking: Ranking, lead: Lead) -> str:
    best = with_scores(ranking, [lead.best])
    if not lead.leaders:
        return (
            "No run has a rank, since each was timed while other processes kept the machine busy."
        )
    if len(ranking.ranked) == 1:
        return f"Only {best} has a {'run' if len(ranking.rows) == 1 else 'rank'}."
    if not lead.rivals:
        return f"Only {best} has a run that a maintainer made or reproduced."
    scope = "Of the runs that a maintainer made or reproduced, " if lead.set_aside else ""
    scope = scope or "Of the systems ranked so far, " * bool(lead.awaited or ranking.not_run_yet)
    if lead.tied:
        return f"{scope}{best} is tied at the top with {with_scores(ranking, lead.tied)}."
    if lead.best.system.name in ranking.by_tokens.systems:
        how = "really the cheapest" if lead.is_clear else "the cheapest"
        return f"{scope}{best} is {how} way to see the whole definition."
    if lead.is_clear:
        return f"{scope}{best} is really ahead of every other{'' if scope else ' system'}."
    return f"{scope}{best} has the best score."


def _soonest_sentence(ranking: Ranking, lead: Lead) -> str:
    if not ranking.compares_times(lead.leaders):
        return ""
    times = [(ms, row) for row in lead.leaders if (ms := row.value("time_p50")) is not None]
    times = sorted((pair for pair in times if math.isfinite(pair[0])), key=lambda pair: pair[0])
    if not times:
        return ""
    (least, soonest), (most, latest) = times[0], times[-1]
    if len(times) == 1:
        return f"{marked(ranking, soonest)} is right a median of {least:,.0f} ms after an edit."
    return (
        f"Of the leaders, {with_scores(ranking, [soonest])} is right soonest, a median of "
        f"{least:,.0f} ms after an edit, and {with_scores(ranking, [latest])} last, "
        f"after {most:,.0f} ms."
    )


def _tokens_sentence(ranking: Ranking, lead: Lead) -> str:
    costs = by_tokens(lead.leaders)
    if len(costs) < 2 or ranking.by_tokens.systems:
        return ""
    (least, cheapest), (most, costliest) = costs[0], costs[-1]
    return (
        f"The leaders' replies run from {least:,.0f} tokens ({marked(ranking, cheapest)}) "
        f"to {most:,.0f} ({marked(ranking, costliest)})."
    )


def _left_out_sentence(ranking: Ranking, lead: Lead) -> str:
    shares = [
        f"{row.value('failed_before'):.0%} for {marked(ranking, row)}"
        for row in lead.leaders
        if row.leaves_out_many
    ]
    if not shares:
        return ""
    return (
        "A score leaves out the queries that the system could not answer before the edit either: "
        f"{join_names(shares)}."
    )


def _clear_winners(rankings: list[Ranking], labels: dict[str, str]) -> Finding:
    won = defaultdict(list)
    for ranking in rankings:
        if (lead := lead_of(ranking)).is_clear:
            board = labels[ranking.name] + _signs(ranking, lead.best)
            won[lead.best.system.title].append(f"{board} ({_figure(ranking, lead.best)})")
    if not won:
        return Finding("No clear winner", "On no board is one system really ahead of all the rest.")
    count = sum(map(len, won.values()))
    who = "; ".join(f"{title} on {join_names(boards)}" for title, boards in won.items())
    return Finding(f"A clear winner on {count} of {len(rankings)} boards", f"{who}.")


def _baselines_leading(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    mixed = [
        ranking
        for ranking in rankings
        if len({row.system.config.baseline for row in contenders(ranking.ranked)}) == 2
    ]
    led = defaultdict(list)
    for ranking in mixed:
        baselines = [row for row in lead_of(ranking).leaders if row.system.config.baseline]
        for row in baselines[:1]:
            board = labels[ranking.name] + _signs(ranking, row)
            led[row.system.title].append(f"{board} ({_figure(ranking, row)})")
    if not led:
        return None
    count = sum(map(len, led.values()))
    who = "; ".join(f"{title} on {join_names(boards)}" for title, boards in led.items())
    return Finding(f"A baseline is best or tied on {count} of {len(mixed)}", f"{who}.")


def _widest_token_ratio(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    spreads = []
    for ranking in rankings:
        costs = by_tokens(lead_of(ranking).leaders)
        spreads += [
            (tokens / costs[0][0], ranking, costs[0][1], row)
            for tokens, row in costs[1:]
            if costs[0][0] > 0
            and ranking.verdict(row.system.name, costs[0][1].system.name).outcome == "tied"
        ]
    if not spreads:
        return None
    ratio, ranking, cheapest, costliest = max(spreads, key=lambda spread: spread[0])
    if ratio < _NOTABLE_TOKEN_RATIO:
        return None
    return Finding(
        f"Tied, at {ratio:,.0f}\u00d7 the tokens",
        f"On {labels[ranking.name]}, {with_scores(ranking, [cheapest])} takes "
        f"{cheapest.value('tokens'):,.0f} tokens a reply, and {with_scores(ranking, [costliest])} "
        f"takes {costliest.value('tokens'):,.0f}.",
        ranking.page,
    )


def _hardest(rankings: list[Ranking], labels: dict[str, str]) -> Finding | None:
    # Where tokens decide, the leader need not have the best score.
    by_score = [ranking for ranking in rankings if not ranking.by_tokens.systems]
    if not by_score:
        return None
    ranking = min(by_score, key=lambda ranking: lead_of(ranking).best.score)
    return Finding(
        f"Most room to improve: {labels[ranking.name]}",
        f"\u201c{ranking.dataset.task.question}\u201d The best {ranking.headline} is that of "
        f"{with_scores(ranking, [lead_of(ranking).best])}.",
        ranking.page,
    )
