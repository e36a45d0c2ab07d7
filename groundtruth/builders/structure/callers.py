"""The callers task asks who calls a function.

The quota `with_decoys` limits the targets that have decoys, which make half of the sample. Where
a corpus has hardly any, the others are sampled as if there were `total` questions.
"""

from collections.abc import Iterator, Sequence

from groundtruth.builders import call_gold
from groundtruth.builders.call_gold import MOST_ANSWERS, ask_with_edges, count_callers, labelled
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import final_order, first_of
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MANY_CALLERS = 5
_FEWEST_FOR_A_MIX = 10


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    graph = call_graph(parsed)
    targets = call_gold.call_targets(parsed, rng)
    called = [d for d in targets if 0 < count_callers(parsed, d) <= MOST_ANSWERS]
    has_decoys = {d for d in called if {*labelled(graph.callers[d], "decoy")} - {d}}
    unresolved = {r.site.name for r in graph.resolutions.calls if r.outcome == "unresolved"}

    def asked(group: Sequence[Definition]) -> Iterator[Question]:
        for d in _rare_kinds_first(parsed, group):
            kind = "unresolved" if d.name in unresolved else "decoys"
            yield ask_with_edges(parsed, d, kind if d in has_decoys else "plain", graph.callers[d])

    hard = first_of(asked([d for d in called if d in has_decoys]), quotas["with_decoys"])
    # The share of targets with decoys decides the board, so too few of them shorten the rest.
    size = 2 * len(hard) if len(hard) >= _FEWEST_FOR_A_MIX else quotas["total"]
    plain = first_of(asked([d for d in called if d not in has_decoys]), size // 2 - size // 20)
    uncalled = (
        ask_with_edges(parsed, d, "uncalled", graph.callers[d])
        for d in call_gold.uncalled_functions(parsed, targets)
    )
    return final_order([*hard, *plain, *first_of(uncalled, size // 20)], rng)


def _rare_kinds_first(parsed: ParsedCorpus, group: Sequence[Definition]) -> list[Definition]:
    """Put first a few functions with an alias or many callers, which a plain sample would miss."""
    graph = call_graph(parsed)
    aliases = {d for r in graph.resolutions.calls for d in r.targets if d.name != r.site.name}
    aliased = [d for d in group if d in aliases]
    popular = [d for d in group if len(labelled(graph.callers[d], "right")) >= _MANY_CALLERS]
    return list(dict.fromkeys([*aliased[:3], *popular[:5], *group]))
