"""The memory task: made-up notes about real functions, recalled after a restart and after edits."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from groundtruth.builders.edits.scenes import (
    Draft,
    deletion,
    gold,
    new_function,
    new_names,
    parsed_corpora,
    scene,
    unmistakable,
)
from groundtruth.builders.question import Order, Part, Question
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_FUNCTIONS = 60
_OF_EACH = 10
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
"""What a note says of a function, and a question that it answers in other words."""


class _Note(NamedTuple):
    about: Definition
    topic: str

    @property
    def key(self) -> str:
        return f"{self.about.name}-{self.topic}"


def parts(order: Order) -> Iterator[Part]:
    for parsed in parsed_corpora(order):
        yield _script(parsed, order.rng(parsed.corpus.name))


def _script(parsed: ParsedCorpus, rng: SeededRandom) -> Part:
    draft = Draft(parsed)
    drawn = rng.shuffled(unmistakable(parsed, "function", "method"), attrgetter("symbol_id"))
    notes = {
        d: [_Note(d, topic) for topic in rng.branch(d.name).shuffled(_TOPICS)][:_NOTES_A_FUNCTION]
        for d in drawn[:_FUNCTIONS]
    }
    doomed: list[Definition] = []
    for d in notes:
        if len(doomed) < min(_OF_EACH, len(notes) // 4) and draft.allows(_deleting([*doomed, d])):
            doomed.append(d)
    if not doomed:
        return Part(parsed, [])
    spared = [d for d in notes if d not in doomed]
    by_key, by_question, surviving = (spared[n::3][: len(doomed)] for n in range(3))

    def probes(action: str, stratum: str, group: list[Definition]) -> list[tuple[str, Question]]:
        return [(action, _question(stratum, notes[d][0], draft.state)) for d in group]

    stored = rng.shuffled((note for own in notes.values() for note in own), attrgetter("key"))
    steps = [*(_storing(note, n, rng) for n, note in enumerate(stored)), Step(action="restart")]
    asked = probes("ask", "by_key", by_key) + probes("ask", "by_question", by_question)
    questions = scene(1, steps, asked, rng, ask_before=False)

    paths = zip(sorted({d.path for d in surviving}), new_names(parsed, rng), strict=False)
    steps = [new_function(name, draft.data[path], path) for path, name in paths]
    draft.advance(steps)
    refresh = Step(action="refresh")
    questions += scene(2, [*steps, refresh], probes("await", "survives", surviving), rng)

    draft.advance(steps := _deleting(doomed))
    questions += scene(3, [*steps, refresh], probes("await", "expires", doomed), rng)
    return Part(parsed, questions, later_symbols=draft.later_symbols)


def _deleting(functions: list[Definition]) -> list[Step]:
    """From the bottom of each file up, so that no deletion moves another's lines."""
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
    labels = gold([d], state, note.key, "decoy" if stratum == "expires" else "right")
    key = None if stratum == "by_question" else note.key
    text = None if stratum == "by_key" else _TOPICS[note.topic][1].format(d.name)
    return Question(stratum, d.path, key, None, labels, False, text=text)
