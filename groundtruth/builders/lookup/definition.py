"""The definition task asks which definition a call means.

Each stratum is a group of `across_files`, with a quota. A corpus with under `fewest` questions is
left out: a board weighs its corpora equally, so it would widen the interval.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from groundtruth.builders.call_gold import with_constructors
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import across_files, defined_once, symbol_id
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition, Site, Variable
from groundtruth.tasks import TASKS

_MOST_CALLS = 2
"""A stratum asks about at most this many calls of one definition, each in another file."""


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    functions = {d for d in defined_once(parsed) if d.kind not in TYPES}
    calls: dict[str, dict[Definition, list[Resolution]]] = defaultdict(lambda: defaultdict(list))
    resolutions = call_graph(parsed).resolutions
    rebound = {d for r in resolutions.all if _rebinds(r.site) for d in r.targets}
    for r in resolutions.calls:
        if r.site.owner in functions and _is_askable(parsed, r):
            target = r.targets[0]
            # The oracle follows a constant or a key to its function, but a tool may fairly stop.
            is_a_key = target.qualname == target.name and _form(parsed, r.site) == "receiver"
            if not (is_a_key or (target in rebound and target.path != r.site.path)):
                calls[_stratum(parsed, r)][target].append(r)
    groups = {name: _asked(parsed, name, calls[name], rng) for name in TASKS["definition"].strata}
    sample = across_files(groups, quotas, rng)
    return sample if len(sample) >= quotas["fewest"] else []


def _is_askable(parsed: ParsedCorpus, r: Resolution) -> bool:
    site = r.site
    return (
        [target.name for target in r.targets] == [site.name]
        and not (r.variables or r.external or site.in_header or parsed.is_implicit(r.targets[0]))
        and r.targets[0].has_body
        and site.name not in parsed.doubtful
        and parsed.files[site.path].lines[site.line - 1].count(site.name) == 1
        and not (r.ran and call_graph(parsed).verdict(r) == "contradicted")
    )


def _rebinds(site: Site) -> bool:
    """Tell whether a mention may give a module's variable its value, as in `f = inner.f`."""
    return (
        site.role == "reference"
        and site.owner.kind == "module"
        and Variable() in site.owner.bindings.get(site.name, [])
    )


def _stratum(parsed: ParsedCorpus, resolution: Resolution) -> str:
    site = resolution.site
    if len(parsed.by_name[site.name]) == 1:
        return "unique"
    form = _form(parsed, site)
    return "nearby" if form != "receiver" and resolution.targets[0].path == site.path else form


def _form(parsed: ParsedCorpus, site: Site) -> str:
    if site.receiver is None:
        return "name"
    if re.fullmatch(parsed.language.own_receiver, site.receiver, re.DOTALL):
        return "self"
    return "qualified" if call_graph(parsed).linker.is_qualified(site) else "receiver"


def _asked(
    parsed: ParsedCorpus, stratum: str, calls: dict[Definition, list[Resolution]], rng: SeededRandom
) -> Iterator[Question]:
    """Take the definitions in turn, and ask about each from the calling file that is least used."""
    rng = rng.branch(stratum)
    used: Counter[str] = Counter()
    for target in rng.shuffled(calls, symbol_id) * _MOST_CALLS:
        waiting = rng.shuffled(calls[target], lambda r: f"{r.site.path} {r.site.line}")
        waiting.sort(key=lambda r: (parsed.is_test(r.site.owner), used[r.site.path]))
        if question := next(filter(None, (_ask(parsed, stratum, r) for r in waiting)), None):
            calls[target] = [r for r in waiting if r.site.path != question.path]
            used[question.cluster] += 1
            yield question


def _ask(parsed: ParsedCorpus, stratum: str, resolution: Resolution) -> Question | None:
    """Return the question, unless the name has other definitions and none is provably wrong."""
    site = resolution.site
    links = call_graph(parsed).linker.links(resolution)
    if stratum != "unique" and all(link.label != "decoy" for link in links):
        return None
    is_special = parsed.reader.is_special_name
    answers = [link.callee for link in links if link.label == "right"]
    return Question(
        stratum=stratum,
        cluster=site.path,
        name=site.name,
        scope=site.owner.qualname,
        labels=[
            row
            for callee, label, why in sorted(links, key=lambda link: link.callee.symbol_id)
            if not (is_special(callee.name) or (callee.is_virtual and callee.name != site.name))
            for row in with_constructors(parsed, callee, label, 1, why)
        ],
        # Tests may call the code under test: it is the target that the limit on tests is about.
        about_tests=any(map(parsed.is_test, answers)),
        path=site.path,
        line=site.line,
        scope_line=site.owner.def_line,
    )
