"""This module follows a Python name through imports and base classes, where that is certain.

Every answer is None unless all the ways in which the name is bound lead to one thing.
"""

from collections.abc import Mapping, Sequence

from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.graphs import reachable
from groundtruth.languages.names import Ancestor, External, Module, Referent, Resolver
from groundtruth.languages.python.first_edition import FirstLayout
from groundtruth.languages.python.layout import Layout, module_of
from groundtruth.languages.source import Binding, Definition, Import, SourceFile, Variable

_Trail = frozenset[tuple[Module, str]]

EMPTY_BASES = {
    External(name)
    for name in [
        "abc.ABC",
        "builtins.object",
        "typing.Generic",
        "typing.Protocol",
        "typing_extensions.Generic",
        "typing_extensions.Protocol",
    ]
}


class PythonResolver(Resolver):
    def __init__(
        self, files: Mapping[str, SourceFile], corpus: Corpus, folder_modules: Sequence[str]
    ) -> None:
        super().__init__(files, corpus, folder_modules)
        # A package hides a module of the same name, so packages are entered last.
        ordered = sorted(files, key=lambda path: path.endswith("/__init__.py"))
        self._sources = {module_of(path): files[path] for path in ordered}
        self._modules = {
            Module(module.parts[:length])
            for module in self._sources
            for length in range(len(module.parts) + 1)
        }
        self.layout = (FirstLayout if corpus.edition == 1 else Layout)(files, corpus)
        self._orders: dict[Definition, list[Ancestor] | None] = {}

    def import_name(self, path: str) -> str:
        """Return `flask.app` for `src/flask/app.py`, or "" if the file cannot be imported."""
        module = module_of(path)
        if self._sources[module] is not self._files[path]:
            return ""
        return ".".join(module.parts[self.layout.name_start(module.parts) :])

    def member(self, module: Module, name: str, trail: _Trail = frozenset()) -> Referent | None:
        return _only(self._meanings(module, name, trail) or {self._submodule(module, name)})

    def names(self, module: Module) -> set[str]:
        """Return the names that a module binds, and those that its `import *` might."""

        def star_imported(module: Module) -> list[Module]:
            file = self._sources[module]
            origins = (self._module(origin, file.module.path) for origin in file.star_imports)
            return [m for m in origins if isinstance(m, Module) and m in self._sources]

        reached = reachable([module], star_imported) if module in self._sources else []
        return {name for origin in reached for name in self._sources[origin].module.bindings}

    def resolve(self, dotted: str | None, scope: Definition) -> Referent | None:
        if dotted is None:
            return None
        first, *rest = dotted.split(".")
        found = self._look_up(first, scope)
        for name in rest:
            found = self._attribute(found, name, frozenset())
        return found

    def mro(self, cls: Definition) -> list[Ancestor] | None:
        """Return a class's C3 order, without bases such as `object` that add no ordinary name.

        An external base stands for all of its own ancestors, so only what comes before the first
        one is in its true place.
        """
        if cls not in self._orders:
            self._orders[cls] = None  # What a class finds if it is its own ancestor.
            self._orders[cls] = self._linearise(cls)
        return self._orders[cls]

    def _linearise(self, cls: Definition) -> list[Ancestor] | None:
        bases: list[Ancestor] = []
        orders: list[list[Ancestor]] = []
        for base in (self.resolve(name, cls.parent or cls) for name in cls.bases):
            if base in EMPTY_BASES:
                continue
            if isinstance(base, External):
                orders.append([base])
            elif isinstance(base, Definition) and base.kind == "class" and (mro := self.mro(base)):
                orders.append(mro)
            else:
                return None
            bases.append(base)

        merged: list[Ancestor] = [cls]
        orders.append(bases)
        while orders := [order for order in orders if order]:
            heads = (o[0] for o in orders if not any(o[0] in other[1:] for other in orders))
            if (head := next(heads, None)) is None:
                return None
            merged.append(head)
            orders = [order[1:] if order[0] == head else order for order in orders]
        return merged

    def _look_up(self, name: str, scope: Definition) -> Referent | None:
        holder = scope
        while holder.parent:
            if name in holder.type_parameters:
                return None
            # A class's own names are not visible from the scopes that it encloses.
            if name in holder.bindings and (holder is scope or holder.kind != "class"):
                return _only({self._follow(b, scope.path) for b in holder.bindings[name]})
            holder = holder.parent
        meanings = self._meanings(module_of(scope.path), name, frozenset())
        return _only(meanings) if meanings else External(f"builtins.{name}")

    def _meanings(self, module: Module, name: str, trail: _Trail) -> set[Referent | None]:
        """Return all that a module binds to a name, by itself or through any `import *`."""
        if (module, name) in trail or module not in self._sources:
            return set()
        trail |= {(module, name)}
        meanings: set[Referent | None] = set()
        reached = [module]
        for current in reached:
            file = self._sources[current]
            if file.problem:
                return {None}
            path = file.module.path
            meanings |= {self._follow(b, path, trail) for b in file.module.bindings.get(name, [])}
            for origin in (self._module(written, path) for written in file.star_imports):
                source = self._sources.get(origin) if isinstance(origin, Module) else None
                if not isinstance(origin, Module) or source is None or source.problem:
                    return {None}
                if source.exports is not None:
                    if name in source.exports:
                        meanings.add(self.member(origin, name, trail))
                elif "__all__" in source.module.bindings:
                    if name in self.names(origin):
                        return {None}
                elif not name.startswith("_") and origin not in reached:
                    reached.append(origin)
        return meanings

    def _follow(self, binding: Binding, path: str, trail: _Trail = frozenset()) -> Referent | None:
        match binding:
            case Variable():
                return None
            case Import(module=origin, member=member):
                module = self._module(origin, path)
                return self._attribute(module, member, trail) if member else module
            case Definition(parent=parent) if parent and binding.kind == "function":
                # Overloads and redefinitions are one symbol, for which the first stands.
                siblings = parent.bindings[binding.name]
                return next(b for b in siblings if isinstance(b, Definition))
        return binding

    def _attribute(self, owner: Referent | None, name: str, trail: _Trail) -> Referent | None:
        match owner:
            case Module():
                return self.member(owner, name, trail)
            case External():
                return External(f"{owner.name}.{name}")
            case Definition(kind="class"):
                return _only({self._follow(b, owner.path) for b in owner.bindings.get(name, [])})
        return None

    def _module(self, written: str, importer: str) -> Module | External | None:
        dotted = written.lstrip(".")
        parts = tuple(dotted.split(".")) if dotted else ()
        if level := len(written) - len(dotted):
            folders = importer.split("/")
            if level > len(folders):
                return None
            module = Module((*folders[:-level], *parts))
            return module if module in self._modules else None
        return self.layout.find(parts, importer) if parts else None

    def _submodule(self, package: Module, name: str) -> Module | None:
        module = Module((*package.parts, name))
        return module if module in self._modules else None


def layout_of(resolver: Resolver) -> Layout:
    assert isinstance(resolver, PythonResolver)
    return resolver.layout


def _only(meanings: set[Referent | None]) -> Referent | None:
    return next(iter(meanings)) if len(meanings) == 1 else None
