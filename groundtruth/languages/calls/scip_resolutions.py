"""What each site of a corpus means, by a SCIP index.

An index says which symbol stands at a position, but not whether it is called or by whom.
tree-sitter says that, and the two are joined on the position of the name.
"""

from collections import defaultdict
from collections.abc import Sequence

from groundtruth.errors import InputError
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.calls.sample import Need
from groundtruth.languages.calls.scip_index import occurrences
from groundtruth.languages.calls.trace import Trace
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.pyright import Declaration
from groundtruth.languages.source import Definition, Site, line_owners

_Place = tuple[str, int, int]


class ScipResolutions:
    """It has what `Resolutions` has for Python. No test suite is traced."""

    implicit: Sequence[tuple[Definition, Definition]] = ()

    def __init__(self, parsed: ParsedCorpus) -> None:
        files = {path: file for path, file in parsed.files.items() if not file.problem}
        self.owners = {path: line_owners(file) for path, file in files.items()}
        self.symbols = {d.symbol_id: d for d in reversed(parsed.definitions)}
        self.trace = Trace(parsed.corpus.digest)

        self._named = {(d.path, *d.name_at): self.symbols[d.symbol_id] for d in parsed.definitions}
        self._at: dict[_Place, set[str]] = defaultdict(set)
        self._defined: dict[str, set[_Place]] = defaultdict(set)
        for path, line, column, symbol, is_definition in occurrences(parsed):
            self._at[path, line, column].add(symbol)
            if is_definition:
                self._defined[symbol].add((path, line, column))
        self._known = {d for symbol in self._defined for d in self._meaning(symbol)}
        if parsed.definitions and not self._known:
            raise InputError(
                f"{parsed.corpus.folder}: {parsed.language.oracle} knows none of its definitions. "
                "Give the project's top folder."
            )

        wanted = parsed.by_name.keys() | {n for names in parsed.aliases.values() for n in names}
        wanted |= parsed.macros.keys()
        read_sites = parsed.language.reader.read_sites
        self.all = [self._resolve(s) for file in files.values() for s in read_sites(file, wanted)]
        self.calls = [resolution for resolution in self.all if resolution.site.role == "call"]

    def covers(self, function: Definition, need: Need = "callers") -> bool:
        """Whether the index has a symbol for it alone, by which its calls would be known."""
        return self.symbols[function.symbol_id] in self._known

    def _meaning(self, symbol: str) -> list[Definition]:
        """The definition of a symbol, unless the indexer gives that symbol to anything else too."""
        found = {self._named.get(place) for place in self._defined[symbol]}
        return list(filter(None, found)) if len(found) == 1 else []

    def _resolve(self, site: Site) -> Resolution:
        owner = site.owner
        if owner.is_conditional and (owner.path, *owner.name_at) not in self._at:
            # In code that `cfg` turns off, the indexer looks names up in the scope outside it.
            return Resolution(site, [], [], [], [])
        targets, variables, outside = [], [], []
        for symbol in sorted(self._at.get((site.path, site.line, site.column), [])):
            places = sorted(self._defined.get(symbol, []))
            if places and self._named.keys().isdisjoint(places):
                variables += [Declaration(True, *place) for place in places]
            elif places and (meant := self._meaning(symbol)):
                targets += meant
            elif places or symbol.startswith("local "):
                return Resolution(site, [], [], [], [])
            else:
                outside.append(symbol)
        return Resolution(site, list(dict.fromkeys(targets)), variables, outside, [])
