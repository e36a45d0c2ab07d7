"""The freshness tasks make one edit after another, and ask after each what it changed.

One asks by `find` and the other by `callers`. They also ask about bystanders: functions that
should not have changed. The quota is `edits`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice

from groundtruth.builders.edits.editor import KINDS, Edit, Editor, Effect, Region
from groundtruth.builders.edits.scripts import (
    EditedCorpus,
    Probe,
    is_hard_to_find,
    labels_at,
    probe_around,
)
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.selection import symbol_id
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition
from groundtruth.tasks import TASKS

_PROBES = 3
"""Probes are asked in turn, so with more of them a second would measure the queue."""


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    count, strata = plan.quotas["edits"], TASKS[plan.task].strata
    own = [kind for kind in KINDS if kind in strata]
    for number, parsed in enumerate(plan.parsed_corpora()):
        # Each corpus continues through the kinds from where the last one stopped.
        kinds = list(islice(cycle(own), number * count, (number + 1) * count))
        yield _script(parsed, kinds, "bystander_callers" in strata, plan.rng(parsed.corpus.name))


def _script(
    parsed: ParsedCorpus, kinds: Sequence[str], by_callers: bool, rng: SeededRandom
) -> CorpusQuestions:
    """Make one edit of each of these kinds, where the code allows one."""
    code = EditedCorpus(parsed)
    editor = Editor(code, rng)
    watched: Counter[str] = Counter()
    edited: Counter[str] = Counter()
    questions = []
    for turn in rng.shuffled(range(len(kinds))):
        pool = editor.called_elsewhere if by_callers else editor.functions
        unused = (d for d in pool if d.name not in editor.used_names)
        shuffled = rng.branch(str(turn)).shuffled(unused, symbol_id)
        candidates = [code.current(d.path, d.qualname) for d in shuffled]
        candidates.sort(
            key=lambda d: (not by_callers and is_hard_to_find(d), watched[d.name], edited[d.path])
        )
        for near, edit in _choices(editor, kinds[turn], candidates):
            found = _bystanders(editor, edit, near, candidates)
            bystanders = dict(islice(found, _PROBES - len(edit.effects)))
            if near in bystanders and code.still_parses(edit.steps):
                watched.update(d.name for d in bystanders)
                edited.update({step.path or "" for step in edit.steps})
                editor.commit(edit, list(bystanders))
                probes = _probes(kinds[turn], edit, bystanders, code.state)
                steps = [*edit.steps, Step(action="refresh")]
                questions += probe_around(code.state, steps, probes, rng)
                break
    return CorpusQuestions(parsed, questions, later_symbols=code.later_symbols)


def _choices(
    editor: Editor, kind: str, bystanders: Sequence[Definition]
) -> Iterator[tuple[Definition, Edit]]:
    """Yield each bystander with an edit.

    Edits below it come first, since a re-index of its file may lose it or its callers. Then come
    edits in a file that calls it. Edits of a function that is hard to find come last.
    """
    below = ((d, Region(d.path, d.end_line)) for d in bystanders)
    calling = (
        (d, Region(path))
        for d in bystanders
        for path in sorted({caller.path for caller in editor.callers(d)})
    )
    last_resort = []
    for bystander, region in chain(below, calling):
        # A user's file may have syntax that is newer than this Python.
        untouched = [Step(action="write", path=region.path)]
        if region.path not in editor.code.parsed.test_paths and editor.code.still_parses(untouched):
            for edit in KINDS[kind](editor, region):
                if edit.callee or not any(
                    is_hard_to_find(d) for e in edit.effects for d in e.before
                ):
                    yield bystander, edit
                else:
                    last_resort.append((bystander, edit))
    yield from last_resort


def _bystanders(
    editor: Editor, edit: Edit, near: Definition, others: Sequence[Definition]
) -> Iterator[tuple[Definition, list[Definition]]]:
    """Yield the bystander near the edit, then those of other files, each with its right answer."""
    touched = {step.path for step in edit.steps}
    asked = {effect.name for effect in edit.effects}
    for d in [near, *(d for d in others if d.path not in touched and d is not near)]:
        answer = [c for c in editor.callers(d) if c.path not in touched] if edit.callee else [d]
        if answer and d.name not in asked:
            yield d, answer


def _probes(
    kind: str, edit: Edit, bystanders: dict[Definition, list[Definition]], state: int
) -> list[Probe]:
    def ask(stratum: str, effect: Effect, callee: Definition | None) -> Question:
        # An edit's probes share one refresh, so they are early or late together.
        labels = _labels(effect, state)
        question = Question(stratum, f"edit {state}", labels, effect.name, operation="find")
        if callee:
            return replace(question, operation="callers", path=callee.path, line=callee.def_line)
        return question

    stratum = "bystander_callers" if edit.callee else "bystander"
    return [
        *(("expect" if e.after else "await", ask(kind, e, edit.callee)) for e in edit.effects),
        *(
            ("watch", ask(stratum, Effect(d.name, answer, answer), edit.callee and d))
            for d, answer in bystanders.items()
        ),
    ]


def _labels(effect: Effect, state: int) -> list[Label]:
    staying = {d.symbol_id for d in effect.after}
    gone = [d for d in effect.before if d.symbol_id not in staying]
    return [
        *labels_at(effect.before, state - 1, "before the edit"),
        *labels_at(effect.after, state, "after the edit"),
        *labels_at(gone, state, "edited away", "decoy"),
    ]
