"""This module says where the import names of a Python corpus start, and which file one means.

A corpus may hold several projects, each a folder with a pyproject.toml or a setup.py. `import app`
then means the importer's own `app`, or else that of a project on which it depends.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from packaging.utils import canonicalize_name

from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.graphs import reachable
from groundtruth.languages.names import External, Module
from groundtruth.languages.source import SourceFile

Parts = tuple[str, ...]
"""These are the parts of a folder's path, or of a dotted name. A root is a folder in which import
names start, as they do in a folder on `sys.path`."""

_IMPORT = re.compile(r"^\s*(?:import\s+([\w.]+)|from\s+(\w[\w.]*)\s+import[\s(]+(\w*))", re.M)


def module_of(path: str) -> Module:
    parts = tuple(path.removesuffix(".py").split("/"))
    return Module(parts[:-1] if parts[-1] == "__init__" else parts)


class Layout:
    def __init__(self, files: Mapping[str, SourceFile], corpus: Corpus) -> None:
        self._sources = {module_of(path).parts for path in files}
        self._modules = {parts[:n] for parts in self._sources for n in range(len(parts) + 1)}
        self._packages = {_folder(path) for path in files if f"/{path}".endswith("/__init__.py")}
        self._top_package = corpus.folder.name if () in self._packages else None
        """A folder that is itself a package is imported by its own name."""
        self._needs = {
            project: needs
            for project, needs in _projects(corpus).items()
            if not project or project not in self._packages
        }
        self._imports = {path: _imported_names(file) for path, file in files.items()}
        self._imported = set().union(*self._imports.values())
        self._names: dict[Parts, set[Parts]] = defaultdict(set)
        """The dotted names that start in each root."""
        for parts in self._sources:
            start = self.name_start(parts)
            # Some projects write `src` in their imports.
            for at in {start, start - (parts[start - 1 : start] == ("src",))} - {len(parts)}:
                self._names[parts[:at]].update(parts[at : n + 1] for n in range(at, len(parts)))
        self._groups = cache(self._roots_by_distance)

    def name_start(self, parts: Parts) -> int:
        """Find where a module's name begins: at its outermost package, in its project and `src`."""
        floor = max(
            [0, *(n + 1 for n, p in enumerate(parts) if p == "src" or not p.isidentifier())]
        )
        if self._top_package:
            return floor
        floor = max(floor, len(self._project_of(parts[:-1])))
        package = next((n for n in range(len(parts)) if parts[: n + 1] in self._packages), 0)
        # Only an import of `acme.shop` shows that acme/, with no __init__.py, is part of the name.
        starts = (n for n in range(floor, package) if parts[n : package + 1] in self._imported)
        return next(starts, max(floor, package))

    def find(self, name: Parts, importer: str) -> Module | External | None:
        """Return the module that an absolute import means, or None if that is not certain."""
        if self._top_package:
            if name[0] == self._top_package:
                return Module(name[1:]) if name[1:] in self._modules else None
        elif any(name[:1] in names for names in self._names.values()):
            return self._nearest(name, _folder(importer))
        return External(".".join(name))

    def is_in_reach(self, path: str, importer: str) -> bool:
        """Tell whether a file's own name is sure to mean that file to an importer."""
        module = module_of(path)
        name = module.parts[self.name_start(module.parts) :]
        is_plain = self._top_package or not name or _folder(path) == _folder(importer)
        return bool(is_plain) or self.find(name, importer) == module

    def search_paths(self) -> dict[Parts, list[Parts]]:
        """Return the roots that each root and project searches, for the deepest folder first."""
        homes = {*self._names, *self._needs}
        wanted: dict[Parts, set[Parts]] = defaultdict(set)
        for path, names in self._imports.items():
            wanted[next(f for f in _upwards(_folder(path)) if f in homes)] |= names
        paths = {}
        for home in sorted(homes, key=lambda folder: (-len(folder), folder)):
            *groups, others = self._groups(home)
            known = [root for group in groups for root in group]
            missing = wanted[home].difference(*(self._names[root] for root in known))
            paths[home] = known + [root for root in others if missing & self._names[root]]
        return paths

    def _nearest(self, name: Parts, folder: Parts) -> Module | None:
        *known, others = self._groups(folder)
        # A lone module of an unrelated project, such as its config.py, is not installed.
        others = [r for r in others if r[-1:] == ("src",) or self._is_folder((*r, name[0]))]
        for roots in [*known, others]:
            if found := [root for root in roots if name in self._names[root]]:
                # A script also finds what lies beside it.
                beside = (f for f in _upwards(folder) if self._may_hold_scripts(f))
                rival = next((f for f in beside if f + name in self._sources), found[0])
                return Module(rival + name) if found == [rival] else None
            if any((*root, name[0]) in self._sources for root in roots):
                break
        return None

    def _roots_by_distance(self, folder: Parts) -> list[list[Parts]]:
        """Return the roots in groups, the nearest to a folder first. A group has no order."""
        own = self._project_of(folder)
        inner = [f for f in _upwards(folder) if len(f) >= len(own)]
        needed = reachable([own], self._needs.__getitem__)
        roots = sorted(self._names)
        groups = [
            *([f, (*f, "src")] for f in inner),
            [root for root in roots if self._project_of(root) == own],
            [root for root in roots if self._project_of(root) in needed],
            *([f, (*f, "src")] for f in _upwards(folder)),
        ]
        left = set(roots)
        path = []
        for group in groups:
            path.append([root for root in group if root in left])
            left -= set(group)
        return [*filter(None, path), sorted(left)]

    def _project_of(self, folder: Parts) -> Parts:
        return next(f for f in _upwards(folder) if f in self._needs)

    def _is_folder(self, parts: Parts) -> bool:
        return parts in self._packages or parts not in self._sources

    def _may_hold_scripts(self, folder: Parts) -> bool:
        return folder not in self._names and self._packages.isdisjoint(_upwards(folder))


