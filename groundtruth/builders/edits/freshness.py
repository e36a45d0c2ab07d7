"""The freshness task makes one edit after another, and asks after each what it changed.

It also asks about a bystander: a function near the edit, which should not have changed. The quota
is `edits`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

from groundtruth.builders.edits.editor import KINDS, Edit, Editor, Effect, Region
from groundtruth.builders.edits.scripts import EditedCorpus, Probe, labels_at, probe_around
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.selection import symbol_id
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    count = plan.quotas["edits"]
    for number, parsed in enumerate(plan.parsed_corpora()):
        # Each corpus continues through the kinds from where the last one stopped.
        kinds = list(islice(cycle(KINDS), number * count, (number + 1) * count))
        yield _script(parsed, kinds, plan.rng(parsed.corpus.name))


def _script(parsed: ParsedCorpus, kinds: Sequence[str], rng: SeededRandom) -> CorpusQuestions:
    """Make one edit of each of these kinds, where the code allows one."""
    code = EditedCorpus(parsed)
    editor = Editor(code, rng)
    watched: Counter[str] = Counter()
    edited: Counter[str] = Counter()
    questions = []
    for turn in rng.shuffled(range(len(kinds))):
        bystanders = rng.branch(str(turn)).shuffled(editor.called_elsewhere, symbol_id)
        bystanders.sort(key=lambda d: (watched[d.name], edited[d.path]))
        for bystander, all_callers, edit in _choices(editor, kinds[turn], bystanders):
            touched = {step.path for step in edit.steps}
            callers = [d for d in all_callers if d.path not in touched]
            if callers and code.still_parses(edit.steps):
                watched[bystander.name] += 1
                edited[bystander.path] += 1
                editor.commit(edit, bystander)
                probes = _probes(kinds[turn], edit, bystander, callers, code.state)
                steps = [*edit.steps, Step(action="refresh")]
                questions += probe_around(code.state, steps, probes, rng)
                break
    return CorpusQuestions(parsed, questions, later_symbols=code.later_symbols)


def _choices(
    editor: Editor, kind: str, bystanders: Sequence[Definition]
) -> Iterator[tuple[Definition, list[Definition], Edit]]:
    """Yield each bystander with its callers and an edit.

    Edits below it come first, since a re-index of its file may lose its callers. Then come edits in
    a file that calls it.
    """
    unused = (d for d in bystanders if d.name not in editor.used_names)
    callers = {editor.code.current(d.path, d.qualname): editor.callers(d) for d in unused}
    regions = [(d, Region(d.path, d.end_line)) for d in callers]
    regions += [(d, Region(path)) for d in callers for path in sorted({c.path for c in callers[d]})]
    for bystander, region in regions:
        if all(caller.path == region.path for caller in callers[bystander]):
            continue  # The edit would leave it no caller in an untouched file.
        # A user's file may have syntax that is newer than this Python.
        untouched = [Step(action="write", path=region.path)]
        if region.path not in editor.code.parsed.test_paths and editor.code.still_parses(untouched):
            for edit in KINDS[kind](editor, region):
                yield bystander, callers[bystander], edit


def _probes(
    kind: str, edit: Edit, bystander: Definition, callers: list[Definition], state: int
) -> list[Probe]:
    def ask(stratum: str, effect: Effect, callee: Definition | None) -> Question:
        labels = _labels(effect, state)
        question = Question(stratum, bystander.path, labels, effect.name, operation="find")
        if callee:
            return replace(question, operation="callers", path=callee.path, line=callee.def_line)
        return question

    return [
        *(("await", ask(kind, effect, edit.callee)) for effect in edit.effects),
        ("watch", ask("bystander", Effect(bystander.name, [bystander], [bystander]), None)),
        ("watch", ask("bystander_callers", Effect(bystander.name, callers, callers), bystander)),
    ]


def _labels(effect: Effect, state: int) -> list[Label]:
    staying = {d.symbol_id for d in effect.after}
    gone = [d for d in effect.before if d.symbol_id not in staying]
    return [
        *labels_at(effect.before, state - 1, "before the edit"),
        *labels_at(effect.after, state, "after the edit"),
        *labels_at(gone, state, "edited away", "decoy"),
    ]
