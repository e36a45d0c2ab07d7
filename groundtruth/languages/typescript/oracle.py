"""This module holds the label rules for TypeScript and JavaScript."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from groundtruth.dataset.tables import LabelName
from groundtruth.languages.calls.links import Linker
from groundtruth.languages.calls.oracle import Oracle
from groundtruth.languages.calls.resolutions import Resolution
from groundtruth.languages.calls.scip_index import scip_resolutions
from groundtruth.languages.source import Definition, Site
from groundtruth.languages.typescript import first_oracle
from groundtruth.languages.typescript.compiler import VERSION, CompilerResolutions

_STRUCTURAL = re.compile(
    r"/(\w*(Iterator|Iterable|Generator|Like|Disposable|Listener\w*|Handler)\w*|Object)#|typeLiteral"
)
"""It matches the built-in types that any object with the right methods may be."""


class TypeScriptLinker(Linker):
    @staticmethod
    def is_concrete(symbol: str) -> bool:
        return not _STRUCTURAL.search(symbol)

    def _is_ambiguous(self, r: Resolution) -> bool:
        # A declaration file describes code that is elsewhere, and perhaps in the corpus.
        is_declared = any(d.path.endswith((".d.ts", ".d.mts", ".d.cts")) for d in r.targets)
        return is_declared or super()._is_ambiguous(r)


class CompilerLinker(TypeScriptLinker):
    """This linker also knows which functions a variable or a member may have been given."""

    def __init__(self, resolutions: CompilerResolutions) -> None:
        super().__init__(resolutions)
        self._compiler = resolutions
        self._given_as: dict[str, list[Definition]] = defaultdict(list)
        for meaning in resolutions.meanings.values():
            if meaning.given_as:
                self._given_as[meaning.given_as] += resolutions.named(meaning.targets)
        self._shared_names = set(self._given_as)
        """These names may lead to an alias from outside the file that binds it."""
        for file in self._parsed.files.values():
            self._shared_names |= file.exported_as | {alias for _, alias in file.renames}

    def _rules(self, r: Resolution) -> Iterator[tuple[Iterable[Definition], LabelName, str]]:
        rules = list(super()._rules(r))
        yield from (rule for rule in rules if rule[1] != "decoy")
        meaning = self._compiler.meanings[r.site]
        yield self._compiler.lost(meaning), "neutral", "an import that is unresolved"
        if r.site.role != "call":
            yield self._compiler.possible(meaning), "neutral", "mentioned through a variable"
            return
        yield self._compiler.possible(meaning), "neutral", "called through a variable"
        classes = map(self.inheritance.class_of, r.targets)
        is_of_class = bool(r.targets) and all(cls and cls.kind == "class" for cls in classes)
        for key in meaning.keys if r.targets or not r.external else []:
            if not is_of_class:
                yield self._given_as.get(key, []), "neutral", "stored under the name that is called"
            named = self._parsed.by_name.get(key, [])
            if r.targets:
                yield self._overrides(r, named), "neutral", "an override"
            else:
                yield named, "neutral", "the same name, unresolved"
        yield from (rule for rule in rules if rule[1] == "decoy")

    def _aliased(self, site: Site) -> Iterable[Definition]:
        """Return nothing for a member, a parameter or a variable only spelled like an alias."""
        meaning, file = self._compiler.meanings[site], self._parsed.files[site.path]
        is_bound_here = not site.receiver and site.name in file.module.bindings
        if not (is_bound_here or site.name in self._shared_names):
            return []
        is_local = not (site.receiver or meaning.keys) and bool(meaning.variables)
        is_local = is_local and all(path == site.path for path, _, _ in meaning.variables)
        if is_local and all(alias != site.name for _, alias in file.renames):
            return []
        return super()._aliased(site)

    def _overrides(self, r: Resolution, namesakes: list[Definition]) -> Iterator[Definition]:
        """Yield nothing for a member of a module, or of a constant that holds an object literal."""
        if self._compiler.meanings[r.site].keys:
            yield from super()._overrides(r, namesakes)


ORACLE = Oracle(lambda: VERSION, CompilerResolutions, CompilerLinker)
FIRST_ORACLE = Oracle(
    first_oracle.version,
    partial(scip_resolutions, write_index=first_oracle.write_index),
    TypeScriptLinker,
)