def _folder(path: str) -> Parts:
    return tuple(path.split("/")[:-1])


def _upwards(folder: Parts) -> list[Parts]:
    return [folder[:n] for n in range(len(folder), -1, -1)]


def _imported_names(file: SourceFile) -> set[Parts]:
    """Return each dotted name that is imported, and the names that it begins with."""
    found = _IMPORT.findall("\n".join(file.lines))
    names = {tuple((plain or f"{origin}.{first}").split(".")) for plain, origin, first in found}
    return {name[: n + 1] for name in names for n in range(len(name))}


def _projects(corpus: Corpus) -> dict[Parts, list[Parts]]:
    """Map the top folder, and that of each project, to the projects on which it depends."""
    manifests: dict[Parts, dict] = {(): {}}
    for path, data in corpus.files.items():
        name = path.rpartition("/")[2]
        if name == "pyproject.toml" or (name == "setup.py" and b"setuptools" in data):
            manifests.setdefault(_folder(path), {})
        if name == "pyproject.toml":
            with suppress(ValueError):  # Checkouts hold templates under this name too.
                manifests[_folder(path)] = tomllib.loads(data.decode("utf-8-sig"))
    by_name = defaultdict(list)
    for folder, manifest in manifests.items():
        for keys in _entries(manifest):
            if keys[:-1] in (("project", "name"), ("tool", "poetry", "name")):
                by_name[canonicalize_name(keys[-1])].append(folder)
    return {
        folder: [other for name in _requirements(manifest) for other in by_name[name]]
        for folder, manifest in manifests.items()
    }


def _requirements(manifest: dict) -> Iterator[str]:
    for keys in _entries(manifest):
        if any("dependenc" in key for key in keys[:-1]):
            yield from (canonicalize_name(re.split(r"[^\w.-]", key)[0]) for key in keys)


def _entries(value: object) -> Iterator[Parts]:
    """Yield each value of a TOML document, after the keys that lead to it."""
    if isinstance(value, dict):
        yield from ((key, *rest) for key, inner in value.items() for rest in _entries(inner))
    elif isinstance(value, list):
        yield from (entry for inner in value for entry in _entries(inner))
    else:
        yield (str(value),)
