"""These rules put each failed query into one class. The first rule that fits decides."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from evaluator.explain.evidence import EXPLAIN, FEWEST_NEEDS, is_majority, rows_of_all
from evaluator.explain.searches import SearchFaults
from evaluator.explain.sets import SetFaults
from evaluator.matching.database import Database
from evaluator.matching.loading import LoadedRuns, PredictionLine
from evaluator.matching.outcomes import Graded, GradedRun
from evaluator.measures import parse_measure
from evaluator.reading.fields import OK

_QUESTION_LENGTH = 120

CAUSES = {
    "missing_index_coverage": "the index failed, or never gave a file that holds the answer",
    "bad_retrieval": "an answer was not returned, or something wrong was in its place",
    "bad_ranking": "the answer was returned, but behind a wrong hit",
    "bad_packaging": "the right file, with the wrong lines or the answer buried",
    "tool_ergonomics": "an error, a timeout, an unreadable reply, or no reply",
    "benchmark_blind_spot": "most systems agree on an answer that the gold rejects",
}


@dataclass(frozen=True)
class Heading:
    """A heading says which system was asked which query."""

    system: str
    dataset: str
    query_id: str
    stratum: str
    question: str


@dataclass(frozen=True)
class Failure(Heading):
    cause: str
    reason: str


class _Evidence(NamedTuple):
    """This is a row of the SQL step `evidence`."""

    query: int
    first: str | None
    first_label: str | None
    first_position: int | None
    right_position: int | None
    first_path: str | None
    in_right_file: bool
    file_ever_returned: bool
    needed_by: int

    @property
    def first_given(self) -> str:
        return f"{'the decoy ' * (self.first_label == 'decoy')}{self.first or self.first_path}"


class Explainer:
    def __init__(
        self, loaded: LoadedRuns, graded: Graded, texts: Mapping[str, str] | None = None
    ) -> None:
        """`texts` has, by query id, the text of queries that a release only refers to."""
        self.loaded = loaded
        self.graded = graded
        self.database: Database = loaded.database()
        rows = self.database.run(EXPLAIN["questions"]).fetchall()
        self.questions = [
            _question(name, scope, text or (texts or {}).get(query_id), path, line)
            or "(quoted from its corpus)"
            for query_id, name, scope, text, path, line, _ in rows
        ]
        self.logged_classes: list[str | None] = [row[-1] for row in rows]
        self._evidence: dict[str, list[_Evidence]] = {e.run.label: [] for e in graded.entries}
        for label, row in rows_of_all("evidence", loaded, graded):
            self._evidence[label].append(_Evidence._make(row))
        self.sets = SetFaults(loaded, graded) if graded.scored_as == "set" else None
        is_search = loaded.dataset.task.operation == "search"
        self.searches = SearchFaults(self.database, graded.headline) if is_search else None
        self._votes = cache(self._count_votes)

    def failures(self, entry: GradedRun) -> Iterator[Failure]:
        """List the queries that score under 1 on the headline."""
        label, queries = entry.run.label, self.graded.queries
        scores = parse_measure(self.graded.headline).sample(entry.first).values
        replies = self.loaded.attempts[label, 1].replies
        asked, right = Counter(queries.stratum), Counter(queries.stratum[scores == 1])
        # A tool that misses most queries of a kind needs no gap in its index to miss one more.
        within_reach = {stratum for stratum in asked if 2 * right[stratum] >= asked[stratum] - 1}
        with_hits = set(queries.corpus[entry.first.hits > 0])
        for evidence in self._evidence[label]:
            query = evidence.query
            if scores[query] < 1:
                no_hits = queries.corpus[query] not in with_hits
                signals_gap = no_hits or queries.stratum[query] in within_reach
                cause, reason = self._cause(
                    entry, replies.get(query), evidence, signals_gap, no_hits
                )
                yield Failure(*self.heading(entry, query), cause, reason)

    def heading(self, entry: GradedRun, query: int) -> tuple[str, str, str, str, str]:
        """Give the system, dataset, query id and stratum, and the question cut to one line."""
        question = " ".join(self.questions[query].split())
        if len(question) > _QUESTION_LENGTH:
            question = question[: _QUESTION_LENGTH - 3] + "..."
        queries = self.graded.queries
        query_id, stratum = queries.ids[query], queries.stratum[query]
        return entry.run.label, self.graded.name, query_id, stratum, question

    def _cause(
        self,
        entry: GradedRun,
        reply: PredictionLine | None,
        seen: _Evidence,
        signals_gap: bool,
        no_hits: bool,
    ) -> tuple[str, str]:
        """With `signals_gap`, a file that is never returned suggests a gap in the index."""
        if unanswered := why_unanswered(entry, reply, self.graded.queries.corpus[seen.query]):
            return unanswered
        assert reply
        if self.sets:
            return self.sets.cause(entry, seen.query)
        if shortfall := _wrong_lines(entry, seen):
            return "bad_packaging", shortfall
        if agreement := self._agreement(seen):
            return "benchmark_blind_spot", agreement
        if self.searches:
            attempt = self.loaded.attempts[entry.run.label, 1].number
            gave = _first_given(reply, seen)
            if found := self.searches.cause(
                attempt, seen.query, gave, signals_gap=signals_gap, no_hits=no_hits
            ):
                return found
        if seen.right_position and seen.right_position == seen.first_position:
            return "bad_packaging", "the first hit holds the answer, but behind other code"
        if seen.right_position:
            return "bad_ranking", f"the answer is in hit {seen.right_position}"
        if seen.in_right_file and seen.first_label != "decoy":
            return "bad_packaging", f"the first hit is in {seen.first_path}, but not at the answer"
        if not seen.needed_by:
            gave = seen.first or seen.first_path
            return "bad_retrieval", f"there is no answer, but it gave {gave}"
        unseen = not seen.file_ever_returned and (not reply.hits or seen.needed_by >= FEWEST_NEEDS)
        if unseen and signals_gap:
            return "missing_index_coverage", "no hit of the whole run is in a file with the answer"
        if seen.first_label is None:
            return "bad_retrieval", "it gave only neutral hits" if reply.hits else "it gave no hit"
        return "bad_retrieval", f"it gave {seen.first_given}, and not the answer"

    def _agreement(self, seen: _Evidence) -> str | None:
        if seen.first is None or seen.first_label == "right":
            return None
        if (
            self.searches
            and seen.needed_by
            and not self.searches.first_hit_decides(seen.first_label)
        ):
            return None
        votes = self._votes(seen.query)
        if not is_majority(votes[seen.first], votes.total()):
            return None
        return f"{votes[seen.first]} of {votes.total()} systems put {seen.first} first"

    def _count_votes(self, query: int) -> Counter[str | None]:
        # Two versions of one system have one vote: that of the first named.
        firsts = {
            entry.run.system: self._evidence[entry.run.label][query].first
            for entry in reversed(self.graded.entries)
            if entry.first.status[query] == OK
        }
        return Counter(firsts.values())


def _first_given(reply: PredictionLine, seen: _Evidence) -> str:
    if seen.first_label is None:
        return "only neutral hits" if reply.hits else "no hit"
    return f"{seen.first_given} first"


def _wrong_lines(entry: GradedRun, seen: _Evidence) -> str | None:
    """In a lines task, say how a reply reached the definition but did not show exactly that."""
    overlap = entry.first.rankings[""].overlap
    if overlap is None:
        return None
    found, given, owed = (int(n[seen.query]) for n in (overlap.found, overlap.given, overlap.owed))
    if found:
        return (
            f"it shows {found:,} of the definition's {owed:,} lines, and {given - found:,} others"
        )
    return "it names the definition, but shows none of it" if seen.right_position else None


def why_unanswered(
    entry: GradedRun, reply: PredictionLine | None, corpus: str
) -> tuple[str, str] | None:
    """Give the class and the reason if the index or the query failed, whatever the task."""
    for record in entry.records:
        match record.get("corpora"):
            case dict(corpora):
                match corpora.get(corpus):
                    case {"outcome": str(outcome)} if outcome != "ok":
                        reason = f"the outcome of indexing this corpus was {outcome}"
                        return "missing_index_coverage", reason
    if reply is None:
        return "tool_ergonomics", "the run has no line for it"
    said = filter(None, [reply.status, (reply.message or "")[:200]])
    return None if reply.status == "ok" else ("tool_ergonomics", ": ".join(said))


def _question(
    name: str | None, scope: str | None, text: str | None, path: str | None, line: int | None
) -> str:
    place = path and (f"at {path}:{line}" if line else f"at {path}")
    return " ".join(filter(None, [name, scope and f"in {scope}", text, place]))
