"""This module describes one query: its gold, how each hit matched, and how to dispute a label."""

import json
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from evaluator.explain.causes import Explainer, Failure, Heading
from evaluator.explain.evidence import EXPLAIN
from evaluator.matching.outcomes import GradedRun, ScoredAs
from evaluator.reading.fields import STATUSES
from groundtruth.loading import EVIDENCE_PROMPT
from submissions.formats import runfiles

_UNNAMED = {
    "outside": "a path outside the corpus",
    "past_end": "lines past the end of the file",
    "path": "a bare path",
    "file": "its file",
    "symbol": "a symbol that the file lacks",
    "symbol_id": "an unknown symbol id",
}


@dataclass(frozen=True)
class GoldRow:
    label: str
    symbol_id: str
    start_line: int
    end_line: int
    why: str | None


@dataclass(frozen=True)
class Match:
    """A match is one thing that a hit stands for."""

    hit: int
    given: str
    read_as: str
    stands_for: str | None
    label: str
    rank: int | None
    """The rank is None for a neutral hit, and for a repeat of an earlier one."""


@dataclass(frozen=True)
class QueryDetail(Heading):
    status: str
    failure: Failure | None
    gold: list[GoldRow]
    matches: list[Match]
    calls: list[dict[str, Any]] | None
    """These are the requests and raw replies, or None if there is no trace."""
    erratum: str
    scored_as: ScoredAs = "ranked"
    missed: tuple[str, ...] = ()
    """These are the answers that the hits lack."""


class _Claim(NamedTuple):
    """This is a row of the SQL step `hits`."""

    position: int
    path: str
    first_line: int | None
    last_line: int | None
    symbol: str | None
    shape: str
    named: str | None
    piece_start: int | None
    piece_end: int | None
    target: str | None
    label: str
    rank: int | None


def detail_of(explainer: Explainer, entry: GradedRun, query_id: str) -> QueryDetail:
    query = explainer.loaded.numbers[query_id]
    attempt = explainer.loaded.attempts[entry.run.label, 1]
    claims = explainer.database.run(EXPLAIN["hits"], attempt=attempt.number, query=query).fetchall()
    matches = [_match(_Claim(*row)) for row in claims]
    gold = explainer.database.run(EXPLAIN["gold"], query=query).fetchall()
    reply = attempt.replies.get(query)
    missed = []
    if explainer.sets:
        missed = explainer.sets.missed(entry, query)
    elif explainer.searches:
        missed = explainer.searches.missed(attempt.number, query)
    failure = next((f for f in explainer.failures(entry) if f.query_id == query_id), None)
    labels = {match.label for match in matches}
    if failure and not (explainer.sets or explainer.searches or "right" in labels):
        missed = list(dict.fromkeys(row[1] for row in gold if row[0] == "right"))
    is_only_answer = reply and reply.status == "ok" and len(attempt.replies) == 1
    if failure and failure.cause == "missing_index_coverage" and is_only_answer:
        # One answer alone, as from `submissions ask`, says nothing of what the index holds.
        reason = "no hit is in a file with an answer that it lacks"
        failure = replace(failure, cause="bad_retrieval", reason=reason)
    return QueryDetail(
        *explainer.heading(entry, query)[:-1],
        question=explainer.questions[query],
        status=STATUSES[entry.first.status[query]],
        failure=failure,
        gold=[GoldRow(*row) for row in gold],
        matches=matches,
        calls=traced_calls(runfiles.trace_of(reply.file), query_id) if reply else None,
        erratum=erratum_for(query_id, _disputed(explainer, entry, query, matches)),
        scored_as=explainer.graded.scored_as,
        missed=tuple(missed),
    )


def _match(claim: _Claim) -> Match:
    given = claim.symbol if claim.shape == "symbol_id" and claim.symbol else claim.path
    if claim.first_line:
        given += ":" + "-".join(map(str, dict.fromkeys([claim.first_line, claim.last_line])))
    elif claim.symbol and claim.shape != "symbol_id":
        given += f" {claim.symbol}"
    if claim.shape == "span":
        window = f"a window, lines {claim.piece_start}-{claim.piece_end}"
        read_as = "a definition's own span" if claim.named else window
    elif claim.named:
        read_as = "one line" if claim.shape == "line" else "a name"
    else:
        read_as = _UNNAMED[claim.shape]
    return Match(claim.position, given, read_as, claim.target, claim.label, claim.rank)


def traced_calls(trace: Path, query_id: str) -> list[dict[str, Any]] | None:
    """Read the last trace of the query, since a resumed run may have asked it twice."""
    if not trace.is_file():
        return None
    found = None
    with trace.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            if query_id.rpartition(":")[2] not in line:
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                continue
            match record:
                case {"query_id": str(traced), "calls": list(calls)} if traced == query_id:
                    found = [call for call in calls if isinstance(call, dict)]
    return found


def _disputed(
    explainer: Explainer, entry: GradedRun, query: int, matches: list[Match]
) -> str | None:
    """Find the first wrong definition that lowers the score. In a set, prefer a popular one."""
    if explainer.graded.scored_as not in ("ranked", "set"):
        return None  # Such a query can only be withdrawn.
    if explainer.sets and (agreed := explainer.sets.agreed_on(entry, query)):
        return agreed[0]
    costly = matches if explainer.sets else takewhile(lambda m: m.label != "right", matches)
    return next(
        (m.stands_for for m in costly if m.label in ("wrong", "decoy") and m.stands_for), None
    )


def erratum_for(query_id: str, symbol_id: str | None) -> str:
    """Draft an erratum that calls a definition right or, with none, withdraws the query."""
    fields = {"query_id": query_id, "action": "withdraw"}
    if symbol_id:
        fields |= {"action": "relabel", "symbol_id": symbol_id, "label": "right"}
    fields["evidence"] = EVIDENCE_PROMPT
    # A JSON string is a TOML string too, if its characters are not escaped as surrogates.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    return "\n".join(["[[erratum]]", *lines])
