"""Every system's hits for `find` are filtered by the same rules, which are kept here."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from submissions.formats.system import Hit, Request

_SEPARATOR = re.compile(r"::|[./]|(?<=[\w$])#")


def apply_find_policy(request: Request, hits: list[Hit]) -> list[Hit]:
    """Keep the tool's order; drop near names if it gave an exact one, then what is out of scope."""
    if any(_name(hit) == request.name for hit in hits):
        hits = [hit for hit in hits if _name(hit) in (request.name, None)]
    return [hit for hit in hits if _may_be_in_scope(request, hit)][: request.limit]


def split_symbol(symbol: str) -> tuple[str | None, str]:
    """Return the owner, if any, and the name: `Outer.Client.get` is (`Client`, `get`)."""
    *owners, name = _SEPARATOR.split(symbol)
    return (owners[-1] if owners else None), name


def module_paths(files: Iterable[str]) -> dict[str, str]:
    """Map each dotted name that could mean a file or folder to the shallowest path it fits."""
    paths: dict[str, str] = {}
    for file in sorted(map(PurePosixPath, files), key=lambda file: (len(file.parts), file)):
        words = file.with_suffix("").parts
        for end in range(1, len(words) + 1):
            path = "/".join(file.parts[:end])
            for start in range(end):
                name = ".".join(words[start:end])
                if name not in paths or path.count("/") < paths[name].count("/"):
                    paths[name] = path
    return paths


def _name(hit: Hit) -> str | None:
    return split_symbol(hit.symbol)[1] if hit.symbol else None


def _may_be_in_scope(request: Request, hit: Hit) -> bool:
    owner = hit.owner if hit.owner is not None else split_symbol(hit.symbol or "")[0]
    if not request.scope_path:
        return request.scope is None or owner in (request.scope, None)
    # A method belongs to its class, not to the module. But `api.get` may only name its file.
    in_a_class = owner and owner not in PurePosixPath(hit.path).with_suffix("").parts
    return f"{hit.path}/".startswith(f"{request.scope_path}/") and not in_a_class
