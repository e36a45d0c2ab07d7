"""This module puts a recommendation and its grounds into words."""

from collections import defaultdict
from collections.abc import Sequence

from evaluator.scoring.board import CHARGED
from evaluator.scoring.marks import signs
from groundtruth.host.console import query_count
from leaderboard.boards.findings import join_names, marked
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.boards.trial_results import Advice, with_language
from leaderboard.trial.public import PublicBoard
from leaderboard.trial.recommending import Recommendation


def task_label(ranking: Ranking, languages: Sequence[str]) -> str:
    return with_language(ranking.dataset.task.name, ranking.language, languages)


def by_pick(recommendations: Sequence[Recommendation]) -> list[list[Recommendation]]:
    """Group by the system that is picked. First comes the one that beat a rival most often."""
    groups = defaultdict(list)
    for one in recommendations:
        if one.basis != "none right":
            groups[one.pick.system.name].append(one)

    def weight(group: list[Recommendation]) -> tuple[int, int]:
        return sum(one.basis in ("this code", "public board") for one in group), len(group)

    return sorted(groups.values(), key=weight, reverse=True)


def advice_of(one: Recommendation) -> Advice:
    pick = marked(one.ranking, one.pick)
    verdict = {"best guess": f"Best guess: {pick}.", "none right": "None of these."}
    sentences = [_reason(one), _here(one), _faults(one), _in_public(one), _untried(one)]
    grounds = " ".join(filter(None, sentences))
    return Advice(one.ranking, verdict.get(one.basis, f"Use {pick}."), grounds)


def _reason(one: Recommendation) -> str:
    ranking = one.ranking
    match one.basis:
        case "none right":
            return "No system got a query right."
        case "no rival":
            return "No other system here has a whole run of this."
        case "this code" if one.pick.system.name in ranking.by_tokens.systems:
            return "On this code it is the cheapest way to see a whole definition."
        case "this code":
            return "It is ahead on this code."
        case "tie":
            soonest = ranking.compares_times([one.pick, *one.rivals])
            why = "is right soonest" if soonest else "has the shortest replies"
            return f"It is tied with {_titles(one.rivals)} on this code, and {why}."
    is_busy = not all(row.standing.rank for row in [one.pick, *one.rivals])
    cause = "The machine was too busy" if is_busy else "This code gives too little evidence"
    doubt = f"{cause} to tell it from {_titles(one.rivals)}"
    if one.basis == "public board":
        is_behind = any(ranking.merit(rival) > ranking.merit(one.pick) for rival in one.rivals)
        return f"{doubt}, so the public board decides{', against the scores here' * is_behind}."
    if one.public:
        return f"{doubt}, and the public board does not settle it."
    return f"{doubt}, and there is no public board."


def _here(one: Recommendation) -> str:
    ranking = one.ranking
    scores, tallies = [], []
    for row in [one.pick, *one.rivals]:
        charged = row.value(CHARGED) if row.system.name in ranking.by_tokens.systems else None
        scores.append(f"{marked(ranking, row)} {_figure(row.score, charged)}")
    for rival in one.rivals[:1]:
        won, lost = one.tally(rival)
        how = ", by tokens," if one.is_by_tokens(rival) else ""
        tallies.append(f" Against {rival.system.title}{how} it won {won:,} and lost {lost:,}.")
    queries = query_count(ranking.dataset.manifest.query_count)
    return f"Here ({ranking.headline}, {queries}): {', '.join(scores)}.{''.join(tallies)}"


def _faults(one: Recommendation) -> str:
    """A timeout scores 0, so a reader must know if it may be the machine's fault."""
    sentences = []
    for row in one.ranking.rows.values():
        if late := row.standing.overall.status["timeout"]:
            load = ", on a busy machine" * bool(row.busy)
            sentences.append(f"{row.system.title} timed out on {late:,}{load}.")
    return " ".join(sentences)


def _in_public(one: Recommendation) -> str:
    if not (board := one.public):
        return ""
    scores = [
        f"{row.system.title} {_public_figure(board, row.system.name)}"
        for row in [one.pick, *one.rivals]
    ]
    measure = board.dataset.task.headline
    about = board.dataset.major_id + f", {measure}" * (measure != one.ranking.headline)
    return f"Public ({about}): {', '.join(scores)}."


def _untried(one: Recommendation) -> str:
    if not (one.public and one.untried_ahead):
        return ""
    names = [f"{name} ({_public_figure(one.public, name)})" for name in one.untried_ahead]
    return f"Ahead of it there, and not tried: {join_names(names)}."


def _public_figure(board: PublicBoard, name: str) -> str:
    row = board.rows.get(name)
    return _figure(row.score, row.charged) + signs(row.marks) if row else "not run"


def _figure(score: float, charged: float | None) -> str:
    return f"{score:.2f}" + ("" if charged is None else f" in {charged:,.0f} charged tokens")


def _titles(rows: Sequence[BoardRow]) -> str:
    return join_names([row.system.title for row in rows])
