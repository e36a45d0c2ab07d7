"""This module finds which files import which modules, by a statement or in a debatable way."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from groundtruth.languages.names import Module
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.layout import module_of
from groundtruth.languages.python.names import layout_of
from groundtruth.languages.python.trees import Trees, dotted
from groundtruth.languages.source import Definition, Import

_NAME_IN_STRING = re.compile(r"(\.*\w[\w.]*)(?::[\w.]+)?")
_NAME_TEMPLATE = re.compile(r"(\w+\.[\w.]*)[%{]\S*")


@dataclass(frozen=True)
class Statement:
    """This is one import of a module of the corpus."""

    path: str
    is_relative: bool
    is_aliased: bool
    in_function: bool


class Imports:
    def __init__(self, parsed: ParsedCorpus, trees: Trees) -> None:
        self._parsed = parsed
        self._resolver = parsed.resolver
        self.paths: dict[Module, str] = {}
        self.names: dict[Module, str] = {}
        self._by_name: dict[str, list[Module]] = defaultdict(list)
        self._by_script_name: dict[str, list[Module]] = defaultdict(list)
        self._index()

        self.statements: dict[Module, list[Statement]] = defaultdict(list)
        self.disputed: dict[Module, dict[str, str]] = defaultdict(dict)
        """The files that could be said to import each module, and why."""
        self.by_last_name: dict[str, set[str]] = defaultdict(set)
        """The files that import any module, ours or not, whose name ends in this word."""
        self._origins: dict[tuple[Module, str], set[Module]] = {}
        for scope in trees.nodes:
            for node in trees.within(scope):
                self._read(node, scope)

    def is_unambiguous(self, module: Module) -> bool:
        name = self.names[module]
        return len(self._by_name[name]) == 1 and all(map(str.isidentifier, name.split(".")))

    def _index(self) -> None:
        files = self._parsed.files
        top = [self._parsed.corpus.folder.name] if "__init__.py" in files else []
        for path in files:
            own = self._resolver.import_name(path)
            if not own and path != "__init__.py":
                continue
            module = module_of(path)
            self.paths[module] = path
            self.names[module] = name = ".".join(filter(None, [*top, own]))
            self._by_name[name].append(module)
            for start in range(len(module.parts)):
                if "/".join([*module.parts[:start], "__init__.py"]) not in files:
                    self._by_script_name[".".join(module.parts[start:])].append(module)

    def _read(self, node: ast.AST, scope: Definition) -> None:
        match node:
            case ast.Import(names=items):
                for item in items:
                    self._import(item.name, scope, item.asname not in (None, item.name))
            case ast.ImportFrom(module=origin, level=level, names=items):
                for item in items:
                    self._import_from("." * level + (origin or ""), item, scope)
            case ast.Attribute(value=value, attr=name):
                owner = self._resolver.resolve(dotted(value), scope)
                if isinstance(owner, Module):
                    self._dispute_origins(owner, name, scope.path)
            case ast.Constant(value=str(text)):
                self._read_string(text, scope.path)
            case ast.JoinedStr(values=[ast.Constant(value=str(text)), _, *_]):
                self._read_string(text + "{}", scope.path)

    def _import(self, written: str, scope: Definition, is_aliased: bool) -> None:
        path = scope.path
        self.by_last_name[written.rpartition(".")[2]].add(path)
        if module := self._find(written, path):
            in_function = scope.kind in ("function", "method")
            statement = Statement(path, written.startswith("."), is_aliased, in_function)
            self.statements[module].append(statement)
            self._dispute_packages(module, path, "imports a module within it")
        else:
            for module in self._by_script_name.get(written, []):
                self._dispute(module, path, "imports it if its folder is on sys.path")
                self._dispute_packages(module, path, "imports a module within it")

    def _import_from(self, origin: str, item: ast.alias, scope: Definition) -> None:
        path = scope.path
        whole = origin + item.name if origin.endswith(".") else f"{origin}.{item.name}"
        package, submodule = self._find(origin, path), self._find(whole, path)
        if submodule and not (package and self._is_shadowed(package, submodule)):
            self._import(whole, scope, item.asname not in (None, item.name))
            return
        self._import(origin, scope, is_aliased=False)
        for module in [submodule] if submodule else self._by_script_name.get(whole, []):
            self._dispute(module, path, "imports a name that may be this module")
        if package:
            for name in self._starred(package) if item.name == "*" else [item.name]:
                self._dispute_origins(package, name, path)

    def _is_shadowed(self, package: Module, submodule: Module) -> bool:
        """Tell whether the package may bind the submodule's name to something else."""
        name = submodule.parts[-1]
        return (
            name in self._resolver.names(package)
            and self._resolver.member(package, name) != submodule
        )

    def _starred(self, module: Module) -> set[str]:
        """Return the names that `import *` may take from a module."""
        exports = self._parsed.files[self.paths[module]].exports
        return self._resolver.names(module) if exports is None else set(exports)

    def _read_string(self, text: str, path: str) -> None:
        why = "names it in a string"
        if found := _NAME_IN_STRING.fullmatch(text):
            written = found[1]
            while written.strip("."):
                if module := self._find(written, path):
                    self._dispute(module, path, why)
                written = written.rpartition(".")[0]
        elif found := _NAME_TEMPLATE.fullmatch(text):
            for module, name in self.names.items():
                if name.startswith(found[1]):
                    self._dispute(module, path, why)

    def _find(self, written: str, importer: str) -> Module | None:
        name = written.lstrip(".")
        if not (level := len(written) - len(name)):
            if self._parsed.corpus.edition == 1:
                found = self._by_name.get(name, [])
                return found[0] if len(found) == 1 else None
            meant = layout_of(self._resolver).find(tuple(name.split(".")), importer)
            return meant if isinstance(meant, Module) and meant in self.paths else None
        folders = importer.split("/")
        module = Module((*folders[:-level], *filter(None, name.split("."))))
        return module if level <= len(folders) and module in self.paths else None

    def _dispute(self, module: Module, path: str, why: str) -> None:
        self.disputed[module][path] = min(why, self.disputed[module].get(path, why))

    def _dispute_packages(self, module: Module, path: str, why: str) -> None:
        for length in range(len(module.parts)):
            self._dispute(Module(module.parts[:length]), path, why)

    def _dispute_origins(self, module: Module, name: str, path: str) -> None:
        if (module, name) not in self._origins:
            self._origins[module, name] = self._follow(module, name)
        for origin in self._origins[module, name]:
            self._dispute(origin, path, "gets it, or one of its names, through another module")

    def _follow(self, module: Module, name: str) -> set[Module]:
        """Return every module that `module.name` may be, or may have passed through."""
        origins: set[Module | None] = set()
        steps = [(module, name)]
        for current, wanted in steps:
            origins.add(Module((*current.parts, wanted)))
            if not (path := self.paths.get(current)):
                continue
            file = self._parsed.files[path]
            imports = [b for b in file.module.bindings.get(wanted, []) if isinstance(b, Import)]
            for written in file.star_imports:
                if (star := self._find(written, path)) and wanted in self._starred(star):
                    imports.append(Import(written, wanted))
            for binding in imports:
                origins.add(origin := self._find(binding.module, path))
                if origin and binding.member and (origin, binding.member) not in steps:
                    steps.append((origin, binding.member))
        return {origin for origin in origins if origin and origin in self.paths}
