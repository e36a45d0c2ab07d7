"""This adapter answers each operation with the standard requests of a language server."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from groundtruth.languages import language_of
from submissions.chains import classes_in
from submissions.formats.system import Hit, Request, System, Unsupported
from submissions.replies.find_policy import apply_find_policy
from submissions.transports.lsp_documents import NameNotWritten

_SYMBOLS, _OUTLINE = "workspace/symbol", "textDocument/documentSymbol"
_DEFINITION, _REFERENCES = "textDocument/definition", "textDocument/references"
_CALLS, _TYPES = "textDocument/prepareCallHierarchy", "textDocument/prepareTypeHierarchy"
_HOVER, _RENAME = "textDocument/hover", "workspace/willRenameFiles"

WAYS = {
    "find": [[_SYMBOLS]],
    "definition": [[_DEFINITION]],
    "callers": [[_CALLS], [_REFERENCES]],
    "callees": [[_CALLS]],
    "impact": [[_CALLS], [_REFERENCES, _OUTLINE]],
    "subclasses": [[_TYPES], [_REFERENCES, _OUTLINE]],
}
"""The requests that each operation needs. The first list that the server offers is used."""

# The protocol numbers these from 1.
_KINDS = (
    *("file", "module", "namespace", "package", "class", "method", "property", "field"),
    *("constructor", "enum", "interface", "function", "variable", "constant", "string", "number"),
    *("boolean", "array", "object", "key", "null", "enummember", "struct", "event", "operator"),
    "typeparameter",
)
_CLASSES = {"class", "enum", "interface", "struct"}
_FUNCTIONS = {"function", "method", "constructor"}
_CONTAINERS = {"file", "module", "namespace", "package"}
_UNNAMED = re.compile(r"\(\w+\)")
"""The label of a function with no name, such as `(lambda)`. It is part of the one around it."""

Json = dict[str, Any]
Position = tuple[int, int]


@dataclass(frozen=True)
class Symbol:
    """A symbol is a named thing that a reply describes. Positions are the server's own."""

    path: str
    name: str
    kind: str
    start: Position
    end: Position
    named_at: Position
    owner: str | None
    item: Json | None = None
    """This is the server's own item for a caller, where the reply does not place its name."""

    @property
    def hit(self) -> Hit:
        return Hit(self.path, self.named_at[0] + 1, symbol=self.name, owner=self.owner)

    @property
    def at(self) -> Json:
        if self.item:
            return {"item": self.item}
        return {"path": self.path, "line": self.named_at[0] + 1, "name": self.name, "defined": True}


