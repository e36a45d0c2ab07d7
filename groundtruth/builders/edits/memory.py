"""The memory task stores made-up notes, and asks for them after a restart and after edits.

It writes notes on `functions` functions, and asks about `each_stratum` of them in each stratum.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from groundtruth.builders.edits import scripts
from groundtruth.builders.edits.scripts import (
    EditedCorpus,
    Probe,
    deletion,
    labels_at,
    probe_around,
)
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Question, Quotas
from groundtruth.builders.selection import symbol_id
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_NOTES_A_FUNCTION = 3
_TOPICS = {
    "speed": (
        "is slow on large inputs, so it must stay off the hot path",
        "Is there a reason to worry about {} on large inputs?",
    ),
    "threads": (
        "is not safe to call from two threads at once without a lock",
        "Can several threads use {} together?",
    ),
    "owner": (
        "belongs to the platform team, who must review any change to it",
        "Who has to review my change to {}?",
    ),
    "tests": (
        "has a flaky test that passes when it is run again",
        "Why does the test of {} sometimes fail?",
    ),
    "retirement": (
        "is to be retired in the next major release, so new code should avoid it",
        "Should I use {} in new code?",
    ),
    "incident": (
        "caused an outage in production when it was given empty input",
        "Has {} ever broken production?",
    ),
}
"""Each topic has what a note says of a function, and a question for it in other words."""


class _Note(NamedTuple):
    about: Definition
    topic: str

    @property
    def key(self) -> str:
        return f"{self.about.name}-{self.topic}"


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for parsed in plan.parsed_corpora():
        yield _script(parsed, plan.rng(parsed.corpus.name), plan.quotas)


def _script(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> CorpusQuestions:
    code = EditedCorpus(parsed)
    shuffled = rng.shuffled(scripts.unambiguous(parsed, "function", "method"), symbol_id)
    notes = {
        d: [_Note(d, topic) for topic in rng.branch(d.name).shuffled(_TOPICS)][:_NOTES_A_FUNCTION]
        for d in shuffled[: quotas["functions"]]
    }
    deleted: list[Definition] = []
    size = min(quotas["each_stratum"], len(notes) // 4)
    for d in notes:
        if len(deleted) < size and code.still_parses(_deleting([*deleted, d])):
            deleted.append(d)
    if not deleted:
        return CorpusQuestions(parsed, [])
    kept = [d for d in notes if d not in deleted]
    by_key, by_question, surviving = (kept[n::3][: len(deleted)] for n in range(3))

    def probes(action: str, stratum: str, group: list[Definition]) -> list[Probe]:
        return [(action, _question(stratum, notes[d][0], code.state)) for d in group]

    stored = rng.shuffled((note for own in notes.values() for note in own), attrgetter("key"))
    steps = [*(_storing(note, n, rng) for n, note in enumerate(stored)), Step(action="restart")]
    asked = probes("ask", "by_key", by_key) + probes("ask", "by_question", by_question)
    questions = probe_around(1, steps, asked, rng, ask_before=False)

    paths = zip(sorted({d.path for d in surviving}), scripts.new_names(parsed, rng), strict=False)
    steps = [scripts.new_function(name, code.data[path], path) for path, name in paths]
    code.apply(steps)
    refresh = Step(action="refresh")
    questions += probe_around(2, [*steps, refresh], probes("await", "survives", surviving), rng)

    code.apply(steps := _deleting(deleted))
    questions += probe_around(3, [*steps, refresh], probes("await", "expires", deleted), rng)
    return CorpusQuestions(parsed, questions, later_symbols=code.later_symbols)


def _deleting(functions: list[Definition]) -> list[Step]:
    """Delete from the bottom of each file up, so that no deletion moves another's lines."""
    return [deletion(d) for d in sorted(functions, key=lambda d: (d.path, -d.start_line))]


def _storing(note: _Note, number: int, rng: SeededRandom) -> Step:
    """A note ends in a mark of letters and digits, by which it is known in any reply."""
    d = note.about
    mark = f"PR{rng.pick(range(1000, 10000), note.key)}X{number:03}"
    text = f"{d.qualname} in {d.path} {_TOPICS[note.topic][0]}. See {mark}"
    return Step(
        action="remember", path=d.path, line=d.def_line, name=note.key, source=d.qualname, text=text
    )


def _question(stratum: str, note: _Note, state: int) -> Question:
    d = note.about
    labels = labels_at([d], state, note.key, "decoy" if stratum == "expires" else "right")
    key = None if stratum == "by_question" else note.key
    text = None if stratum == "by_key" else _TOPICS[note.topic][1].format(d.name)
    return Question(stratum, d.path, labels, key, text=text)
