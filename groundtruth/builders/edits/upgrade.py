"""The upgrade task asks whether a tool is right once the code has moved to its next release.

Its corpora are pairs of releases.toml, and each stratum has a quota.
"""

from collections.abc import Iterator

from groundtruth.builders.edits.scripts import Probe, labels_at, probe_around, unambiguous
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question
from groundtruth.builders.selection import may_define, symbol_id
from groundtruth.corpora.derived.subpackage import derive
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import in_turn
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for pair in plan.corpora:
        yield _script(pair, plan)


def _script(pair: str, plan: BuildPlan) -> CorpusQuestions:
    rng, quotas = plan.rng(pair), plan.quotas
    old, new = (plan.parse(derive(pair, side)) for side in ("old", "new"))
    before, after = (
        rng.shuffled(unambiguous(s, "function", "method", "class"), symbol_id) for s in (old, new)
    )
    removed = [d for d in before if not _may_offer(new, d.name)][: quotas["removed"]]
    added = [d for d in after if not _may_offer(old, d.name)][: quotas["added"]]
    changed = {
        path for path, data in new.corpus.files.items() if old.corpus.files.get(path) != data
    }
    kept = {(d.symbol_id, d.start_line, new.source(d)) for d in after}
    same = [d for d in before if (d.symbol_id, d.start_line, old.source(d)) in kept]
    # A re-index is likeliest to lose what shares a file with a change.
    groups = ([d for d in same if (d.path in changed) == b] for b in (True, False))
    unchanged = list(in_turn(groups))[: quotas["unchanged"]]

    def probe(stratum: str, d: Definition, labels: list[Label]) -> Probe:
        question = Question(stratum, d.path, labels, d.name, operation="find")
        return "watch" if stratum == "unchanged" else "await", question

    def in_old(d: Definition) -> list[Label]:
        return labels_at([d], 0, "defined by the old release")

    def in_new(d: Definition) -> list[Label]:
        return labels_at([d], 1, "defined by the new release")

    probes = [
        *(probe("removed", d, in_old(d) + labels_at([d], 1, "removed", "decoy")) for d in removed),
        *(probe("added", d, in_new(d)) for d in added),
        *(probe("unchanged", d, in_old(d) + in_new(d)) for d in unchanged),
    ]
    later = [
        s._replace(corpus=old.corpus.name, state=1) for s in new.symbols() if s.path in changed
    ]
    upgrade = Step(action="upgrade", source=pair, text=new.corpus.digest)
    questions = probe_around(1, [upgrade, Step(action="refresh")], probes, rng)
    return CorpusQuestions(old, questions, later_symbols=later)


def _may_offer(parsed: ParsedCorpus, name: str) -> bool:
    """An import counts too: the definition may only have moved out of the subpackage."""
    bound = any(name in file.module.bindings for file in parsed.files.values())
    return bound or may_define(parsed, name)
