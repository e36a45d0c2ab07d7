"""This module tells a folder's own TypeScript and JavaScript from bundles and build output."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

REASON = "taken for a bundle or for build output"

_WRITTEN_BY_TOOLS = re.compile(r"\.(js|jsx|mjs|cjs|d\.[mc]?ts)$")
_SETTINGS = re.compile(r"(^|/)(package|[tj]sconfig[^/]*)\.json$")
_BUNDLE_PATH = re.compile(
    r"[.-](min|bundle|chunk|umd)\.[mc]?js$"
    r"|(^|/)(dist|vendors?|third_party|bower_components|storybook-static|lcov-report|_next)/"
)
_BUNDLE_TEXT = re.compile(
    rb"^(//[#@] sourceMappingURL=|/\*{6}/ |var __(defProp|commonJS|toESM) = "
    rb"|Object\.defineProperty\(exports, \"__esModule\")",
    re.MULTILINE,
)
_OUT_DIR = re.compile(rb'^(?:(?!//).)*?"(?:outDir|declarationDir)"\s*:\s*"([^"]+)"', re.MULTILINE)
_MINIFIED_LINE = 500
"""A file whose lines are longer than this on average is minified."""


def built_files(paths: Sequence[str], read: Callable[[str], bytes]) -> set[str]:
    """Return the files that a tool wrote, or that were copied from another project."""
    known = set(paths)
    folders = tuple(_output_folders(paths, read))
    return {
        path
        for path in paths
        if _WRITTEN_BY_TOOLS.search(path)
        and (
            path.startswith(folders)
            or _BUNDLE_PATH.search(path)
            or any(_WRITTEN_BY_TOOLS.sub(end, path) in known for end in (".ts", ".tsx", ".mts"))
            or _is_bundle(read(path))
        )
    }


def is_needed(path: str, data: bytes) -> bool:
    """Tell whether a file is source or settings. A tsconfig may extend a JSON file of any name."""
    if not path.endswith(".json") or _SETTINGS.search(path):
        return True
    return b'"compilerOptions"' in data or (b'"extends"' in data and "config" in path)


def _output_folders(paths: Sequence[str], read: Callable[[str], bytes]) -> Iterator[str]:
    """Yield each folder that a tsconfig writes to, and the usual ones beside a `src` folder."""
    for path in filter(_SETTINGS.search, paths):
        home = posixpath.dirname(path)
        for written in _OUT_DIR.findall(read(path)):
            folder = posixpath.normpath(posixpath.join(home, written.decode(errors="replace")))
            if not f"{home}/".startswith(f"{folder}/"):
                yield f"{folder}/"
    parents = {parent for path in paths for parent in PurePosixPath(path).parents}
    for source in (parent for parent in parents if parent.name == "src"):
        yield from (f"{source.with_name(name)}/" for name in ("build", "out", "coverage"))


def _is_bundle(data: bytes) -> bool:
    return len(data) > _MINIFIED_LINE * (data.count(b"\n") + 1) or bool(_BUNDLE_TEXT.search(data))
