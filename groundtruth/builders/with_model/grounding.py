"""The grounding task: questions on a library's API, with traps from an older release of it."""

import re
from collections.abc import Iterator
from itertools import islice

from groundtruth.builders.question import Label, Order, Part, Question
from groundtruth.builders.search.described import ask, may_fit, part, singles_out, sources
from groundtruth.builders.search.descriptions import Descriptions
from groundtruth.builders.with_model.older import OLDER, older_survey
from groundtruth.host.sampling import SeededRandom, in_turn
from groundtruth.languages.python.api import Api, Lack
from groundtruth.languages.source import Definition

_OF_A_CORPUS = 40
_SHARES = {"removed": 6, "changed": 10, "added": 4, "described": 10, "unchanged": 10}
_MOST_PARAMETERS = 20
_NOT_OFFERED = re.compile(r"\.(packages|testing\.|migrations\.\d|backends\.|gis\.|management\.)")
"""Vendored code, and plumbing that users do not call."""
_BY_NAME = "In {release}, which parameters does {name} take?"
_DESCRIBED = "In {release}, which function, method or class is this, and what does it take? {{}}"


def parts(order: Order) -> Iterator[Part]:
    for name in sources(order):
        if name in OLDER:
            descriptions = Descriptions(name)
            pin = descriptions.parsed.corpus.pin
            assert pin
            pools = pools_of(descriptions, Api(older_survey(name)), f"{name} {pin.version}")
            yield part(descriptions, _drawn(pools, order.rng(name)), order)


def asked_name(text: str) -> str | None:
    """The name that a query asks about, unless it gives a description."""
    found = re.fullmatch(_BY_NAME.format(release=r"[^,]+", name=r"(\S+)")[:-1] + r"\?", text)
    return found[1] if found else None


def pools_of(descriptions: Descriptions, old: Api, release: str) -> dict[str, list[Question]]:
    """By stratum. Four of them share one wording, so that nothing marks a trap."""
    new = Api(descriptions.parsed, descriptions.trees)
    pools: dict[str, list[Question]] = {stratum: [] for stratum in _SHARES}

    def by_name(stratum: str, name: str, path: str, gold: list[Label]) -> None:
        text = _BY_NAME.format(release=release, name=name)
        pools[stratum].append(Question(stratum, path, None, None, gold, False, text))

    for name, target, takes in _askable(new):
        gold = [Label(target.symbol_id, target.path, "right", 1, f"takes ({', '.join(takes)})")]
        before = old.look_up(name)
        took = old.signature(before) if isinstance(before, Definition) else None
        if took and not took.takes_any and set(took.names) != set(takes):
            by_name("changed", name, target.path, gold)
        elif _is_lacking(old, name):
            by_name("added", name, target.path, gold)
        elif _is_described(descriptions, target):
            frame = _DESCRIBED.format(release=release)
            pools["described"].append(ask("described", frame, [descriptions.usable[target]], gold))
        elif took and took.names == takes:
            by_name("unchanged", name, target.path, gold)
    for name, target, _ in _askable(old):
        if _is_lacking(new, name):
            by_name("removed", name, target.path, [])
    return pools


def _askable(api: Api) -> Iterator[tuple[str, Definition, tuple[str, ...]]]:
    """Those whose parameters are certain, and can all be named."""
    for name, target in api.public().items():
        is_offered = not (_NOT_OFFERED.search(name) or target.is_conditional)
        signature = api.signature(target) if is_offered else None
        if signature and not signature.takes_any and 0 < len(signature.names) <= _MOST_PARAMETERS:
            yield name, target, signature.names


def _is_lacking(api: Api, name: str) -> bool:
    """What has only moved is not lacking: no definition or variable may bear its last part."""
    last = name.rpartition(".")[2]
    parsed = api.parsed
    is_borne = last in parsed.by_name or last in parsed.variables or last in parsed.doubtful
    return not is_borne and api.look_up(name) is Lack.ABSENT


def _is_described(descriptions: Descriptions, target: Definition) -> bool:
    description = descriptions.usable.get(target)
    return (
        description is not None
        and singles_out(descriptions, description)
        and not may_fit(descriptions, target)
    )


def _drawn(pools: dict[str, list[Question]], rng: SeededRandom) -> list[Question]:
    """Each stratum's share. Those with an answer make up in turn for one that runs short."""
    drawn, spare = [], []
    for stratum, share in _SHARES.items():
        pool = rng.shuffled(pools[stratum], lambda question: question.text or "")
        drawn += pool[:share]
        spare += [pool[share:]] * (stratum != "removed")
    return [*drawn, *islice(in_turn(spare), _OF_A_CORPUS - len(drawn))]
