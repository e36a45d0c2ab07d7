"""This module says which aliases a site may mean, where pyright cannot follow it.

`model = User` in one class says nothing of `self.model` in another, so an alias counts only where
it is in reach.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from groundtruth.languages.calls.inheritance import Inheritance
from groundtruth.languages.calls.resolutions import Resolutions
from groundtruth.languages.source import Definition, Import, Site

_OWN_CLASS = ("self", "cls", "super()", "type(self)", "self.__class__")


class Aliases:
    def __init__(self, resolutions: Resolutions, inheritance: Inheritance) -> None:
        self._parsed = parsed = resolutions.parsed
        self._symbols = resolutions.symbols
        self._inheritance = inheritance
        self._words = cache(lambda path: parsed.files[path].words())
        self._given: dict[str, list[tuple[Definition, str]]] = defaultdict(list)
        """This maps each alias to the scopes that bind it, each with the name that it renames."""
        for file in (file for file in parsed.files.values() if not file.problem):
            for scope in [file.module, *file.definitions]:
                renames = {*(file.renames if scope is file.module else scope.renames)}
                for alias, bindings in scope.bindings.items():
                    members = (b.member for b in bindings if isinstance(b, Import))
                    renames |= {(name, alias) for name in members if name and name != alias}
                for name, alias in sorted(renames):
                    self._given[alias].append((scope, name))

    def renamed(self, site: Site) -> list[str]:
        """Return the names for which a site's own may stand."""
        given = self._given.get(site.name, [])
        return [name for scope, name in given if self._is_in_reach(scope, site)]

    def _is_in_reach(self, scope: Definition, site: Site) -> bool:
        if scope.kind == "class":
            return self._may_be_member(self._symbols[scope.symbol_id], site)
        if not site.receiver and scope in _scopes(site):
            return True
        if scope.kind != "module" or site.receiver in _OWN_CLASS:
            return False
        if site.role == "import" or self._may_be_imported(site):
            return True
        # A value may be the module, as after `sums = import_module("shop.sums")`.
        stem = self._parsed.module_parts(scope.path)[-1:]
        return bool(site.receiver) and self._is_call_near(site, {*stem})

    def _may_be_imported(self, site: Site) -> bool:
        first = (site.receiver or site.name).partition(".")[0]
        bindings = [b for scope in _scopes(site) for b in scope.bindings.get(first, [])]
        if not bindings:
            return bool(self._parsed.files[site.path].star_imports)
        return any(isinstance(binding, Import) for binding in bindings)

    def _may_be_member(self, cls: Definition, site: Site) -> bool:
        heirs = self._inheritance.descendants(cls)
        family = {one for heir in heirs for one in self._inheritance.ancestors(heir)}
        if site.receiver and site.receiver not in _OWN_CLASS:
            names = {one.name for one in family}
            is_named = not names.isdisjoint(re.findall(r"\w+", site.receiver))
            return is_named or self._is_call_near(site, names)
        around = next((scope for scope in _scopes(site) if scope.kind == "class"), None)
        if around is None:
            return False
        own = self._symbols[around.symbol_id]
        # A base whose import is unresolved is known by its name alone.
        bases = (base for one in self._inheritance.ancestors(own) for base in one.bases if base)
        written = {base.rpartition(".")[2] for base in bases}
        return own in family or any(heir.name in written for heir in heirs)

    def _is_call_near(self, site: Site, names: set[str]) -> bool:
        """Tell whether a site is a call, in a file that has one of these names."""
        return site.role in ("call", "decorator") and not names.isdisjoint(self._words(site.path))


def _scopes(site: Site) -> Iterator[Definition]:
    scope: Definition | None = site.owner
    while scope:
        yield scope
        scope = scope.parent
