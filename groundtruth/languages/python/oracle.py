"""This module holds Python's own label rules: duck types, dunders, and what pyright misses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version

from groundtruth.languages.calls.inheritance import Inheritance
from groundtruth.languages.calls.links import Linker
from groundtruth.languages.calls.oracle import Oracle
from groundtruth.languages.calls.resolutions import Resolution, Resolutions
from groundtruth.languages.names import External, Module, Referent
from groundtruth.languages.python.aliases import Aliases
from groundtruth.languages.python.names import EMPTY_BASES
from groundtruth.languages.python.reader import is_dunder
from groundtruth.languages.python.resolutions import PyrightResolutions
from groundtruth.languages.source import Definition, Site

_INTERFACES = ("stdlib/typing.pyi", "stdlib/_typeshed/")
_PROTOCOLS = {External("typing.Protocol"), External("typing_extensions.Protocol")}
_OWN_LOOKUP = re.compile(r"getattr\(self, \w")


class PythonInheritance(Inheritance):
    def _read_bases(self, resolutions: Resolutions) -> None:
        in_header: dict[Definition, list[Definition]] = defaultdict(list)
        for r in resolutions.all:
            if r.site.in_header and r.site.owner.kind == "class":
                in_header[r.site.owner] += r.targets or self._parsed.by_name.get(r.site.name, [])
        for written, cls in self._types():
            for name in written.bases:
                base = self._parsed.resolver.resolve(name, written.parent or written)
                if base in _PROTOCOLS:
                    self._protocols.add(cls)
                elif isinstance(base, Definition):
                    self._bases[cls].append(self._symbols.get(base.symbol_id, base))
                elif base not in EMPTY_BASES:
                    self._with_outside_base.add(cls)
                    if base is None:
                        self._bases[cls] += [d for d in in_header[written] if d.kind == "class"]


class PythonLinker(Linker):
    _IMPLICIT = "a dunder of a class in use"
    _INHERITANCE = PythonInheritance

    def __init__(self, resolutions: Resolutions) -> None:
        super().__init__(resolutions)
        self._owners = resolutions.owners
        self._dunders = cache(self._implicit_dunders)
        self._aliases = Aliases(resolutions, self.inheritance)

    def is_wrapped(self, function: Definition) -> bool:
        return bool({*function.decorators} - {"staticmethod", "classmethod"})

    def is_qualified(self, site: Site) -> bool:
        match self._referent(site.receiver, site):
            case Module() | Definition(kind="class"):
                return True
            case External(name):
                # Our resolver takes the variables of lambdas and comprehensions for builtins.
                return not name.startswith("builtins.")
        return False

    def may_be_dispatched_to(self, method: Definition) -> bool:
        inheritance = self.inheritance
        if not (cls := inheritance.class_of(method)):
            return False
        return (
            inheritance.has_outside_base(cls)
            or len(inheritance.overrides(cls, method.name)) > 1
            or any(_OWN_LOOKUP.search(self._parsed.source(c)) for c in inheritance.ancestors(cls))
        )

    def _aliased(self, site: Site) -> Iterable[Definition]:
        if isinstance(meant := self._referent(_dotted(site), site), Definition):
            return [meant]
        names = self._aliases.renamed(site) if self._parsed.corpus.edition > 1 else []
        by_name, originals = self._parsed.by_name, self._originals
        return [d for name in names for d in [*by_name.get(name, []), *originals.get(name, [])]]

    def _entered_implicitly(self, r: Resolution) -> Iterator[Definition]:
        for target in [*r.targets, *([r.site.owner] if r.site.receiver == "self" else [])]:
            if cls := target if target.kind == "class" else self.inheritance.class_of(target):
                yield from self._dunders(cls)

    def _is_ambiguous(self, r: Resolution) -> bool:
        site = r.site
        if site.role not in ("call", "decorator"):
            return r.is_unknown
        # Of a name that is bound in two branches, pyright sees only the branch for its platform.
        is_name = not site.receiver or isinstance(self._referent(site.receiver, site), Module)
        return super()._is_ambiguous(r) or (is_name and self._referent(_dotted(site), site) is None)

    def _overrides(self, r: Resolution, namesakes: list[Definition]) -> Iterator[Definition]:
        if not namesakes:
            return
        classes = [self.inheritance.class_of(target) for target in r.targets]
        classes += [
            self._class_around(self._owners.get(v.path, {}).get(v.line)) for v in r.variables
        ]
        if r.site.receiver in ("self", "cls", "super()"):
            classes.append(self._class_around(r.site.owner))
        for cls in filter(None, classes):
            yield from self.inheritance.overrides(cls, r.site.name)
        if r.external and not self.is_qualified(r.site):
            is_interface = any(stub.startswith(_INTERFACES) for stub in r.external)
            for member in namesakes:
                cls = self.inheritance.class_of(member)
                if cls and (is_interface or self.inheritance.has_outside_base(cls)):
                    yield member

    def _constructed(self, r: Resolution) -> Iterator[Definition]:
        classes = [d for d in r.targets if d.kind == "class" and "__init__" not in d.bindings]
        site = r.site
        is_own_class = site.name in ("cls", "__class__") or (
            site.name == "type" and bool(r.external)
        )
        if (is_own_class or site.name in self._constructors) and (
            own := self._class_around(site.owner)
        ):
            classes.append(own)
        for cls in classes:
            yield from self.inheritance.ancestors(cls)

    def _implicit_dunders(self, cls: Definition) -> list[Definition]:
        return [
            method
            for ancestor in self.inheritance.ancestors(cls)
            for name in ancestor.bindings
            if is_dunder(name)
            and name not in self._constructors
            and (method := self._symbols.get(f"{ancestor.symbol_id}.{name}"))
        ]

    def _class_around(self, definition: Definition | None) -> Definition | None:
        while definition and definition.kind != "class":
            definition = definition.parent
        return definition and self._symbols[definition.symbol_id]

    def _referent(self, dotted: str | None, site: Site) -> Referent | None:
        if not dotted or not all(part.isidentifier() for part in dotted.split(".")):
            return None
        scope = site.owner.parent if site.in_header and site.owner.parent else site.owner
        return self._parsed.resolver.resolve(dotted, scope)


def _dotted(site: Site) -> str:
    return f"{site.receiver}.{site.name}" if site.receiver else site.name


ORACLE = Oracle(lambda: version("pyright"), PyrightResolutions, PythonLinker)
