"""The label rules for a statically typed language whose oracle gives an index of symbols."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from groundtruth.languages.calls.families import Families
from groundtruth.languages.calls.index_resolutions import IndexResolutions, Occurrence
from groundtruth.languages.calls.links import Linker
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition, Site


class IndexLinker(Linker):
    """A language may use these rules as they are, or refine them in a subclass."""

    def __init__(self, parsed: ParsedCorpus, occurrences: Iterable[Occurrence]) -> None:
        resolutions = IndexResolutions(parsed, occurrences)
        super().__init__(resolutions, _families(parsed, resolutions))
        self._originals: dict[str, list[Definition]] = defaultdict(list)
        for name, aliases in sorted(parsed.aliases.items()):
            for alias in aliases:
                self._originals[alias] += parsed.by_name.get(name, [])

    def is_qualified(self, site: Site) -> bool:
        named = self._parsed.by_name.get(site.receiver or "", [])
        module = self._parsed.files[site.path].module
        return any(d.kind == "class" for d in named) or site.receiver in module.attributes

    def may_be_dispatched_to(self, method: Definition) -> bool:
        cls = self.families.class_of(method)
        return method.is_virtual and (
            cls is None
            or self.families.has_outside_base(cls)
            or len(self._parsed.by_name[method.name]) > 1
        )

    def _is_open(self, r: Resolution) -> bool:
        # A macro may expand to something other than what the indexer made of its tokens.
        if r.site.role == "macro" or r.is_unknown:
            return True
        return r.site.role == "call" and bool(r.variables)

    def _aliased(self, site: Site) -> list[Definition]:
        return self._originals.get(site.name, [])

    def _overrides(self, r: Resolution, namesakes: list[Definition]) -> Iterator[Definition]:
        for member in (d for d in namesakes if d.is_virtual):
            cls = self.families.class_of(member)
            has_unknown_base = self.families.has_outside_base(cls) if cls else not member.bases
            if any(d.is_virtual and self._stands_in(member, d) for d in r.targets) or any(
                has_unknown_base or not self._is_concrete(symbol) for symbol in r.stubs
            ):
                yield member

    def _is_concrete(self, symbol: str) -> bool:
        """Whether a call of this method from outside the corpus is sure to stay outside it."""
        return False

    def _stands_in(self, member: Definition, target: Definition) -> bool:
        """Whether a call of the target could run the member, or the member declares it."""
        cls = self.families.class_of(target)
        # Types are structural, so an object that is of no class may stand in for anything.
        return not (cls and self.families.class_of(member)) or (
            member in self.families.overrides(cls, target.name)
        )

    def _constructed(self, r: Resolution) -> Iterator[Definition]:
        for cls in map(self.answer_of, r.targets):
            if cls.kind == "class" and cls.bindings.keys().isdisjoint(self._constructors):
                yield from (d for d in self.families.lineage(cls) if d.kind == "class")

    def _unseen(self, namesakes: list[Definition]) -> list[Definition]:
        return [d for d in namesakes if not self.resolutions.covers(d)]


def _families(parsed: ParsedCorpus, resolutions: IndexResolutions) -> Families:
    meant: dict[tuple[Definition, str], list[Definition]] = defaultdict(list)
    for r in resolutions.all:
        if r.site.name in (*r.site.owner.bases, *r.site.owner.interfaces):
            meant[r.site.owner, r.site.name] += r.targets
    bases: dict[Definition, list[Definition]] = defaultdict(list)
    with_outside_base = set()
    types = [d for d in parsed.definitions if d.kind in TYPES]
    for written in types:
        cls = resolutions.symbols[written.symbol_id]
        for name in [*written.bases, *written.interfaces]:
            if not (found := meant[written, name or ""]):
                with_outside_base.add(cls)
            bases[cls] += found or parsed.by_name.get(name or "", [])
    interfaces = {resolutions.symbols[d.symbol_id] for d in types if d.kind == "interface"}
    return Families(parsed, resolutions.symbols, bases, with_outside_base, interfaces)
