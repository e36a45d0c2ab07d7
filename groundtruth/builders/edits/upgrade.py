"""The upgrade task asks whether a tool is right once the code has moved to a later release.

A corpus is pairs of releases.toml, joined by `+`, whose releases follow one another on one index.
The quota is the `probes` of each upgrade.
"""

from collections.abc import Iterator
from itertools import islice, product

from groundtruth.builders.edits.scripts import (
    LONGEST,
    SHIFT_LINES,
    Probe,
    is_hard_to_find,
    labels_at,
    probe_around,
    unambiguous,
)
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Question
from groundtruth.builders.selection import may_define, symbol_id
from groundtruth.corpora.derived.subpackage import derive
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_ACTIONS = {"removed": "await", "added": "expect", "moved": "expect", "unchanged": "watch"}


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for pairs in plan.corpora:
        yield _script(pairs, plan)


def _script(pairs: str, plan: BuildPlan) -> CorpusQuestions:
    rng = plan.rng(pairs)
    start, *releases = product(pairs.split("+"), ("old", "new"))
    first = old = plan.parse(derive(*start))
    questions, later = [], []
    for state, (pair, side) in enumerate(releases, 1):
        new = plan.parse(derive(pair, side))
        files = new.corpus.files
        changed = {path for path, data in files.items() if old.corpus.files.get(path) != data}
        strata = _probes(old, new, changed, state, rng.branch(str(state)))
        probes = list(islice(in_turn(strata), plan.quotas["probes"]))
        upgrade = Step(action="upgrade", source=pair, name=side, text=new.corpus.digest)
        questions += probe_around(state, [upgrade, Step(action="refresh")], probes, rng)
        symbols = (s for s in new.symbols() if s.path in changed)
        later += [s._replace(corpus=first.corpus.name, state=state) for s in symbols]
        old = new
    return CorpusQuestions(first, questions, later_symbols=later)


def _probes(
    old: ParsedCorpus, new: ParsedCorpus, changed: set[str], state: int, rng: SeededRandom
) -> list[list[Probe]]:
    """List the possible probes of each stratum, best first."""
    sides = (unambiguous(side, "function", "method", "class") for side in (old, new))
    before, after = (
        {d.name: d for d in sorted(rng.shuffled(side, symbol_id), key=is_hard_to_find)}
        for side in sides
    )

    def probe(stratum: str, name: str) -> Probe:
        was, now = ([side[name]] if name in side else [] for side in (before, after))
        gone = [d for d in was if d.symbol_id not in map(symbol_id, now)]
        labels = [
            *labels_at(was, state - 1, "defined by the old release"),
            *labels_at(now, state, "defined by the new release"),
            *labels_at(gone, state, "removed", "decoy"),
        ]
        # An upgrade's probes share one refresh, so they are early or late together.
        question = Question(stratum, f"upgrade {state}", labels, name, operation="find")
        return _ACTIONS[stratum], question

    both = [(d, after[name]) for name, d in before.items() if name in after]
    same = [
        was
        for was, now in both
        if (was.symbol_id, was.start_line) == (now.symbol_id, now.start_line)
        and old.source(was) == new.source(now)
        and not is_hard_to_find(was)
    ]
    names = {
        "removed": [name for name in before if not _may_offer(new, name)],
        "added": [name for name in after if not _may_offer(old, name)],
        "moved": [d.name for d, now in both if _has_moved(d, now) and not is_hard_to_find(d)],
        # A re-index is likeliest to lose what shares a file with a change.
        "unchanged": [d.name for d in sorted(same, key=lambda d: d.path not in changed)][:1],
    }
    return [[probe(stratum, name) for name in own] for stratum, own in names.items()]


def _has_moved(was: Definition, now: Definition) -> bool:
    """Say whether a hit on its old place cannot be taken for its new one."""
    is_short = all(d.end_line - d.start_line < LONGEST for d in (was, now))
    is_far = is_short and abs(was.def_line - now.def_line) >= SHIFT_LINES
    return was.qualname == now.qualname and (was.path != now.path or is_far)


def _may_offer(parsed: ParsedCorpus, name: str) -> bool:
    """An import counts too: the definition may only have moved out of the subpackage."""
    bound = any(name in file.module.bindings for file in parsed.files.values())
    return bound or may_define(parsed, name)
