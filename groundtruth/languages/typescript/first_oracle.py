"""This module has scip-typescript write a corpus's SCIP index, for the first edition of the rules.

The indexer sees a copy of the corpus and the compiler's own declarations, but no installed package.
Of the project's settings it is given only the aliases for imports. None of the code is run.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.console import warn
from groundtruth.host.programs import run_program
from groundtruth.host.text import decode
from groundtruth.languages.calls.oracle import TIME_LIMIT
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.typescript.compiler import NODE, PACKAGE, installed

_PROGRAM = "@sourcegraph/scip-typescript"
_PACKAGES = {
    _PROGRAM: ("0.4.0", "fa4c8398393d2743e1306fdc7eaccfaafe488690bbfed481354abbf5a33559b9"),
    "commander": ("12.1.0", "56affc6ddafe486f94b428ae2823d059cf60d4dae2f33eaaf1b1ec4306f73173"),
    "google-protobuf": (
        "3.21.4",
        "38299bb1802ce06900ea2e43650aded8393cd6a00012ed97ffc716eeab1e1091",
    ),
    "progress": ("2.0.3", "701865e18ff6c0e3ba778756ddef8db1dc05c00a901babe57bc7a0a7e0e82aa4"),
    **PACKAGE,
}
"""The version and sha256 of the indexer, and of all that it depends on."""
_OPTIONS = {
    "strict": True,
    "target": "esnext",
    "module": "esnext",
    "moduleResolution": "bundler",
    "jsx": "preserve",
    "experimentalDecorators": True,
    "allowImportingTsExtensions": True,
    "noEmit": True,
    "types": [],
}
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


def version() -> str:
    return f"{_PACKAGES[_PROGRAM][0]} (TypeScript {_PACKAGES['typescript'][0]})"


def write_index(parsed: ParsedCorpus, workspace: Path, target: Path) -> None:
    options = _OPTIONS | {"paths": import_aliases(parsed.corpus.files)}
    settings = {"compilerOptions": options, "files": list(parsed.files)}
    (workspace / "tsconfig.json").write_text(json.dumps(settings))
    # A symbol starts at the nearest package.json, so two nameless packages would share theirs.
    for manifest in list(workspace.rglob("package.json")):
        manifest.unlink()
    (workspace / "package.json").write_text('{"name": "corpus", "version": "0.0.0"}')
    modules = installed(f"scip-typescript/{re.sub(r'[^0-9.]+', '-', version())}node", _PACKAGES)
    command = [NODE, modules / _PROGRAM / "dist/src/main.js", "index"]
    command += ["--no-progress-bar", "--max-file-byte-size", "1gb", "--output", target]
    done = run_program(command, seconds=TIME_LIMIT, cwd=workspace, env={})
    # It goes on past a file that it fails on, whose calls would then be missed in silence.
    if done.returncode or "unexpected error" in done.stderr:
        cause = re.search(r"\w*(Error|ERROR|error:).*", done.stderr + done.stdout)
        raise InputError(
            f"{parsed.corpus.folder}: scip-typescript failed "
            f"({cause[0] if cause else f'exit status {done.returncode}'}). "
            "Check that 4 GB of memory are free, or give a smaller folder."
        )


def import_aliases(files: Mapping[str, bytes]) -> dict[str, list[str]]:
    """Return `paths` for the whole corpus, without any alias that two projects use differently."""
    meanings: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for path, data in files.items():
        if path.endswith(".json"):
            for alias, places in _aliases_in(posixpath.dirname(path), _settings(path, data)):
                meanings[alias].add(tuple(f"./{posixpath.normpath(place)}" for place in places))
    return {alias: list(*found) for alias, found in sorted(meanings.items()) if len(found) == 1}


def _aliases_in(folder: str, settings: Any) -> Iterator[tuple[str, list[str]]]:
    match settings:
        case {"compilerOptions": {**options}}:
            if isinstance(base := options.get("baseUrl"), str):
                folder = posixpath.join(folder, base)
                yield "*", [posixpath.join(folder, "*")]
            paths = options.get("paths")
            for alias, places in paths.items() if isinstance(paths, dict) else []:
                if isinstance(places, list):
                    yield alias, [posixpath.join(folder, str(place)) for place in places]
        case {"name": str(name)}:
            # A package of a workspace, which the others import by its name.
            roots = [posixpath.join(folder, below) for below in ("src", "lib", "")]
            yield name, [posixpath.join(root, "index") for root in roots]
            yield f"{name}/*", [posixpath.join(root, "*") for root in roots]


def _settings(path: str, data: bytes) -> Any:
    """Read JSON that may have comments and trailing commas, or else warn and return None."""
    try:
        return json.loads(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", decode(data))))
    except ValueError as error:
        warn(f"{path}: is not JSON ({error}). Mend it, or imports by its aliases stay unresolved.")
        return None
