"""This module samples a large repository's functions, and finds the sites that they need.

A site that is not resolved counts as one that pyright could not resolve. So it can make a label
neutral, but never right or a decoy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from groundtruth.host.sampling import SeededRandom, take
from groundtruth.languages.calls.resolutions import Need
from groundtruth.languages.graphs import reachable
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.reader import is_dunder
from groundtruth.languages.source import Definition, Site

MOST_SITES = 30_000
"""A corpus with up to this many sites has all of them resolved."""
SIZES: dict[Need, int] = {"callees": 1000, "callers": 400, "impact": 200}
"""Each sample is about four times what a builder asks, since it passes over most functions."""

_PERCENT_IN_TESTS = 15
_MOST_CALLERS = 100
"""A function with more callers than this is never asked about."""
_BOUND = re.compile(r"\b(\w+)\s*(?::[^=,]*)?=(?!=)|\b(?:as|for)\s+(\w+)")


class Sample:
    def __init__(self, parsed: ParsedCorpus, sites: Sequence[Site]) -> None:
        self._parsed, self._sites = parsed, sites
        self._by_name: dict[str, list[Site]] = defaultdict(list)
        self._by_line: dict[tuple[str, int], list[Site]] = defaultdict(list)
        for site in sites:
            self._by_name[site.name].append(site)
            self._by_line[site.path, site.line].append(site)
        self._subclasses: dict[str, set[str]] = defaultdict(set)
        for cls in parsed.definitions:
            for base in filter(None, cls.bases):
                self._subclasses[base.rpartition(".")[2]].add(cls.name)

        rows = Counter(d.symbol_id for d in parsed.definitions)
        once = (d for d in parsed.definitions if d.kind != "class" and rows[d.symbol_id] == 1)
        shuffled = SeededRandom("sample").shuffled(once, attrgetter("symbol_id"))
        named = [d for d in shuffled if not parsed.is_implicit(d)]
        self.drawn: dict[Need, set[Definition]] = {
            need: set(take(named, size, parsed.is_test, _PERCENT_IN_TESTS))
            for need, size in SIZES.items()
        }

    def first_sites(self) -> set[Site]:
        """Return the sites that are in a drawn function, may mean one, or name an unsure base."""
        spans = ((d.path, range(d.start_line, d.end_line + 1)) for d in self.drawn["callees"])
        return {
            *self.on_lines((path, line) for path, lines in spans for line in lines),
            *self._that_may_mean({d.name for d in self.drawn["callers"]}),
            *(site for site in self._sites if site.in_header and self._has_doubtful_base(site)),
        }

    def second_sites(self, calls: Iterable[tuple[Definition, Definition]]) -> set[Site]:
        """Return the sites that may mean a caller of a drawn function, given the calls so far."""
        callers: dict[Definition, set[Definition]] = defaultdict(set)
        for caller, callee in calls:
            if callee in self.drawn["impact"]:
                callers[callee].add(caller)
        direct = {d for found in callers.values() if len(found) <= _MOST_CALLERS for d in found}
        # A dunder runs where its class or an heir is used, and an heir's constructor may call it.
        classes = {d.parent.name for d in direct if d.parent and is_dunder(d.name)}
        family = set(reachable(classes, self._subclasses.__getitem__))
        sites = self._that_may_mean(family | {d.name for d in direct if not is_dunder(d.name)})
        return sites | {
            site
            for name in {d.name for d in direct if is_dunder(d.name)}
            for site in self._by_name[name]
            if not family.isdisjoint(f"{site.owner.qualname}.{site.receiver}".split("."))
        }

    def on_lines(self, lines: Iterable[tuple[str, int]]) -> Iterator[Site]:
        return (site for line in lines for site in self._by_line.get(line, []))

    def _that_may_mean(self, names: set[str]) -> set[Site]:
        """Return the sites of these names, their aliases, and the variables set beside them."""
        spellings = reachable(names, lambda name: self._parsed.aliases.get(name, ()))
        sites = {site for name in spellings for site in self._by_name[name]}
        lines = {self._parsed.files[site.path].lines[site.line - 1] for site in sites}
        bound = {name for line in lines for pair in _BOUND.findall(line) for name in pair}
        through = (site for name in bound for site in self._by_name[name])
        return sites | {site for site in through if site.role in ("call", "decorator")}

    def _has_doubtful_base(self, site: Site) -> bool:
        cls, resolve = site.owner, self._parsed.resolver.resolve
        return any(resolve(base, cls.parent or cls) is None for base in cls.bases)
