"""The upgrade task: is a tool right once the code has moved to its next release?"""

from collections.abc import Iterator
from operator import attrgetter

from groundtruth.builders.edits.scenes import gold, scene, unmistakable
from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.corpora.derived.subpackage import derive, pairs
from groundtruth.dataset.steps import Step
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_OF_EACH = 8


def parts(order: Order) -> Iterator[Part]:
    for name, pair in pairs().items():
        if pair["split"] == order.split:
            old, new = (ParsedCorpus(derive(name, side)) for side in ("old", "new"))
            upgrade = Step(action="upgrade", source=name, text=new.corpus.digest)
            yield between(old, new, upgrade, order.rng(name))


def between(old: ParsedCorpus, new: ParsedCorpus, upgrade: Step, rng: SeededRandom) -> Part:
    was, now = (
        rng.shuffled(unmistakable(s, "function", "method", "class"), attrgetter("symbol_id"))
        for s in (old, new)
    )
    removed = [d for d in was if not _may_define(new, d.name)][:_OF_EACH]
    added = [d for d in now if not _may_define(old, d.name)][:_OF_EACH]
    changed = {
        path for path, data in new.corpus.files.items() if old.corpus.files.get(path) != data
    }
    kept = {(d.symbol_id, d.start_line, new.source(d)) for d in now}
    same = [d for d in was if (d.symbol_id, d.start_line, old.source(d)) in kept]
    # A re-index is likeliest to lose what shares a file with a change.
    pools = ([d for d in same if (d.path in changed) == b] for b in (True, False))
    unchanged = list(in_turn(pools))[:_OF_EACH]

    def probe(stratum: str, d: Definition, labels: list[Label]) -> tuple[str, Question]:
        question = Question(stratum, d.path, d.name, None, labels, False, operation="find")
        return "watch" if stratum == "unchanged" else "await", question

    def at_first(d: Definition) -> list[Label]:
        return gold([d], 0, "defined by the old release")

    def at_last(d: Definition) -> list[Label]:
        return gold([d], 1, "defined by the new release")

    probes = [
        *(probe("removed", d, at_first(d) + gold([d], 1, "removed", "decoy")) for d in removed),
        *(probe("added", d, at_last(d)) for d in added),
        *(probe("unchanged", d, at_first(d) + at_last(d)) for d in unchanged),
    ]
    later = [
        s._replace(corpus=old.corpus.name, state=1) for s in new.symbols() if s.path in changed
    ]
    questions = scene(1, [upgrade, Step(action="refresh")], probes, rng)
    return Part(old, questions, later_symbols=later)


def _may_define(parsed: ParsedCorpus, name: str) -> bool:
    """An import counts too: the definition may only have moved out of the subpackage."""
    bound = any(name in file.module.bindings for file in parsed.files.values())
    return bound or name in parsed.by_name or name in parsed.variables or name in parsed.doubtful