class LanguageServer(System):
    """An operation whose table names a `tool` makes that request, as with any other transport."""

    def find(self, request: Request) -> list[Hit]:
        rules = self._tool.operations[request.operation]
        if rules.tool not in (None, _SYMBOLS) or rules.pattern or rules.results:
            return super().find(request)
        reply = self.ask(request) if rules.tool else self.call(_SYMBOLS, {"query": request.name})
        found = self._symbols(_as_rows(reply), request)
        exact = [symbol for symbol in found if symbol.name == request.name]
        # An import or a variable may bear the name, but so may a function that a variable holds.
        defined = [symbol for symbol in exact if symbol.kind in _CLASSES | _FUNCTIONS]
        for namesakes in filter(None, [defined, [s for s in exact if s not in defined]]):
            owned = self._with_owners(namesakes, request.scope_path) if request.scope else namesakes
            if apply_find_policy(request, hits := [symbol.hit for symbol in owned]):
                return hits
        return [] if exact else [symbol.hit for symbol in found]

    def definition(self, request: Request) -> list[Hit]:
        if self._has_own_call(request):
            return super().definition(request)
        places = self._places(self._rows(_DEFINITION, at=_at(request)))
        return [Hit(path, line + 1) for path, (line, _) in places]

    def callers(self, request: Request) -> list[Hit]:
        if self._has_own_call(request):
            return super().callers(request)
        return self._reaching(request, 1)

    def impact(self, request: Request) -> list[Hit]:
        if self._has_own_call(request):
            return super().impact(request)
        return self._reaching(request, request.depth or 1)

    def callees(self, request: Request) -> list[Hit]:
        if self._has_own_call(request):
            return super().callees(request)
        calls = self._follow(self._rows(_CALLS, at=_at(request)), "callHierarchy/outgoingCalls")
        return [symbol.hit for symbol in self._symbols((call["to"] for call in calls), request)]

    def subclasses(self, request: Request) -> list[Hit]:
        if self._has_own_call(request):
            return super().subclasses(request)
        try:
            rows = self._follow(self._rows(_TYPES, at=_at(request)), "typeHierarchy/subtypes")
        except Unsupported:
            return [symbol.hit for symbol in self._classes_that_name(_at(request))]
        return [symbol.hit for symbol in self._symbols(rows, request)]

    def importers(self, request: Request) -> list[Hit]:
        """The protocol has no request for this, so system.toml names one of two that can serve."""
        rules = self._tool.operations[request.operation]
        if rules.tool == _RENAME:
            return [Hit(path) for path in self._edited_by_renaming(request.path or "")]
        if rules.tool != _REFERENCES:
            return super().importers(request)
        draft = rules.arguments.get("at", {}).get("path")
        places = self._places(_as_rows(self.ask(request)))
        return [Hit(path, line + 1) for path, (line, _) in places if path != draft]

    def returns(self, request: Request) -> list[Hit]:
        """A hover names the classes and gives no places, so each is then looked up."""
        if self._tool.operations[request.operation].tool != _HOVER:
            return super().returns(request)
        hovers = [_text_of(row["contents"]) for row in _as_rows(self.ask(request))]
        return classes_in(" ".join(map(_result_type, hovers)), self, request)

    def _edited_by_renaming(self, path: str) -> list[str]:
        """Return the files whose imports would have to change. The edits are never made."""
        module, language = Path(self.settings["corpus"], path), language_of(path)
        module = module.parent if language and module.stem in language.folder_modules else module
        renamed = module.with_stem(f"{module.stem}_renamed")
        edits = self._rows(_RENAME, files=[{"oldUri": module.as_uri(), "newUri": renamed.as_uri()}])
        uris = [uri for edit in edits for uri in edit.get("changes") or {}]
        return [file for uri in uris if (file := self._path(uri))]

    def _reaching(self, request: Request, depth: int) -> list[Hit]:
        """Return the lines that call the target, then those that call the code around them."""
        hits: list[Hit] = []
        asking, asked = [_at(request)], [_at(request)]
        outlines: dict[str, list[Symbol]] = {}
        for steps_left in reversed(range(depth)):
            found = []
            for at in asking:
                try:
                    found += self._sites(at)
                except NameNotWritten:
                    # A server may make up a caller, as gopls does `init` for a package's variables.
                    if at == _at(request):
                        raise
            hits += [Hit(path, line + 1) for path, (line, _), _ in found]
            asking = []
            for path, position, caller in found if steps_left else ():
                for symbol in self._called_as(path, position, caller, outlines):
                    if symbol.at not in asked:
                        asked.append(symbol.at)
                        asking.append(symbol.at)
        return hits

    def _sites(self, at: Json) -> list[tuple[str, Position, Symbol | None]]:
        """Return each place that calls it, with the caller if the reply names one."""
        calls = None
        with suppress(Unsupported):
            # A server may have no hierarchy for some functions, such as those in an object.
            if items := [at["item"]] if "item" in at else self._rows(_CALLS, at=at):
                calls = self._follow(items, "callHierarchy/incomingCalls")
        if calls is None:
            return [(path, position, None) for path, position in self._references(at)]
        sites: list[tuple[str, Position, Symbol | None]] = []
        first_items: dict[tuple[str, Position], Json] = {}
        for call in calls:
            positions = [_position(r["start"]) for r in call["fromRanges"]]
            for caller in self._symbols([call["from"]]):
                # jdtls lists a caller once for each call, and selects the call and not the name.
                if caller.named_at in positions:
                    item = first_items.setdefault((caller.path, caller.start), call["from"])
                    caller = replace(caller, item=item)
                sites += [(caller.path, place, caller) for place in positions or [caller.named_at]]
        return sites

    def _called_as(
        self, path: str, position: Position, caller: Symbol | None, known: dict[str, list[Symbol]]
    ) -> list[Symbol]:
        """Return the function around a call. A constructor is called by its class's name too."""
        language = language_of(path)
        constructors = language.constructors if language else ()
        if caller and caller.name not in constructors and not _UNNAMED.fullmatch(caller.name):
            is_named = caller.name.replace("$", "_").lstrip("#").isidentifier()
            return [caller] if is_named and caller.kind not in _CONTAINERS else []
        try:
            known[path] = known[path] if path in known else self._outline(path)
        except Unsupported:
            if caller:
                return [caller]
            raise
        around = [s for s in _around(known[path], position) if s.name.isidentifier()]
        if any(symbol.named_at == position for symbol in around) and not caller:
            return []  # It is an import or an override, which declares the name and calls nothing.
        # At a file's top level, a variable may hold the function.
        functions = [s for s in around if s.kind in _FUNCTIONS] or [
            s for s in around if s.kind not in _CLASSES | _CONTAINERS and s.named_at < position
        ]
        if functions and functions[-1].name in constructors:
            return [functions[-1], *[s for s in around if s.kind in _CLASSES][-1:]]
        return functions[-1:]

    def _classes_that_name(self, at: Json) -> Iterator[Symbol]:
        """A base class is a reference between a class's name and its first member."""
        by_file: dict[str, list[Position]] = defaultdict(list)
        for path, position in self._references(at):
            by_file[path].append(position)
        for path, positions in by_file.items():
            outline = self._outline(path)
            for position in positions:
                begun = [s for s in outline if s.start <= position and s.kind != "typeparameter"]
                last = max(begun, key=lambda symbol: symbol.start, default=None)
                if last and last.kind in _CLASSES and last.named_at < position <= last.end:
                    yield last

    def _references(self, at: Json) -> list[tuple[str, Position]]:
        """Some servers list the declaration although they are asked not to."""
        places = self._places(self._rows(_REFERENCES, at=at, context={"includeDeclaration": False}))
        own = [p for p in places if (p[0], p[1][0] + 1) == (at["path"], at["line"])]
        return [place for place in places if place not in own[:1]]

    def _with_owners(self, namesakes: list[Symbol], folder: str | None) -> list[Symbol]:
        """Where the reply does not say which class holds a symbol, its file's outline does."""
        inside = [
            s for s in namesakes if not folder or PurePosixPath(s.path).is_relative_to(folder)
        ]
        unknown = dict.fromkeys(s.path for s in inside if s.owner is None)
        try:
            outline = [symbol for path in unknown for symbol in self._outline(path)]
        except Unsupported:
            return namesakes

        def described(one: Symbol) -> Symbol:
            same = [s for s in outline if (s.path, s.name) == (one.path, one.name)]
            return next(reversed(_around(same, one.named_at)), one)

        return [described(symbol) for symbol in namesakes]

    def _outline(self, path: str) -> list[Symbol]:
        def walk(rows: Sequence[Json], owner: str) -> Iterator[Symbol]:
            for row in rows:
                symbol = _symbol(row, path)
                yield symbol if "location" in row else replace(symbol, owner=symbol.owner or owner)
                yield from walk(row.get("children") or [], symbol.name)

        symbols = list(walk(self._rows(_OUTLINE, at={"path": path}), ""))
        # Some servers list each imported name as a class or function that spans the whole import.
        spans = Counter((symbol.start, symbol.end) for symbol in symbols)
        return [symbol for symbol in symbols if spans[symbol.start, symbol.end] == 1]

    def _symbols(self, rows: Iterable[Json], request: Request | None = None) -> list[Symbol]:
        skipped = self._tool.operations[request.operation].skip_kinds if request else []
        located = [(row, self._path(row.get("location", row)["uri"])) for row in rows]
        symbols = [_symbol(row, path) for row, path in located if path]
        return [symbol for symbol in symbols if symbol.kind not in map(str.lower, skipped)]

    def _places(self, rows: Iterable[Json]) -> list[tuple[str, Position]]:
        return [
            (path, _position((row.get("targetSelectionRange") or row["range"])["start"]))
            for row in rows
            if (path := self._path(row.get("targetUri") or row["uri"]))
        ]

    def _path(self, uri: str) -> str | None:
        """A server also knows the standard library, which no query asks about."""
        parts, root = urlsplit(uri), self.settings["corpus"]
        path = PurePosixPath(unquote(parts.path))
        is_inside = parts.scheme == "file" and path.is_relative_to(root)
        return str(path.relative_to(root)) if is_inside else None

    def _follow(self, items: list[Json], method: str) -> list[Json]:
        return [row for item in items for row in self._rows(method, item=item)]

    def _rows(self, method: str, **parameters: Any) -> list[Json]:
        return _as_rows(self.call(method, parameters))

    def _has_own_call(self, request: Request) -> bool:
        return bool(self._tool.operations[request.operation].tool)


