"""The freshness task: seeded edits, one upon another, each with probes of what it did."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from operator import attrgetter

from groundtruth.builders.edits.kinds import KINDS, Edit, Editor, Room
from groundtruth.builders.edits.scenes import Draft, gold, parsed_corpora, scene
from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_EDITS = 20


def parts(order: Order) -> Iterator[Part]:
    for number, parsed in enumerate(parsed_corpora(order)):
        # Each edit is seconds of waiting for each system, so a user's code gets one of each kind.
        count = len(KINDS) if order.split == "dev" or order.repo else _EDITS
        # Each corpus goes on round the kinds from where the last one stopped.
        kinds = list(islice(cycle(KINDS), number * count, (number + 1) * count))
        yield script(parsed, kinds, order.rng(parsed.corpus.name))


def script(parsed: ParsedCorpus, kinds: Sequence[str], rng: SeededRandom) -> Part:
    """One scene for each kind of edit that the code has room for."""
    draft = Draft(parsed)
    editor = Editor(draft, rng)
    watched: Counter[str] = Counter()
    edited: Counter[str] = Counter()
    questions = []
    for turn in rng.shuffled(range(len(kinds))):
        bystanders = rng.branch(str(turn)).shuffled(
            editor.called_from_afar, attrgetter("symbol_id")
        )
        bystanders.sort(key=lambda d: (watched[d.name], edited[d.path]))
        for bystander, edit in _choices(editor, kinds[turn], bystanders):
            touched = {step.path for step in edit.steps}
            callers = [d for d in editor.callers(bystander) if d.path not in touched]
            if callers and draft.allows(edit.steps):
                watched[bystander.name] += 1
                edited[bystander.path] += 1
                editor.commit(edit, bystander)
                probes = _probes(kinds[turn], edit, bystander, callers, draft.state)
                steps = [*edit.steps, Step(action="refresh")]
                questions += scene(draft.state, steps, probes, rng)
                break
    return Part(parsed, questions, later_symbols=draft.later_symbols)


def _choices(
    editor: Editor, kind: str, bystanders: Sequence[Definition]
) -> Iterator[tuple[Definition, Edit]]:
    """Edits below a bystander, since a re-index of its file may lose its callers.

    Failing that, edits in a file that calls it.
    """
    standing = [
        editor.draft.now(d.path, d.qualname) for d in bystanders if d.name not in editor.spent
    ]
    rooms = [(d, Room(d.path, d.end_line)) for d in standing]
    rooms += [
        (d, Room(path)) for d in standing for path in sorted({c.path for c in editor.callers(d)})
    ]
    for bystander, room in rooms:
        if all(caller.path == room.path for caller in editor.callers(bystander)):
            continue  # The edit would leave it no caller in an untouched file.
        # A user's file may have syntax that is newer than this Python.
        untouched = [Step(action="write", path=room.path)]
        if room.path not in editor.draft.parsed.test_paths and editor.draft.allows(untouched):
            yield from ((bystander, edit) for edit in KINDS[kind](editor, room))


def _probes(
    kind: str, edit: Edit, bystander: Definition, callers: list[Definition], state: int
) -> list[tuple[str, Question]]:
    def probe(
        stratum: str, name: str, was: Sequence[Definition], now: Sequence[Definition]
    ) -> Question:
        labels = _labels(was, now, state)
        return Question(stratum, bystander.path, name, None, labels, False, operation="find")

    def of_callers(question: Question, target: Definition) -> Question:
        return replace(question, operation="callers", path=target.path, line=target.def_line)

    changing = [probe(kind, *effect) for effect in edit.effects]
    if edit.callee:
        changing = [of_callers(question, edit.callee) for question in changing]
    return [
        *(("await", question) for question in changing),
        ("watch", probe("bystander", bystander.name, [bystander], [bystander])),
        (
            "watch",
            of_callers(probe("bystander_callers", bystander.name, callers, callers), bystander),
        ),
    ]


def _labels(was: Sequence[Definition], now: Sequence[Definition], state: int) -> list[Label]:
    staying = {d.symbol_id for d in now}
    return [
        *gold(was, state - 1, "before the edit"),
        *gold(now, state, "after the edit"),
        *gold([d for d in was if d.symbol_id not in staying], state, "edited away", "decoy"),
    ]
