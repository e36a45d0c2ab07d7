"""This module records what each site means, according to the oracle and to a trace of tests."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from groundtruth.languages.calls.trace import IMPLICIT, stored_trace
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition, Site, line_owners

Need = Literal["callees", "callers", "impact"]
"""The task for which a function's calls are needed."""


class Position(NamedTuple):
    path: str
    line: int
    column: int
    """It is counted as a site's column is."""


@dataclass(frozen=True)
class Resolution:
    """A resolution says what one site means. With nothing but the site, it is unresolved."""

    site: Site
    targets: Sequence[Definition] = ()
    """The definitions that the oracle gives."""
    variables: Sequence[Position] = ()
    """Whatever else the oracle gives in the corpus: variables, parameters and modules."""
    external: Sequence[str] = ()
    """What the oracle gives outside the corpus, each in the oracle's own spelling."""
    ran: Sequence[Definition] = ()
    """The definitions that were entered from here while the tests ran."""
    is_asked: bool = True
    """It is false for a site of a large repository that no query depends on."""

    @property
    def is_unknown(self) -> bool:
        return not (self.targets or self.variables or self.external)

    @property
    def outcome(self) -> Literal["in_corpus", "external", "unresolved", "not_asked"]:
        if not self.is_asked:
            return "not_asked"
        if self.targets:
            return "in_corpus"
        return "external" if self.external and not self.variables else "unresolved"


class Resolutions(ABC):
    """This class holds the resolution of every site of a corpus. A subclass asks the oracle."""

    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed
        files = {path: file for path, file in parsed.files.items() if not file.problem}
        self.owners = {path: line_owners(file) for path, file in files.items()}
        self.symbols = {d.symbol_id: d for d in reversed(parsed.definitions)}
        """The first definition of each symbol, by its id."""
        self.trace = stored_trace(parsed.corpus)
        self.implicit: list[tuple[Definition, Definition]] = []
        """The caller and callee of each traced call that has no site."""
        ran: dict[tuple[str, int, int], list[Definition]] = defaultdict(list)
        for path, line, column, callee in self.trace.calls:
            if column == IMPLICIT:
                self.implicit.append((self.owners[path][line], self.symbols[callee]))
            else:
                ran[path, line, column].append(self.symbols[callee])

        wanted = set(parsed.by_name).union(parsed.macros, *parsed.aliases.values())
        sites = [site for file in files.values() for site in parsed.reader.read_sites(file, wanted)]
        self.all: list[Resolution] = []
        for resolution in self._resolve(sites):
            site = resolution.site
            entered = ran.get((site.path, site.line, site.column))
            self.all.append(replace(resolution, ran=entered) if entered else resolution)
        self.calls = [resolution for resolution in self.all if resolution.site.role == "call"]

    @abstractmethod
    def _resolve(self, sites: list[Site]) -> list[Resolution]:
        """Return what the oracle says of each site, in the same order."""

    def is_indexed(self, definition: Definition) -> bool:
        """Tell whether the oracle would have given a definition wherever it was meant."""
        return True

    def covers(self, function: Definition, need: Need = "callers") -> bool:
        """Tell whether the oracle saw all that is needed to ask this about a function."""
        return self.is_indexed(function)
