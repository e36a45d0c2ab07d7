"""This module finds what is well formed, but is more likely a mistake or a cheat than a result.

Each threshold is set clear of what real tools do: exact tools often agree on every right answer,
and a tool that reads a function by its place hardly ever misses.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from evaluator.matching.database import MATCHING, read_steps
from evaluator.matching.grading import grade
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Floats, GradedRun, scattered
from evaluator.measures import parse_measure
from evaluator.reading.fields import MISSING, OK
from evaluator.reading.observed import ObservedAnswer
from groundtruth.host.reading.problems import quoted

CHECK = read_steps(__file__, "check.sql")

_ENOUGH = 20
"""A pattern must hold for this many hits or queries to be more than chance."""
_FASTEST_MS = 0.01
"""A round trip to another process takes longer."""
_USUAL_LIMIT_SECONDS = 60
_TOKENS_A_FILE = _TOKENS_A_HIT = 2
"""A file has a name and a suffix. A hit has a line or a name, and something to set it apart."""
_SOME = 0.1
"""A share of the queries above this one is no accident."""


class Suspicions:
    """This looks for suspicious patterns in all the runs of one dataset."""

    def __init__(self, loaded: LoadedRuns) -> None:
        self.graded = grade(loaded)
        self.dataset = loaded.dataset
        self._loaded = loaded
        self._has_hits = self.graded.scored_as != "script"
        headline = parse_measure(self.graded.headline)
        self._entries = {e.run.label: e for e in self.graded.entries if e.takes_part}
        self._scores: dict[str, Floats] = {
            label: headline.sample(entry.first).values for label, entry in self._entries.items()
        }

    def of_mistakes(self, entry: GradedRun) -> Iterator[str]:
        for suspicion in (self._gaps, self._zeros, self._offset, self._outside_corpus):
            yield from suspicion(entry)
        yield from _impossible_latencies(entry)
        yield from self._impossible_tokens(entry)
        if self.dataset.task.timed:
            yield from self._impossible_times(entry)

    def of_cheating(self, entry: GradedRun, shares_oracle: bool) -> Iterator[str]:
        """List the signs of cheating, which only a rerun can settle."""
        for other in self._entries.values():
            if other.run.system != entry.run.system and (sign := self._copying(entry, other)):
                yield f"it looks like a copy of {other.run.system}: {sign}. Submit your own run."
        if self.dataset.task.operation == "refresh":
            # Many real tools do keep up with every edit, so a perfect score is no sign here.
            yield from _left_out(entry)
        else:
            yield from self._gold(entry, shares_oracle)

    def refusals(self, entry: GradedRun) -> Iterator[str]:
        """List what keeps a run off the boards until a maintainer has vouched for it."""
        left_out, total = _failed_before(entry), len(self.graded.queries)
        if 2 * left_out > total:
            yield (
                f"its score rests on {total - left_out:,} of {total:,} queries, since it failed "
                "the others before the edit too. A self-reported run needs half. Mend the answers "
                "in `before`, or ask a maintainer to make the run."
            )

    def _gold(self, entry: GradedRun, shares_oracle: bool) -> Iterator[str]:
        right = int((self._scores[entry.run.label] == 1).sum())
        total = int((entry.first.status == OK).sum())
        favoured = shares_oracle and self.dataset.task.uses_call_graph
        share = 1 if favoured or self.graded.scored_as == "lines" else 0.99
        if right >= max(share * total, _ENOUGH):
            yield (
                f"its {'hits' if self._has_hits else 'outcomes'} equal the gold on {right:,} of "
                f"{total:,} queries that it answered. "
                "The gold is public, so expect a rerun on fresh queries."
            )

    def _gaps(self, entry: GradedRun) -> Iterator[str]:
        if missing := int((entry.first.status == MISSING).sum()):
            yield (
                f"a partial run: {missing:,} of {len(self.graded.queries):,} queries have no line, "
                "and score 0."
            )

    def _zeros(self, entry: GradedRun) -> Iterator[str]:
        if self._has_hits:
            earns = self._scores[entry.run.label][entry.first.answerable].any()
        else:
            # An index that never notices an edit does score 0 on a script.
            earns = OK in entry.first.status
        if not earns:
            yield (
                f"all zeros: no query that has an answer earns any {self.graded.headline}. "
                f"See why with: evaluator explain {entry.run.address}"
            )

    def _offset(self, entry: GradedRun) -> Iterator[str]:
        distance, shifted, hits = self._offsets.get(self._number(entry), (0, 0, 0))
        # A caller may be given by its call, which is often on the function's next line.
        may_be_calls = distance > 0 and self.dataset.task.operation in ("callers", "impact")
        if shifted >= _ENOUGH and 2 * shifted > hits and not may_be_calls:
            yield (
                f"a constant line offset: {shifted:,} of {hits:,} hits in a right file start "
                f"{abs(distance)} line{'s' * (abs(distance) > 1)} "
                f"{'below' if distance > 0 else 'above'} the right definition. Lines start at 1; "
                "check line_base, or your conversion."
            )

    def _outside_corpus(self, entry: GradedRun) -> Iterator[str]:
        rows = [row for row in self._paths_outside if row[0] == self._number(entry)]
        hits, outside = sum(row[2] for row in rows), sum(row[3] for row in rows)
        if 2 * outside > hits and not self.dataset.task.outside_is_neutral:
            example = next(row[4] for row in rows if row[4])
            yield (
                f"{outside:,} of {hits:,} hits have a path outside the corpus, such as "
                f"{quoted(example)}. Give paths relative to the corpus root."
            )

    def _copying(self, entry: GradedRun, other: GradedRun) -> str | None:
        own, theirs = entry.first, other.first
        ok = own.status == OK
        if same_times := _same_times(own.latency_ms[ok], theirs.latency_ms[ok]):
            return f"{same_times:,} latencies are the same"
        if not self._has_hits:
            return self._copying_a_script(entry, other)
        answered = own.hits > 0
        same = answered & (self._answers[self._number(entry)] == self._answers[self._number(other)])
        wrong = ok & (self._scores[entry.run.label] < 1)
        identical = (own.fingerprint == theirs.fingerprint)[ok].all()
        if identical and wrong.any() and answered.sum() >= _ENOUGH:
            return "every answer is the same, the misses too"
        mistakes = int((same & wrong).sum())
        if mistakes >= max(_ENOUGH, 0.9 * (answered & wrong).sum()):
            return f"{same.sum():,} answers are the same, {mistakes:,} wrong ones among them"
        return None

    def _copying_a_script(self, entry: GradedRun, other: GradedRun) -> str | None:
        """Sound tools get the same verdicts, so those alone show nothing."""
        own, theirs, ok = entry.first, other.first, entry.first.status == OK
        ends = (self._of_last_answers(one, lambda seen: seen.ms)[ok] for one in (entry, other))
        if same_times := _same_times(*ends):
            return f"{same_times:,} observed times are the same"
        alike = (own.fingerprint == theirs.fingerprint) & (own.tokens == theirs.tokens)
        if ok.sum() >= _ENOUGH and alike[ok].all() and np.ptp(own.tokens[ok]):
            return "every verdict and every count of tokens is the same"
        return None

    def _impossible_times(self, entry: GradedRun) -> Iterator[str]:
        """A probe's answer comes after its query has run, and the headline rests on that time."""
        timed = self._of_last_answers(entry, lambda seen: seen.ms)
        latencies = np.fmax(entry.first.latency_ms, _FASTEST_MS)
        # The latency is that of the last poll, which may by chance be slower than the first.
        early = int((4 * timed < latencies).sum())
        if 2 * early > (entry.first.status == OK).sum():
            yield (
                f"impossible times: {early:,} answers came sooner after the write than their "
                "queries take. Keep `observed` as the runner wrote it."
            )

    def _impossible_tokens(self, entry: GradedRun) -> Iterator[str]:
        outcomes, hits = entry.first, entry.first.hits
        if not self._has_hits:
            hits = self._of_last_answers(entry, lambda seen: len(seen.hits) + len(seen.notes))
        answered = (outcomes.status == OK) & (hits > 0)
        tokens, least = outcomes.tokens[answered], _TOKENS_A_FILE + _TOKENS_A_HIT * hits[answered]
        remedy = "Count all the text that the tool returned, or leave tokens out."
        if free := int((tokens == 0).sum()):
            yield f"impossible tokens: {free:,} answers with hits cost 0. {remedy}"
        elif (cheap := int((tokens < least).sum())) > _SOME * len(tokens):
            yield (
                f"impossible tokens: {cheap:,} answers cost less than it takes to name their hits, "
                f"which is {_TOKENS_A_FILE} tokens for a file and {_TOKENS_A_HIT} for each hit. "
                f"{remedy}"
            )

    def _of_last_answers(
        self, entry: GradedRun, read: Callable[[ObservedAnswer], float | None]
    ) -> Floats:
        """Read a number from the last answer to each query of a script, or give NaN."""
        replies = self._loaded.attempts[entry.run.label, 1].replies
        found = {n: read(line.observed.answers[-1]) for n, line in replies.items() if line.observed}
        return scattered(len(self.graded.queries), list(found), list(found.values()), np.nan)

    def _number(self, entry: GradedRun) -> int:
        return self._loaded.attempts[entry.run.label, 1].number

    def _rows(self, step: str, **values: bool) -> list[tuple]:
        return self._loaded.database().run(step, **values).fetchall() if self._has_hits else []

    @cached_property
    def _offsets(self) -> dict[int, tuple[int, int, int]]:
        rows = self._rows(CHECK["offsets"], first_only=self.graded.scored_as == "ranked")
        return {attempt: (distance, shifted, hits) for attempt, distance, shifted, hits in rows}

    @cached_property
    def _paths_outside(self) -> list[tuple]:
        return self._rows(MATCHING["paths_outside"])

    @cached_property
    def _answers(self) -> np.ndarray:
        """Hash each answer, by attempt and query. An answer with no hits is 0."""
        answers = np.zeros((len(self._loaded.attempts), len(self.graded.queries)), np.uint64)
        for attempt, query, answer in self._rows(
            CHECK["answers"], with_ends=self.graded.scored_as == "lines"
        ):
            answers[attempt, query] = answer
        return answers


