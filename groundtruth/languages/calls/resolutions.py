"""What each site of a corpus means: by pyright, and by what ran there."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from groundtruth.languages.calls import sample
from groundtruth.languages.calls.trace import IMPLICIT, stored_trace
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.pyright import Declaration, declarations
from groundtruth.languages.python.sites import read_sites
from groundtruth.languages.source import Definition, Site, line_owners


@dataclass(frozen=True)
class Resolution:
    site: Site
    targets: list[Definition]
    """The definitions that pyright gives."""
    variables: list[Declaration]
    """Whatever else it gives in the corpus: variables, parameters and modules."""
    stubs: list[str]
    ran: list[Definition]
    is_asked: bool = True
    """False for a site of a large repository that no query depends on."""

    @property
    def outcome(self) -> Literal["in_corpus", "external", "unresolved", "not_asked"]:
        if not self.is_asked:
            return "not_asked"
        if self.targets:
            return "in_corpus"
        return "external" if self.stubs and not self.variables else "unresolved"


class Resolutions:
    def __init__(self, parsed: ParsedCorpus) -> None:
        self._files = {path: file for path, file in parsed.files.items() if not file.problem}
        self.owners = {path: line_owners(file) for path, file in self._files.items()}
        self.symbols = {d.symbol_id: d for d in reversed(parsed.definitions)}
        """Each symbol by its first definition."""
        self.trace = stored_trace(parsed.corpus)

        wanted = parsed.by_name.keys() | {
            name for names in parsed.aliases.values() for name in names
        }
        sites = [site for file in self._files.values() for site in read_sites(file, wanted)]
        named = [site for site in sites if site.name]
        is_large = len(named) > sample.MOST_SITES and not (
            parsed.corpus.pin or parsed.corpus.derived
        )
        self._sample = sample.Sample(parsed, named) if is_large else None
        declared = self._declared(parsed, named)
        ran: dict[tuple[str, int, int], list[Definition]] = defaultdict(list)
        for call in self.trace.calls:
            ran[call.path, call.line, call.column].append(self.symbols[call.callee])
        self.all = [
            self._resolution(s, declared.get(s, []), ran.get((s.path, s.line, s.column), []))
            if s in declared or not s.name
            else Resolution(s, [], [], [], [], is_asked=False)
            for s in sites
        ]
        self.calls = [resolution for resolution in self.all if resolution.site.role == "call"]
        self.implicit = [
            (self.owners[call.path][call.line], self.symbols[call.callee])
            for call in self.trace.calls
            if call.column == IMPLICIT
        ]
        """The caller and callee of each traced call that has no site."""

    def covers(self, function: Definition, need: sample.Need = "callers") -> bool:
        """Whether every site is resolved on which that question about it depends."""
        return self._sample is None or function in self._sample.drawn[need]

    def _declared(self, parsed: ParsedCorpus, sites: list[Site]) -> dict[Site, list[Declaration]]:
        declared: dict[Site, list[Declaration]] = {}

        def resolve(needed: set[Site]) -> None:
            new = [site for site in sites if site in needed and site not in declared]
            declared.update(zip(new, declarations(parsed, new), strict=True))

        if self._sample is None:
            resolve(set(sites))
            return declared
        resolve(self._sample.first_sites())
        found = [self._resolution(s, d, []) for s, d in declared.items() if s.role == "call"]
        calls = ((r.site.owner, target) for r in found for target in r.targets)
        variables = ((place.path, place.line) for r in found for place in r.variables)
        resolve({*self._sample.second_sites(calls), *self._sample.on_lines(variables)})
        return declared

    def _resolution(
        self, site: Site, found: list[Declaration], ran: list[Definition]
    ) -> Resolution:
        inside = {place: self._definition_at(place) for place in found if place.in_corpus}
        return Resolution(
            site=site,
            targets=list(dict.fromkeys(filter(None, inside.values()))),
            variables=[place for place, definition in inside.items() if not definition],
            stubs=[place.path for place in found if not place.in_corpus],
            ran=ran,
        )

    def _definition_at(self, place: Declaration) -> Definition | None:
        owner = self.owners.get(place.path, {}).get(place.line)
        if owner is None or owner.kind == "module" or owner.def_line != place.line:
            return None
        # Parameters are declared on that line too.
        before = self._files[place.path].lines[place.line - 1][: place.column]
        is_name = re.fullmatch(r"\s*(async\s+def|def|class)\s+", before)
        return self.symbols[owner.symbol_id] if is_name else None
