"""This module finds a folder's crates in its Cargo.toml files, as Cargo would, without Cargo.

Only the dependencies that lie in the folder are followed, and every feature is on.
"""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.toml_files import read_toml
from groundtruth.languages.graphs import reachable

Table = dict[str, Any]

_FOLDERS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_EDITIONS = ("2015", "2018", "2021", "2024")


@dataclass(eq=False)
class Crate:
    name: str
    root: str
    edition: str
    features: list[str]
    dependencies: dict[str, "Crate"] = field(default_factory=dict)
    """The crates that it uses, by the name that its code gives each."""


def crates(top: Path) -> list[Crate]:
    """Return a folder's libraries, programs, tests, examples, benchmarks and build scripts."""
    sources = set(_paths(top, "*.rs"))
    manifests = {posixpath.dirname(path): _read(top / path) for path in _paths(top, "Cargo.toml")}
    packages = {
        folder: _Package(folder, manifests, sources)
        for folder, manifest in manifests.items()
        if _table(manifest, "package")
    }
    # Cargo lets a dev-dependency depend on its user, and rust-analyzer does not: they come last.
    for section in ("dependencies", "build-dependencies", "dev-dependencies"):
        for package in packages.values():
            for alias, folder in package.local_dependencies(section):
                if folder in packages and (library := packages[folder].library):
                    used = reachable([library], lambda crate: crate.dependencies.values())
                    for crate in package.crates:
                        if crate not in used:
                            crate.dependencies.setdefault(alias or library.name, library)
    return [
        crate for package in packages.values() for crate in package.crates
    ] or _without_manifest(sources)


def _without_manifest(sources: set[str]) -> list[Crate]:
    """With no Cargo.toml to go by, each lib.rs and main.rs is a crate, or else each file."""
    paths = sorted(map(PurePosixPath, sources))
    roots = [path for path in paths if path.stem in ("lib", "main")] or paths
    return [Crate(root.stem, str(root), "2021", []) for root in roots]


class _Package:
    def __init__(self, folder: str, manifests: Mapping[str, Table], files: set[str]) -> None:
        self._folder, self._manifest, self._files = folder, manifests[folder], files
        above = [folder, *(str(p).removesuffix(".") for p in PurePosixPath(folder).parents)]
        if "workspace" in (package := self._manifest["package"]):
            above.insert(0, _join(folder, package["workspace"]))
        self._top = next((f for f in above if "workspace" in manifests.get(f, {})), folder)
        self._patches = _table(manifests[self._top], "patch")
        self._workspace = _table(manifests[self._top], "workspace")

        lib = _table(self._manifest, "lib")
        edition = package.get("edition", "2015")
        if isinstance(edition, dict):
            edition = _table(self._workspace, "package").get("edition")
        optional = [key for key, spec in self._listed("dependencies") if spec.get("optional")]
        features = sorted({*_table(self._manifest, "features"), *optional})

        def crate(name: object, root: str) -> Crate:
            known = edition if edition in _EDITIONS else _EDITIONS[-1]
            return Crate(str(name).replace("-", "_"), root, str(known), features)

        root = _join(folder, lib.get("path", "src/lib.rs"))
        self.library = crate(lib.get("name", package.get("name")), root) if root in files else None
        self.crates = [crate(PurePosixPath(r).stem, r) for r in self._other_roots() if r != root]
        if self.library:
            for other in self.crates:
                other.dependencies[self.library.name] = self.library
            self.crates.insert(0, self.library)

    def local_dependencies(self, section: str) -> Iterator[tuple[str | None, str]]:
        """Yield the new name, if any, and the folder of each dependency that lies at a path."""
        for key, spec in self._listed(section):
            base = self._folder
            if spec.get("workspace"):
                base, spec = self._top, _table(self._workspace, "dependencies", key)
            alias = key.replace("-", "_") if "package" in spec else None
            if "path" not in spec:
                registry, name = spec.get("git", "crates-io"), spec.get("package", key)
                base, spec = self._top, _table(self._patches, str(registry), str(name))
            if "path" in spec:
                yield alias, _join(base, spec["path"])

    def _listed(self, section: str) -> Iterator[tuple[str, Table]]:
        platforms = _table(self._manifest, "target")
        for holder in [self._manifest, *(_table(platforms, name) for name in platforms)]:
            yield from ((key, _table(holder, section, key)) for key in _table(holder, section))

    def _other_roots(self) -> list[str]:
        paths = ["src/main.rs", self._manifest["package"].get("build", "build.rs")]
        for kind in _FOLDERS:
            if isinstance(targets := self._manifest.get(kind), list):
                paths += [target.get("path") for target in targets if isinstance(target, dict)]
        roots = {_join(self._folder, path) for path in paths} & self._files
        folders = {_join(self._folder, name) for name in _FOLDERS.values()}
        for path in self._files:
            if not folders.isdisjoint(
                map(posixpath.dirname, [path, path.removesuffix("/main.rs")])
            ):
                roots.add(path)
        return sorted(roots)


def _paths(top: Path, pattern: str) -> list[str]:
    return sorted(path.relative_to(top).as_posix() for path in top.rglob(pattern) if path.is_file())


def _read(manifest: Path) -> Table:
    try:
        return read_toml(manifest)[0]
    except InputError as error:
        # Checkouts hold templates and fixtures under this name too.
        warn(f"{error} Until then, calls in its crates stay unresolved.")
        return {}


def _table(table: Table, *keys: str) -> Table:
    """Return the table under these keys, or an empty one if there is anything else."""
    for key in keys:
        table = found if isinstance(found := table.get(key), dict) else {}
    return table


def _join(folder: str, path: object) -> str:
    joined = posixpath.normpath(posixpath.join(folder, str(path)))
    return "" if joined == "." else joined