def _same_times(own: Floats, theirs: Floats) -> int:
    """Count the times that are equal, if there are too many for chance."""
    times = own[own == theirs]
    return len(times) if len(set(times)) >= _ENOUGH and 2 * len(times) > len(own) else 0


def _failed_before(entry: GradedRun) -> int:
    return sum(verdict.failed_before for verdict in entry.first.verdicts)


def _left_out(entry: GradedRun) -> Iterator[str]:
    left_out, total = _failed_before(entry), len(entry.first.verdicts)
    if left_out > _SOME * total:
        yield (
            f"its score leaves out {left_out:,} of {total:,} queries, as failed or not offered "
            "before the edit. That can raise a score, so expect a rerun."
        )


def _impossible_latencies(entry: GradedRun) -> Iterator[str]:
    outcomes = entry.first
    ok = outcomes.status == OK
    answered = ok & (outcomes.hits > 0)
    times = outcomes.latency_ms[ok & ~np.isnan(outcomes.latency_ms)]
    remedy = "Give measured milliseconds, or leave latency_ms out."
    limits = [record["limits"]["query_seconds"] for record in entry.records if "limits" in record]
    limit = max(limits, default=_USUAL_LIMIT_SECONDS)
    if instant := int((outcomes.latency_ms[answered] < _FASTEST_MS).sum()):
        yield f"impossible latencies: {instant:,} answers took under {_FASTEST_MS} ms. {remedy}"
    elif len(times) >= _ENOUGH and np.ptp(times) == 0:
        yield f"impossible latencies: every query took {times[0]:g} ms. {remedy}"
    # A chain of calls may end a little after its deadline.
    if late := int((times > 2000 * limit).sum()):
        yield (
            f"impossible latencies: {late:,} answers took over twice the limit of {limit:g} s, "
            f"and are no timeouts. {remedy}"
        )
