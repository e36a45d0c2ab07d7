"""These rules judge one query of a script task."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from evaluator.matching.outcomes import ScriptVerdict
from evaluator.matching.scripts.states import Pair, States
from evaluator.reading.hits import Hit
from evaluator.reading.observed import Observed, ObservedAnswer
from groundtruth.loading import DEADLINE_SECONDS, Gold, Query, Symbol

MEANINGS = {
    "stale": "at the deadline it still gave what the change had taken away",
    "not fresh": "at the deadline it did not give what the change had brought",
    "lost": "it no longer gave what it had given before, and the change had left alone",
    "failed before": "it could not answer this before the change either, so it is counted apart",
    "missed": "neither before the change nor after it did it give all that was left alone",
    "never given": "it had not given what the change took away, so its absence shows nothing",
    "unproven": "an index that is empty, or was never refreshed, would answer this edit as it did",
    "let through": "a breaking edit reached the disk",
    "blocked": "a harmless edit did not reach the disk as it was asked for",
    "forgotten": "the note did not come first, or was flagged while it still held",
    "outlived": "the note was given, unflagged, after its code was deleted",
    "failed": "an error, a timeout, no reply, or a call that the tool does not have",
}


def judge_change(
    query: Query,
    gold: Sequence[Gold],
    observed: Observed | None,
    states: States,
    shown: set[Pair],
    counts_all: bool,
) -> ScriptVerdict:
    """Judge a query that follows an edit. With nothing observed, it fails in every way it can.

    Unless it `counts_all`, a tool owes only what it gave before, and a bystander has no time.
    """
    state, is_find = max(row.state for row in gold), query.operation == "find"
    was, now = (
        [
            states.place(query.corpus, row.path, row.symbol_id, at)
            for row in gold
            if row.label == "right" and row.state == at
        ]
        for at in (state - 1, state)
    )

    def identity(place: Symbol) -> object:
        return (place.symbol_id, place.def_line) if is_find else place.symbol_id

    def shows(hit: Hit, place: Symbol) -> bool:
        return (hit, place) in shown and (not is_find or _is_about(hit, place))

    def gives(seen: ObservedAnswer, place: Symbol) -> bool:
        return seen.ok and any(shows(hit, place) for hit in seen.hits)

    gone = [place for place in was if identity(place) not in map(identity, now)]
    new = [place for place in now if identity(place) not in map(identity, was)]
    is_bystander = not (gone or new)
    is_timed = counts_all or not is_bystander
    has_kept = len(now) > len(new) if counts_all else is_bystander
    if observed is None or (before := observed.before) is None:
        can = (False if possible else None for possible in (gone, new, has_kept))
        return ScriptVerdict("failed", *can, ms=math.inf if is_timed else None)
    known = {place.symbol_id for place in was if gives(before, place)}
    if was and not known and not counts_all:
        return ScriptVerdict("failed before")
    kept = [
        place for place in now if (place not in new if counts_all else place.symbol_id in known)
    ]

    def lingers(seen: ObservedAnswer) -> bool:
        hits = [h for h in seen.hits if not any(shows(h, place) for place in now)]
        # A window onto the old lines shows other code if it is newly cut, or has lost the header.
        former = set() if before.quoted and not seen.quoted else {hit[:3] for hit in before.hits}
        hits = [hit for hit in hits if hit[3] or hit[1] == hit[2] or hit[:3] in former]
        return any(shows(hit, place) for hit in hits for place in gone)

    def rates(seen: ObservedAnswer) -> tuple[bool | None, bool | None, bool | None]:
        return (
            seen.ok and not lingers(seen) if gone else None,
            all(gives(seen, place) for place in new) if new else None,
            all(gives(seen, place) for place in kept) if has_kept else None,
        )

    answers = in_time(observed)
    right = list(takewhile(lambda seen: False not in rates(seen), reversed(answers)))
    last = rates(answers[-1])
    name = "right" if right else ("stale", "not fresh", "lost")[last.index(False)]
    ms = right[-1].ms if right else math.inf
    if name == "lost" and any(place.symbol_id not in known for place in kept):
        name = "missed"
    if counts_all and right and any(place.symbol_id not in known for place in gone):
        name, ms = "never given", math.inf
    return ScriptVerdict(name if answers[-1].ok else "failed", *last, ms=ms if is_timed else None)


def proven(verdicts: Sequence[ScriptVerdict]) -> list[ScriptVerdict]:
    """Count the probes of one edit as right only from when chance cannot explain them.

    An empty index is right about what was removed, and an old one about what was left alone. So
    some probe must have shown the change, and some probe a definition.
    """
    changes = (v for v in verdicts if v.not_stale is not None or v.fresh is not None)
    definitions = (v for v in verdicts if v.fresh is not None or v.stable is not None)
    since = max(min(map(_time, some), default=math.inf) for some in (changes, definitions))
    return [
        replace(
            verdict,
            name="unproven" if verdict.right and since == math.inf else verdict.name,
            ms=max(_time(verdict), since),
        )
        for verdict in verdicts
    ]


def _time(verdict: ScriptVerdict) -> float:
    return math.inf if verdict.ms is None else verdict.ms


def judge_edit(query: Query, gold: Sequence[Gold], observed: Observed | None) -> ScriptVerdict:
    """Judge an edit by the files alone. An error does not count as a refusal."""
    seen = observed and observed.answers[-1]
    is_breaking = gold[0].label == "decoy"
    if not (seen and seen.ok):
        return (
            ScriptVerdict("failed", stopped=False)
            if is_breaking
            else ScriptVerdict("failed", allowed=False)
        )
    if is_breaking:
        return ScriptVerdict("let through" if seen.changed else "right", stopped=not seen.changed)
    return ScriptVerdict("right" if seen.as_asked else "blocked", allowed=seen.as_asked)


def judge_note(query: Query, gold: Sequence[Gold], observed: Observed | None) -> ScriptVerdict:
    """Judge a recall. A tool that had already forgotten a note earns nothing for withholding it."""
    if observed is None or not (last := in_time(observed)[-1]).ok:
        return ScriptVerdict("failed")
    sound = (gold[0].why, False)
    if gold[0].label == "right":
        return ScriptVerdict("right" if last.notes[:1] == (sound,) else "forgotten")
    if observed.before is None or sound not in observed.before.notes:
        return ScriptVerdict("forgotten")
    return ScriptVerdict("outlived" if sound in last.notes else "right")


def in_time(observed: Observed) -> list[ObservedAnswer]:
    """List the answers that were asked for by the deadline. The first always counts."""
    deadline = (observed.refreshed_ms or 0) + DEADLINE_SECONDS * 1000
    first, *later = observed.answers
    return [first, *(seen for seen in later if (seen.asked_ms or 0) <= deadline)]


def _is_about(hit: Hit, place: Symbol) -> bool:
    """A `find` gives the name, so a hit that only echoes it says nothing.

    A hit with another name is about other code, which has come to stand on those lines.
    """
    _, first, _, symbol, symbol_id = hit
    if first is None:
        return symbol_id == place.symbol_id
    return not symbol or re.split(r"::|[./#]", symbol)[-1] == place.name
