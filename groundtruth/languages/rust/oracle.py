"""This module has stock rust-analyzer write a corpus's SCIP index, and holds Rust's label rules.

Left to itself, `rust-analyzer scip` has Cargo build and run the project's build scripts and
procedural macros. So it gets a copy of the corpus alone, a rust-project.json of our making,
and an environment in which it finds no Cargo and no compiler. None of the code or its settings
can act, and neither the machine nor what it has installed changes an answer. Only a corpus
that `may_run` is left to Cargo.
"""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host.programs import run_program
from groundtruth.languages.calls.links import Linker
from groundtruth.languages.calls.oracle import TIME_LIMIT, Oracle
from groundtruth.languages.calls.resolutions import Resolution, Resolutions
from groundtruth.languages.calls.scip_index import scip_resolutions
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.rust.rust_project import installation, write_project
from groundtruth.languages.source import TYPES, Definition, Site

_OF_A_TRAIT = re.compile(r"(\]\[.+\]|#)\w+\(\)\.$")
"""It matches `impl#[T][Into]into().` and `Clone#clone().`, but not `impl#[Vec]len().`."""


class RustLinker(Linker):
    """This linker adds the label rules that concern traits."""

    _IMPLICIT = "an outside trait's method, of a type in use"

    def __init__(self, resolutions: Resolutions) -> None:
        super().__init__(resolutions)
        self._implicit: dict[str, list[Definition]] = defaultdict(list)
        for method in filter(self._parsed.is_implicit, self._parsed.definitions):
            self._implicit[method.holder].append(method)

    def is_qualified(self, site: Site) -> bool:
        line = self._parsed.files[site.path].lines[site.line - 1]
        return line.encode()[: site.span[0][1]].endswith(b"::") or super().is_qualified(site)

    @staticmethod
    def is_concrete(symbol: str) -> bool:
        # No trait's method is concrete: an `impl` for `&T` or `Box<T>` passes the call on to T's.
        return not _OF_A_TRAIT.search(symbol)

    def _is_ambiguous(self, r: Resolution) -> bool:
        # One of the corpus's macros may repeat `x.len()` for several types, and the index has one.
        is_repeatable = r.site.receiver and any(m in self._parsed.macros for m in r.site.macros)
        return bool(is_repeatable) or super()._is_ambiguous(r)

    def _aliased(self, site: Site) -> Iterable[Definition]:
        line = self._parsed.files[site.path].lines[site.line - 1]
        before = line.encode()[: site.span[0][1]]
        # `use parse as get` renames no method, so it says nothing of `x.get()`.
        is_member = before.endswith(b".") and not before.endswith(b"..")
        return [] if is_member and self._parsed.corpus.edition > 1 else super()._aliased(site)

    def _may_dispatch(self, member: Definition, target: Definition) -> bool:
        for one, other in [(member, target), (target, member)]:
            if one.bases:  # It says which trait it implements.
                return not other.bases and other.holder in one.bases
        return super()._may_dispatch(member, target)

    def _entered_implicitly(self, r: Resolution) -> Iterator[Definition]:
        used = [*r.targets, *([r.site.owner] if r.site.receiver in ("self", "Self") else [])]
        for d in used:
            yield from self._implicit.get(d.name if d.kind in TYPES else d.holder, [])


def write_index(parsed: ParsedCorpus, workspace: Path, target: Path) -> None:
    corpus = parsed.corpus
    found = installation()
    with tempfile.TemporaryDirectory() as scratch:
        if corpus.may_run:
            _copy_other_files(workspace, corpus.folder)
            environment = os.environ | {"CARGO_TARGET_DIR": scratch}
        else:
            write_project(workspace)
            environment = dict.fromkeys(["PATH", "HOME", "CARGO_HOME"], scratch)
        command = [found.program, "scip", workspace, "--output", target]
        done = run_program(command, seconds=TIME_LIMIT, cwd=scratch, env=environment)
    if done.returncode:
        lines = done.stderr.splitlines()
        cause = next((line for line in lines if line.startswith("Error") or "panicked" in line), "")
        raise InputError(
            f"{corpus.folder}: rust-analyzer {found.version} failed "
            f"({cause or f'exit status {done.returncode}'}). Check that 4 GB of memory are free, "
            "or try a newer rust-analyzer."
        )


def _copy_other_files(workspace: Path, checkout: Path) -> None:
    """Add the rest of the checkout, any of which a build script may read."""

    def unwanted(folder: str, names: list[str]) -> list[str]:
        copy = workspace / Path(folder).relative_to(checkout)
        built = ["target"] if "Cargo.toml" in names else []
        return [".git", "node_modules", *built, *(n for n in names if (copy / n).is_file())]

    shutil.copytree(checkout, workspace, symlinks=True, ignore=unwanted, dirs_exist_ok=True)


ORACLE = Oracle(
    version=lambda: installation().version,
    resolve=partial(scip_resolutions, write_index=write_index),
    linker=RustLinker,
)
