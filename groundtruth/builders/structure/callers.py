"""The callers task: who calls this function?"""

import re
from collections.abc import Iterator, Sequence

from groundtruth.builders.question import Question, first_of
from groundtruth.builders.targets import MOST_ANSWERS, ask_about, labelled, mixed, targets
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

_MANY = 5
_FEWEST_FOR_A_MIX = 10
_NAME_PREFIX = re.compile(r"""["'](\w{2,})(?:["']\s*\+|%s|\{)""")


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    graph = call_graph(parsed)
    drawn = targets(parsed, rng)
    called = [
        d for d in drawn if 0 < len({*labelled(graph.callers[d], "right")} - {d}) <= MOST_ANSWERS
    ]
    tempting = {d for d in called if {*labelled(graph.callers[d], "decoy")} - {d}}
    unresolved = {r.site.name for r in graph.resolutions.calls if r.outcome == "unresolved"}

    def asked(group: Sequence[Definition]) -> Iterator[Question]:
        for d in _rare_kinds_first(parsed, group):
            with_decoys = "unresolved" if d.name in unresolved else "decoys"
            yield ask_about(parsed, d, with_decoys if d in tempting else "plain", graph.callers[d])

    hard = first_of(asked([d for d in called if d in tempting]), 50)
    # The share of targets with decoys decides the board, so a short half shortens the rest.
    size = 2 * len(hard) if len(hard) >= _FEWEST_FOR_A_MIX else 100
    plain = first_of(asked([d for d in called if d not in tempting]), size // 2 - size // 20)
    uncalled = (
        ask_about(parsed, d, "uncalled", graph.callers[d])
        for d in uncalled_functions(parsed, drawn)
    )
    return mixed([*hard, *plain, *first_of(uncalled, size // 20)], rng)


def _rare_kinds_first(parsed: ParsedCorpus, group: Sequence[Definition]) -> list[Definition]:
    """Most functions have a caller or two and no alias, and a plain draw would hold no others."""
    graph = call_graph(parsed)
    aliases = {d for r in graph.resolutions.calls for d in r.targets if d.name != r.site.name}
    aliased = [d for d in group if d in aliases]
    popular = [d for d in group if len(labelled(graph.callers[d], "right")) >= _MANY]
    return list(dict.fromkeys([*aliased[:3], *popular[:5], *group]))


def uncalled_functions(parsed: ParsedCorpus, drawn: Sequence[Definition]) -> Iterator[Definition]:
    """Functions that nothing is seen to use, and that show no sign of being called unseen."""
    graph = call_graph(parsed)
    lines = (line for file in parsed.files.values() for line in file.lines)
    computed = tuple({prefix for line in lines for prefix in _NAME_PREFIX.findall(line)})
    imported = {d for r in graph.resolutions.all if r.site.role == "import" for d in r.targets}
    mentioned = {d for r in graph.resolutions.all if r.site.role != "import" for d in r.targets}
    for d in drawn:
        users = [user for user, edge in graph.callers[d].items() if edge.label != "decoy"]
        if not (
            d in mentioned
            or any(user.kind != "module" or d not in imported for user in users)
            or d.decorators
            or parsed.is_test(d)
            or d.name.startswith(computed)
            or graph.linker.may_be_dispatched_to(d)
        ):
            yield d
