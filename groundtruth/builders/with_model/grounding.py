"""The grounding task asks about a library's API, including what differs from an older release.

Each stratum has a quota, and `total` is the number of questions for each corpus.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from groundtruth.builders.labels import answer
from groundtruth.builders.question import BuildPlan, CorpusQuestions, Label, Question, Quotas
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.builders.search.gold import may_fit
from groundtruth.builders.search.text_questions import ask, checked_and_shuffled, described_corpora
from groundtruth.builders.selection import may_define
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.errors import InputError
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.api import Api, Lack
from groundtruth.languages.python.trees import trees_of
from groundtruth.languages.source import Definition

_STRATA = ("removed", "changed", "added", "described", "unchanged")
_MOST_PARAMETERS = 20
_NOT_OFFERED = re.compile(r"\.(packages|testing\.|migrations\.\d|backends\.|gis\.|management\.)")
"""This matches vendored code, and internals that users do not call."""
_BY_NAME = "In {release}, which parameters does {name} take?"
_DESCRIBED = "In {release}, which function, method or class is this, and what does it take? {{}}"


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    for corpus in described_corpora(plan):
        pin = corpus.parsed.corpus.pin
        assert pin
        groups = candidates(corpus, Api(older_release(corpus.parsed)), f"{pin.name} {pin.version}")
        yield checked_and_shuffled(corpus, _sample(groups, plan.rng(pin.name), plan.quotas), plan)


def older_release(parsed: ParsedCorpus) -> ParsedCorpus:
    """Read the release that a model may remember in place of the pinned one."""
    pin = parsed.corpus.pin
    if not pin or not pin.older:
        raise InputError(f"corpora.toml: [{parsed.corpus.name}] names no `older` release. Add one.")
    return ParsedCorpus(replace(pinned_corpus(pin.older), edition=parsed.corpus.edition))


def asked_name(text: str) -> str | None:
    """Return the name that a query asks about, unless it gives a description."""
    found = re.fullmatch(_BY_NAME.format(release=r"[^,]+", name=r"(\S+)")[:-1] + r"\?", text)
    return found[1] if found else None


def candidates(corpus: DescribedCorpus, old: Api, release: str) -> dict[str, list[Question]]:
    """Return each stratum's questions. Four share one wording, so that none stands out."""
    new = Api(corpus.parsed, trees_of(corpus.parsed))
    groups: dict[str, list[Question]] = {stratum: [] for stratum in _STRATA}

    def by_name(stratum: str, name: str, path: str, gold: list[Label]) -> None:
        text = _BY_NAME.format(release=release, name=name)
        groups[stratum].append(Question(stratum, path, gold, text=text))

    for name, target, takes in _askable(new):
        gold = answer([target], f"takes ({', '.join(takes)})")
        before = old.look_up(name)
        took = old.signature(before) if isinstance(before, Definition) else None
        if took and not took.takes_any and set(took.names) != set(takes):
            by_name("changed", name, target.path, gold)
        elif _is_lacking(old, name):
            by_name("added", name, target.path, gold)
        elif _is_described(corpus, target):
            template = _DESCRIBED.format(release=release)
            groups["described"].append(
                ask("described", template, [corpus.descriptions[target]], gold)
            )
        elif took and took.names == takes:
            by_name("unchanged", name, target.path, gold)
    for name, target, _ in _askable(old):
        if _is_lacking(new, name):
            by_name("removed", name, target.path, [])
    return groups


def _askable(api: Api) -> Iterator[tuple[str, Definition, tuple[str, ...]]]:
    """Yield the public names whose parameters are certain, and can all be named."""
    for name, target in api.public().items():
        is_offered = not (_NOT_OFFERED.search(name) or target.is_conditional)
        signature = api.signature(target) if is_offered else None
        if signature and not signature.takes_any and 0 < len(signature.names) <= _MOST_PARAMETERS:
            yield name, target, signature.names


def _is_lacking(api: Api, name: str) -> bool:
    """A name that has only moved is not lacking, so nothing may have its last part."""
    return not may_define(api.parsed, name.rpartition(".")[2]) and api.look_up(name) is Lack.ABSENT


def _is_described(corpus: DescribedCorpus, target: Definition) -> bool:
    found = corpus.descriptions.get(target)
    return found is not None and corpus.singles_out(found) and not may_fit(corpus, target)


def _sample(groups: dict[str, list[Question]], rng: SeededRandom, quotas: Quotas) -> list[Question]:
    """Take each stratum's quota. The strata with answers make up for one that runs short."""
    sample, spare = [], []
    for stratum in _STRATA:
        group = rng.shuffled(groups[stratum], lambda question: question.text or "")
        sample += group[: quotas[stratum]]
        spare += [group[quotas[stratum] :]] * (stratum != "removed")
    return [*sample, *islice(in_turn(spare), max(0, quotas["total"] - len(sample)))]
