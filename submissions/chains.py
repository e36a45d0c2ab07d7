"""A chain answers one operation through a tool's others, in the same way for every system."""

import posixpath
import re
from dataclasses import replace
from pathlib import PurePosixPath

from groundtruth.languages import LANGUAGES
from submissions.formats.predictions import MAX_HITS
from submissions.formats.system import Hit, Request, System
from submissions.replies.find_policy import apply_find_policy, split_symbol

_CONSTRUCTORS = {name for language in LANGUAGES.values() for name in language.constructors}
_NOT_CLASSES = {
    *("None", "Any", "Optional", "Union", "Type", "Callable", "Literal", "Annotated", "Self"),
    *("List", "Dict", "Set", "Tuple", "Iterable", "Iterator", "Sequence", "Mapping", "Coroutine"),
    *("CoroutineType", "Awaitable", "Generator", "Unknown"),
}


def definition_through_callees(system: System, request: Request) -> list[Hit]:
    """Return the enclosing function's callees of that name, those on the call's line first."""
    scope, _, name = (request.scope or "").rpartition(".")
    enclosing = Request(
        operation="callees",
        name=name,
        scope=scope or None,
        path=request.path,
        line=request.scope_line,
        limit=MAX_HITS,
    )
    named = [hit for hit in system.callees(enclosing) if request.name in _called_as(hit)]
    return sorted(named, key=lambda hit: abs((hit.call_line or 0) - (request.line or 0)))


def impact_through_callers(system: System, request: Request) -> list[Hit]:
    """Ask for the callers, then for the callers of each, by the names that the replies give."""
    reached: list[Hit] = []
    asking = [replace(request, operation="callers", depth=None)]
    asked = set(asking)
    for _ in range(request.depth or 1):
        found = [hit for target in asking for hit in system.callers(target)]
        reached += found
        targets = dict.fromkeys(_as_target(hit) for hit in found if hit.symbol)
        asking = [target for target in targets if target not in asked]
        asked.update(asking)
    return reached


def classes_in(annotation: str, system: System, request: Request) -> list[Hit]:
    """Look up each class that a return type names: of namesakes, the nearest by path."""
    hits = []
    for name in dict.fromkeys(re.findall(r"\b_*[A-Z]\w*\b(?!\.)", annotation)):
        if name not in _NOT_CLASSES:
            lookup = Request(operation="find", name=name)
            found = apply_find_policy(lookup, system.find(lookup))
            exact = [hit for hit in found if split_symbol(hit.symbol or name)[1] == name]
            hits += sorted(exact, key=lambda hit: _distance(hit, request))[:1]
    return hits


def is_import_of(request: Request, importer: str, written: str) -> bool:
    """Say whether a dotted name, quoted from `importer`, is the module or one of its members."""
    name, module = written.lstrip("."), request.name
    if dots := len(written) - len(name):
        name = ".".join([*importer.split("/")[:-dots], *filter(None, [name])])
        file = PurePosixPath(request.path or "").with_suffix("")
        module = ".".join(file.parts).removesuffix(".__init__")
    return module in (name, name.rpartition(".")[0])


def route_pattern(address: str) -> str:
    """Return a pattern for the paths under which a tool may know the address.

    Either side may lack a prefix that the other has, and the two name parameters differently.
    """
    parts = re.sub(r"\{.*?}", "[{][^/]*[}]", address).split("/")[1:]
    endings = ["/" + "/".join(parts[start:]) for start in range(len(parts))]
    return f"(.*{'|'.join(endings)})"


def _distance(hit: Hit, request: Request) -> tuple[bool, int]:
    """A method that bears the name of a class comes after the class."""
    shared = posixpath.commonpath([hit.path, request.path or ""])
    return bool(hit.owner), -len(shared)


def _called_as(hit: Hit) -> set[str | None]:
    owner, name = split_symbol(hit.symbol or "")
    return {name, hit.owner or owner} if name in _CONSTRUCTORS else {name}


def _as_target(hit: Hit) -> Request:
    *scope, name = (hit.symbol or "").split(".")
    if name in ("__init__", "constructor") and scope:
        name = scope.pop()
    return Request(
        operation="callers",
        name=name,
        scope=".".join(scope) or None,
        path=hit.path,
        line=hit.start_line,
        limit=MAX_HITS,
    )


THROUGH = {
    ("definition", "callees"): definition_through_callees,
    ("impact", "callers"): impact_through_callers,
}
