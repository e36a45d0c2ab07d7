"""The definition task asks which of the definitions of a name a call means.

Each stratum has a quota.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from groundtruth.builders.call_gold import with_constructors
from groundtruth.builders.question import Question, Quotas
from groundtruth.builders.selection import defined_once, final_order, first_of, symbol_id
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition, Site
from groundtruth.tasks import TASKS


def questions(parsed: ParsedCorpus, rng: SeededRandom, quotas: Quotas) -> list[Question]:
    functions = {d for d in defined_once(parsed) if d.kind not in TYPES}
    calls: dict[str, dict[Definition, list[Resolution]]] = defaultdict(lambda: defaultdict(list))
    for r in call_graph(parsed).resolutions.calls:
        if r.site.owner in functions and _is_askable(parsed, r):
            calls[_stratum(parsed, r.site)][r.targets[0]].append(r)
    sample = []
    for stratum in TASKS["definition"].strata:
        sample += first_of(_one_each(parsed, stratum, calls[stratum], rng), quotas[stratum])
    return final_order(sample, rng, lambda q: f"{q.path} {q.line} {q.name}")


def _is_askable(parsed: ParsedCorpus, r: Resolution) -> bool:
    site = r.site
    return (
        [target.name for target in r.targets] == [site.name]
        and len(parsed.by_name[site.name]) > 1
        and not (r.variables or r.external or site.in_header or parsed.is_implicit(r.targets[0]))
        and r.targets[0].has_body
        and site.name not in parsed.doubtful
        and parsed.files[site.path].lines[site.line - 1].count(site.name) == 1
        and not (r.ran and call_graph(parsed).verdict(r) == "contradicted")
    )


def _stratum(parsed: ParsedCorpus, site: Site) -> str:
    if site.receiver is None:
        return "name"
    if re.fullmatch(parsed.language.own_receiver, site.receiver, re.DOTALL):
        return "self"
    return "qualified" if call_graph(parsed).linker.is_qualified(site) else "receiver"


def _one_each(
    parsed: ParsedCorpus, stratum: str, calls: dict[Definition, list[Resolution]], rng: SeededRandom
) -> Iterator[Question]:
    """Ask about one call of each definition, so that a popular one does not fill the stratum."""
    rng = rng.branch(stratum)
    for target in rng.shuffled(calls, symbol_id):
        shuffled = rng.shuffled(calls[target], lambda r: f"{r.site.path} {r.site.line}")
        shuffled.sort(key=lambda r: parsed.is_test(r.site.owner))
        if question := next(filter(None, (_ask(parsed, stratum, r) for r in shuffled)), None):
            yield question


def _ask(parsed: ParsedCorpus, stratum: str, resolution: Resolution) -> Question | None:
    """Return the question, unless no definition of the name is provably wrong."""
    site, target = resolution.site, resolution.targets[0]
    links = call_graph(parsed).linker.links(resolution)
    if all(link.label != "decoy" for link in links):
        return None
    is_special = parsed.reader.is_special_name
    answers = [link.callee for link in links if link.label == "right"]
    return Question(
        stratum=stratum,
        cluster=target.path,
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
