"""This module explains a script task, whose verdicts already say what went wrong."""

from collections.abc import Iterator

from evaluator.explain.causes import Failure, why_unanswered
from evaluator.explain.detail import GoldRow, Match, QueryDetail, erratum_for, traced_calls
from evaluator.matching.loading import LoadedRuns
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.matching.scripts.grading import Script
from evaluator.matching.scripts.verdicts import MEANINGS
from evaluator.reading.fields import STATUSES
from evaluator.reading.observed import Observed, ObservedAnswer
from submissions.formats import runfiles

_CAUSES = {
    **dict.fromkeys(["stale", "not fresh", "lost", "unproven"], "missing_index_coverage"),
    **dict.fromkeys(["failed", "let through", "blocked"], "tool_ergonomics"),
    **dict.fromkeys(["forgotten", "outlived", "missed", "never given"], "bad_retrieval"),
}


class ScriptExplainer:
    def __init__(self, loaded: LoadedRuns, graded: Graded) -> None:
        self.loaded, self.graded, self._script = loaded, graded, Script(loaded)

    def failures(self, entry: GradedRun) -> Iterator[Failure]:
        """List the failures, but not the queries that had failed before the change."""
        replies = self.loaded.attempts[entry.run.label, 1].replies
        for number, verdict in enumerate(entry.first.verdicts):
            if cause := _CAUSES.get(verdict.name):
                corpus = self.graded.queries.corpus[number]
                reason = f"{verdict.name}: {MEANINGS[verdict.name]}"
                cause, reason = why_unanswered(entry, replies.get(number), corpus) or (
                    cause,
                    reason,
                )
                yield Failure(*self._heading(entry, number), cause, reason)

    def detail_of(self, entry: GradedRun, query_id: str) -> QueryDetail:
        number = self.loaded.numbers[query_id]
        reply = self.loaded.attempts[entry.run.label, 1].replies.get(number)
        failure = next((f for f in self.failures(entry) if f.query_id == query_id), None)
        if (name := entry.first.verdicts[number].name) == "failed before":
            failure = Failure(*self._heading(entry, number), "bad_retrieval", MEANINGS[name])
        return QueryDetail(
            *self._heading(entry, number),
            status=STATUSES[entry.first.status[number]],
            failure=failure,
            gold=list(self._gold(number)),
            matches=list(_timeline(reply.observed)) if reply and reply.observed else [],
            calls=traced_calls(runfiles.trace_of(reply.file), query_id) if reply else None,
            erratum=erratum_for(query_id, None),
            scored_as="script",
        )

    def _heading(self, entry: GradedRun, number: int) -> tuple[str, str, str, str, str]:
        query = self._script.queries[number]
        question = f"{query.operation} {query.text or query.name}"
        return entry.run.label, self.graded.name, query.query_id, query.stratum, question

    def _gold(self, number: int) -> Iterator[GoldRow]:
        """List the gold. A definition that a change removed is shown where it last stood."""
        query, states = self._script.queries[number], self._script.states
        for row in self._script.gold[query.query_id]:
            files = (states.file(query.corpus, row.path, s) for s in range(row.state, -1, -1))
            place = next(s for file in files for s in file if s.symbol_id == row.symbol_id)
            why = f"{row.why} (state {row.state})"
            yield GoldRow(row.label, row.symbol_id, place.start_line, place.end_line, why)


def _timeline(observed: Observed) -> Iterator[Match]:
    moments = [("before", observed.before)] if observed.before else []
    moments += [("after" if s.ms is None else f"at {s.ms:,.0f} ms", s) for s in observed.answers]
    for number, (when, seen) in enumerate(moments, 1):
        for part in _parts(seen) or ["nothing"]:
            yield Match(number, when, part, None, "", None)


def _parts(seen: ObservedAnswer) -> list[str]:
    if not seen.ok:
        return ["an error"]
    return [
        *(
            " ".join(map(str, filter(None, [f"{path}:{first}" if first else path, symbol])))
            for path, first, _, symbol, _ in seen.hits
        ),
        *(f"{note.key}{', flagged' * note.flagged}" for note in seen.notes),
        *(f"changed {path}{', as asked' * seen.as_asked}" for path in seen.changed),
    ]