def _as_rows(reply: str) -> list[Json]:
    result = json.loads(reply)
    return result if isinstance(result, list) else [] if result is None else [result]


def _text_of(contents: str | Json | list[str | Json]) -> str:
    if isinstance(contents, list):
        return "\n".join(map(_text_of, contents))
    return contents if isinstance(contents, str) else contents["value"]


def _result_type(hover: str) -> str:
    """Return what follows the signature's arrow. A parameter's type may have an arrow too."""
    signature = "".join(re.findall(r"(?s)```\w*\n(.*?)```", hover)[:1]) or hover
    depth = 0
    for mark in re.finditer(r"[][()]|->", signature):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "->" and not depth:
            return signature[mark.end() :].partition("\n")[0]
    return ""


def _at(request: Request) -> Json:
    at = {"path": request.path, "line": request.line, "name": request.name}
    return at | {"defined": request.operation != "definition"}


def _position(position: Json) -> Position:
    return position["line"], position["character"]


def _around(symbols: Iterable[Symbol], position: Position) -> list[Symbol]:
    """Return the symbols that hold a position, outermost first."""
    return sorted((s for s in symbols if s.start <= position <= s.end), key=lambda s: s.start)


def _symbol(row: Json, path: str) -> Symbol:
    whole = row.get("location", row)["range"]
    *qualifiers, name = _words(row["name"]) or [row["name"]]
    # The JVM writes a nested class as `Outer$Inner`.
    container = _words(re.sub(r"(?<=\w)\$(?=[A-Z])", ".", row.get("containerName") or ""))
    # Some servers give the symbol's own qualified name as its container.
    if len(container) > 1 and container[-1] == name:
        container.pop()
    return Symbol(
        path=path,
        name=name,
        kind=dict(enumerate(_KINDS, 1)).get(row["kind"], ""),
        start=_position(whole["start"]),
        end=_position(whole["end"]),
        named_at=_position((row.get("selectionRange") or whole)["start"]),
        owner=next(reversed(qualifiers or container), None),
    )


def _words(label: str) -> list[str]:
    """Return a label's names: `(*Cart).Add` and `Cart<T>.add(int) : void` each hold two."""
    if _UNNAMED.fullmatch(label):
        return [label]
    plain = re.sub(r"(?<=[\w$>\]])\(.*", "", label)
    plain = re.sub(r"(?<=\w)(<.*>|\[.*])", "", plain)
    return [word.strip("(*)") for word in re.split(r"::|[./]", plain) if word]
