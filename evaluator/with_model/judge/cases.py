"""This module picks the queries to judge, each with its reference and every system's reply."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from evaluator.explain.detail import traced_calls
from evaluator.matching.database import PIECE_LINES, read_steps
from evaluator.matching.loading import Attempt, LoadedRuns
from evaluator.with_model.judge.passages import Code, Passage, leading, prose_passages, unsigned
from evaluator.with_model.judge.verdicts import RIGHT, WRONG
from groundtruth.errors import InputError
from groundtruth.host.sampling import SeededRandom
from groundtruth.loading import Symbol
from submissions.formats import runfiles
from submissions.replies.reader import UNREADABLE

JUDGE = read_steps(__file__, "judge.sql")

_MOST_ANSWERS = 5


@dataclass(frozen=True)
class ShownReply:
    status: str
    passages: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    query_id: str
    corpus: str
    cluster: int
    question: str
    reference: list[Passage]
    answers: dict[str, ShownReply]
    calibration: bool = False


class Cases:
    """This draws cases from graded runs, in an order that depends on the query ids alone."""

    def __init__(self, loaded: LoadedRuns) -> None:
        self._loaded, self._code = loaded, Code(loaded.dataset)
        self._random = SeededRandom(f"judge/{loaded.dataset.major_id}")
        self._gold = defaultdict(list)
        for row in loaded.dataset.gold.to_pylist():
            self._gold[row["query_id"]].append(row)
        self._questions = {
            row["query_id"]: row["text"]
            for row in loaded.dataset.queries.to_pylist()
            if row["operation"] == "search"
            and row["query_id"] in loaded.numbers
            and any(gold["label"] == "right" for gold in self._gold[row["query_id"]])
        }
        self._order = self._random.shuffled(self._questions)

    def of_runs(self, prose: set[str], limit: int) -> list[Case]:
        """Take the first `limit` queries for which any run has a line."""
        loaded = self._loaded
        attempts = [attempt for attempt in loaded.attempts.values() if attempt.repeat == 1]
        asked = [i for i in self._order if any(loaded.numbers[i] in a.replies for a in attempts)]
        cases = {loaded.numbers[query_id]: self._case(query_id) for query_id in asked[:limit]}
        names = {attempt.run.system for attempt in attempts}
        for attempt in attempts:
            label = attempt.run.label
            parts = {} if label in prose else self._parts(attempt, list(cases))
            for number, case in cases.items():
                if number not in attempt.replies:
                    case.answers[label] = ShownReply("missing")
                elif label in prose:
                    case.answers[label] = _prose(attempt, number, case, names)
                else:
                    shown = (self._passage(case.corpus, *part) for part in parts.get(number, []))
                    case.answers[label] = ShownReply(attempt.replies[number].status, leading(shown))
        return list(cases.values())

    def of_calibration(self, count: int) -> list[Case]:
        """Two made-up systems answer: one with the gold, and one with as many of its neighbours."""
        return list(islice(self._calibration(), count))

    def _calibration(self) -> Iterator[Case]:
        for query_id in self._order:
            case = self._case(query_id)
            if others := self._neighbours(case):
                wrong = [self._code.definition(symbol, False) for symbol in others]
                answers = {RIGHT: ShownReply("ok", case.reference), WRONG: ShownReply("ok", wrong)}
                yield replace(case, answers=answers, calibration=True)

    def _case(self, query_id: str) -> Case:
        queries, number = self._loaded.queries, self._loaded.numbers[query_id]
        corpus = queries.corpus[number]
        answers = {}
        for row in sorted(self._gold[query_id], key=lambda r: (-r["grade"], r["symbol_id"])):
            if row["label"] == "right":
                answers.setdefault(row["answer"], (row["path"], row["symbol_id"]))
        symbols = [self._code.symbol(corpus, *named) for named in answers.values()]
        reference = [self._code.definition(symbol, True) for symbol in symbols[:_MOST_ANSWERS]]
        cluster = int(queries.cluster_number[number])
        return Case(query_id, corpus, cluster, self._questions[query_id], reference, {})

    def _neighbours(self, case: Case) -> list[Symbol]:
        """Draw definitions that overlap none in the gold, from its files or else from any."""
        code, gold = self._code, self._gold[case.query_id]
        listed = {row["symbol_id"] for row in gold}
        files = code.symbols[case.corpus]

        def in_file(path: str) -> list[Symbol]:
            definitions = [s for s in files[path] if s.kind != "module"]
            taken = [s for s in definitions if s.symbol_id in listed]
            return [
                s
                for s in definitions
                if all(s.end_line < t.start_line or t.end_line < s.start_line for t in taken)
            ]

        near = {row["path"] for row in gold if row["label"] == "right"}
        found = [symbol for path in near for symbol in in_file(path)]
        if len(found) < len(case.reference):
            found = [symbol for path in files for symbol in in_file(path)]
        rng = self._random.branch(case.query_id)
        drawn = rng.shuffled(found, key=lambda s: f"{s.symbol_id}:{s.start_line}")
        return drawn[: len(case.reference)]

    def _parts(self, attempt: Attempt, queries: list[int]) -> dict[int, list[tuple]]:
        found = defaultdict(list)
        rows = self._loaded.database().run(JUDGE["parts"], attempt=attempt.number, queries=queries)
        for query, *part in rows.fetchall():
            found[query].append(part)
        return found

    def _passage(
        self,
        corpus: str,
        path: str,
        symbol_id: str | None,
        line: int | None,
        first: int | None,
        last: int | None,
        gold: bool | None,
    ) -> Passage:
        if symbol_id:
            symbol = self._code.symbol(corpus, path, symbol_id)
            if symbol.kind != "module" or not line:
                return self._code.definition(symbol, gold)
            first, last = line, line + PIECE_LINES - 1
        if first and last:
            return self._code.span(corpus, path, first, last, gold)
        return Passage(path, "")


def _prose(attempt: Attempt, number: int, case: Case, names: set[str]) -> ShownReply:
    reply = attempt.replies[number]
    # The runner calls a reply that names no place an error, which prose need not be.
    if reply.status != "ok" and (reply.status, reply.message) != ("error", UNREADABLE):
        return ShownReply(reply.status)
    trace = runfiles.trace_of(reply.file)
    calls = traced_calls(trace, case.query_id)
    if calls is None or not all(isinstance(call.get("reply"), str) for call in calls):
        raise InputError(
            f"{trace}: {'has no reply to ' + case.query_id if trace.exists() else 'is missing'}, "
            "and --prose reads it. Give the folder that `submissions run` wrote."
        )
    subject = "\n".join([case.question, *(passage.text for passage in case.reference)])
    text = unsigned("\n\n".join(call["reply"] for call in calls), names, subject)
    # JSON can spell half of a surrogate pair, which no request can carry.
    return ShownReply("ok", prose_passages(text.encode(errors="replace").decode()))
