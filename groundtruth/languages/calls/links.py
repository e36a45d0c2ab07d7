"""The label rules: what one site says of each definition that it might be taken to call."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from groundtruth.dataset.tables import LabelName
from groundtruth.languages.calls.families import Families
from groundtruth.languages.calls.resolutions import Resolution, Resolutions
from groundtruth.languages.source import Definition, Site

_MENTIONS = {
    "call": "a property",
    "decorator": "a decorator",
    "import": "imported or exported",
    "macro": "inside a macro",
    "reference": "mentioned without a call",
}


class Link(NamedTuple):
    callee: Definition
    label: LabelName
    why: str


class Linker(ABC):
    """Turns each resolution into links. A subclass gives the rules that differ by language."""

    _IMPLICIT = "entered implicitly"
    """The reason that gold gives for the links of `_entered_implicitly`."""

    def __init__(self, resolutions: Resolutions, families: Families) -> None:
        self.resolutions = resolutions
        self.families = families
        self._parsed = resolutions.parsed
        self._symbols = resolutions.symbols
        self._constructors = self._parsed.language.constructors
        self._mentioned: dict[tuple[str, int], list[Definition]] = defaultdict(list)
        for resolution in resolutions.all:
            self._mentioned[resolution.site.path, resolution.site.line] += resolution.targets

    def answer_of(self, definition: Definition) -> Definition:
        """What stands for it in gold: the class for a constructor, else its first definition."""
        cls = definition.name in self._constructors and self.families.class_of(definition)
        return cls or self._symbols.get(definition.symbol_id, definition)

    def links(self, resolution: Resolution) -> list[Link]:
        """One for each answer: the rules run from the strongest label to the weakest."""
        found: dict[Definition, Link] = {}
        for definitions, label, why in self._rules(resolution):
            for answer in map(self.answer_of, definitions):
                if answer not in found:
                    found[answer] = Link(answer, label, why)
        return list(found.values())

    def ran_by_name(self, r: Resolution) -> list[Definition]:
        """What a trace saw the call enter under the name that it gives, and not by chance."""
        tests = self._parsed.test_paths
        is_construction = any(target.kind == "class" for target in r.targets)
        return [
            d
            for d in r.ran
            if r.site.name in (d.name, self.answer_of(d).name)
            # Not an inherited constructor, a callback under its own name, or a test's double.
            and not (is_construction or (r.variables and d.kind == "function") or d.is_accessor)
            and (r.site.path in tests or d.path not in tests)
        ]

    def is_wrapped(self, function: Definition) -> bool:
        """Whether a call of a function may first enter code that its decorators put around it."""
        return bool(function.decorators)

    @abstractmethod
    def is_qualified(self, site: Site) -> bool:
        """Whether its receiver is a module or a class, and so no value of an unknown subclass."""

    @abstractmethod
    def may_be_dispatched_to(self, method: Definition) -> bool:
        """Whether code that never names it could call it."""

    def _rules(self, r: Resolution) -> Iterator[tuple[Iterable[Definition], LabelName, str]]:
        site, oracle = r.site, self._parsed.language.oracle
        is_call = site.role == "call"
        namesakes = (
            [] if site.name in self._constructors else self._parsed.by_name.get(site.name, [])
        )
        if is_call:
            called = [d for d in r.targets if not d.is_accessor]
            yield called, "right", f"{oracle} resolves the call"
            yield self.ran_by_name(r), "right", "a traced call"
        yield r.targets, "neutral", _MENTIONS[site.role]
        yield r.ran, "neutral", "entered at run time"
        if site.receiver:
            yield self._overrides(r, namesakes), "neutral", "an override"
        if self._is_open(r):
            yield namesakes, "neutral", "the same name, unresolved"
            yield self._aliased(site), "neutral", f"an alias that {oracle} does not follow"
        if site.role in ("call", "decorator"):
            for variable in r.variables:
                given = self._mentioned.get((variable.path, variable.line), [])
                yield given, "neutral", "called through a variable"
            yield self._constructed(r), "neutral", "a constructor that it may run"
        if site.role != "import":
            for word in sorted(self._parsed.macros.get(site.name, [])):
                yield self._parsed.by_name.get(word, []), "neutral", "named in a macro that it uses"
            yield self._entered_implicitly(r), "neutral", self._IMPLICIT
        yield self._unseen(namesakes), "neutral", f"the same name, which {oracle} does not index"
        if is_call:
            yield namesakes, "decoy", "a call of the name goes elsewhere"

    @abstractmethod
    def _is_open(self, r: Resolution) -> bool:
        """Whether the site could mean any definition of its name."""

    @abstractmethod
    def _aliased(self, site: Site) -> Iterable[Definition]:
        """What its name may be another name for."""

    @abstractmethod
    def _overrides(self, r: Resolution, namesakes: list[Definition]) -> Iterable[Definition]:
        """The namesakes that dispatch could reach, or that declare what it reaches."""

    @abstractmethod
    def _constructed(self, r: Resolution) -> Iterable[Definition]:
        """The classes whose constructors it may run."""

    def _entered_implicitly(self, r: Resolution) -> Iterable[Definition]:
        """The methods that the language itself may call on the types that it uses."""
        return []

    def _unseen(self, namesakes: list[Definition]) -> list[Definition]:
        """Those that the oracle would not have given, even if they were meant."""
        return []
