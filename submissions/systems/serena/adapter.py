"""Serena takes name paths, and gives references, of which only some are calls."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from submissions import Hit, Request, System, ToolError
from submissions.chains import classes_in

NO_SYMBOL = "No symbol matching"
MARKED = re.compile(r"^\s*>\s*(\d+):(.*)$", re.MULTILINE)
# What may come before a base: on the class line, or one level in where a header runs on.
BEFORE_A_BASE = r"^(\s*class \w+.*[(,]\s*| {4})([\w.]+(\[.*\])?,\s*)*(\w+\.)*"
MAY_HOLD_JSX = (".tsx", ".jsx", ".js")
VALUES = ("Property", "Variable", "Constant")
VARIABLE = 13  # as language servers number the kinds of symbol
NAME = re.compile(r"#?\w+")
STARTS_A_FUNCTION = re.compile(r"= (async )?(function\b|\w+ =>|[(<].*=>|\($|<)")
IMPL = re.compile(r"impl (?:.* for )?(?:&('\w+ )?|mut |dyn )*(?:\w+::)*(?P<type>\w+)")

RECEIVER = re.compile(r"func \((?:\w+ +)?\*?(?P<type>\w+)")


class Serena(System):
    @property
    def known_paths(self) -> str:
        """Which name paths a request can spell in this language: all, most or unscoped."""
        return self.settings["known_name_paths"]

    def find(self, request: Request) -> list[Hit]:
        if self.known_paths == "all":
            return super().find(request)
        bare = self.known_paths == "unscoped" and request.scope_class
        asked = replace(request, scope=None) if bare else request
        language = self.settings["language"]
        hits = self.found(asked, **({"include_body": True} if bare and language == "go" else {}))
        if language == "java" and not hits:
            # A generic class is named with its parameters, as in `Box<T>`.
            near = self.found(replace(request, scope=None), substring_matching=True)
            return [hit for hit in near if hit.symbol == request.name]
        return hits

    def found(self, request: Request, **more: bool) -> list[Hit]:
        reply = self.ask(request, include_kinds=json.loads(self.settings["kinds"]), **more)
        return [as_hit(symbol) for symbol in definitions(json.loads(reply))]

    def definition(self, request: Request) -> list[Hit]:
        # It finds a position by a regular expression, so this one counts lines.
        regex = rf"\A(?:[^\n]*\n){{{(request.line or 1) - 1}}}[^\n]*?\b({request.name})\b"
        return self.hits_in(request, self.ask(request, regex=regex))

    def read(self, request: Request) -> str:
        if self.known_paths != "all":
            return "\n".join(s["body"] for s in self.look_up(request, include_body=True))
        return "\n".join(symbol["body"] for symbol in self.symbols(request))

    def callers(self, request: Request) -> list[Hit]:
        call = re.compile(rf"(?<!def )(?<!class )(?<!\w){request.name}{self.settings['call']}")
        element = re.compile(rf"(?<!\w)<(\w+\.)*{request.name}\b")
        return [
            hit
            for hit, text in self.references(request)
            if call.search(text) or (hit.path.endswith(MAY_HOLD_JSX) and element.search(text))
        ]

    def subclasses(self, request: Request) -> list[Hit]:
        base = re.compile(rf"{BEFORE_A_BASE}{request.name}\b(?![.(])")
        return [hit for hit, text in self.references(request) if base.search(text)]

    def returns(self, request: Request) -> list[Hit]:
        hovers = [symbol.get("info") or "" for symbol in self.symbols(request)]
        types = [re.search(r"\)\s*->([^`]*)```", hover) for hover in hovers]
        return classes_in(" ".join(found[1] for found in types if found), self, request)

    def edit(self, request: Request) -> None:
        if request.text:
            # A symbol's body starts at its `def`, after any indentation.
            self.ask(request, name_path=name_path(request), body=request.text.strip())
        else:
            target = {"name_path_pattern": name_path(request), "relative_path": request.path}
            self.call("safe_delete_symbol", target)

    def symbols(self, request: Request) -> list[dict[str, Any]]:
        return json.loads(self.ask(request, name_path_pattern=name_path(request)))

    def look_up(self, request: Request, include_body: bool = False) -> list[dict[str, Any]]:
        """The target, by its bare name and its line, for where its name path cannot be known."""
        arguments = {
            "name_path_pattern": request.name,
            "relative_path": request.path or "",
            "include_kinds": json.loads(self.settings["kinds"]),
            "include_body": include_body,
        }
        found = json.loads(self.call("find_symbol", arguments))
        if not request.line:
            return definitions(found)
        spans = [(symbol["body_location"], symbol) for symbol in found]
        return [s for at, s in spans if at["start_line"] < request.line <= at["end_line"] + 1][-1:]

    def ask_about(self, request: Request) -> str:
        if not (self.known_paths == "unscoped" and request.scope):
            try:
                reply = self.ask(request, name_path=name_path(request))
                if self.known_paths == "all" or NO_SYMBOL not in reply[:200]:
                    return reply
            except ToolError as error:
                if "Found multiple" not in error.detail:
                    raise
        found = self.look_up(request)
        return self.ask(request, name_path=f"/{found[0]['name_path']}") if found else NO_SYMBOL

    def references(self, request: Request) -> Iterator[tuple[Hit, str]]:
        reply = self.ask_about(request)
        files = {} if NO_SYMBOL in reply[:200] else json.loads(reply)
        for path, kinds in files.items():
            for kind, reference in ((k, one) for k, found in kinds.items() for one in found):
                holder = self.holder(kind, reference)
                for line, text in MARKED.findall(reference["content_around_reference"]):
                    yield Hit(path, int(line) + 1, symbol=holder), text

    def holder(self, kind: str, reference: dict[str, Any]) -> str | None:
        """Name the definition around a reference. Serena may name a local or a callback."""
        if kind == "File":
            return None
        parts = re.sub(r"\[\d+]", "", reference["name_path"]).split("/")
        values_define = VARIABLE in json.loads(self.settings["kinds"])
        if kind in VALUES and not (values_define and may_be_function(reference)):
            parts.pop()
        names = [impl["type"] if (impl := IMPL.match(part)) else part for part in parts]
        return ".".join(name for name in names if NAME.fullmatch(name)) or None


def may_be_function(value: dict[str, Any]) -> bool:
    """A value may be an arrow function, unless its first line is quoted and shows otherwise."""
    line = value["body_location"]["start_line"]
    first = re.search(rf"^[\s.>]*{line}:(.*)$", value["content_around_reference"], re.MULTILINE)
    return not first or bool(STARTS_A_FUNCTION.search(first[1]))


def definitions(symbols: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [symbol for symbol in symbols if symbol["kind"] not in VALUES] or symbols


def as_hit(symbol: dict[str, Any]) -> Hit:
    parts = re.sub(r"\[\d+]", "", symbol["name_path"]).split("/")
    *owners, name = (re.sub(r"^(\w+)<.*>$", r"\1", part) for part in parts)
    owner = owners[-1] if owners else ""
    impl = IMPL.match(owner) or RECEIVER.match(symbol.get("body", ""))
    at = symbol["body_location"]
    start, end = at["start_line"] + 1, at["end_line"] + 1
    return Hit(symbol["relative_path"], start, end, name, impl["type"] if impl else owner)


def name_path(request: Request) -> str:
    if not request.path:
        return request.name or ""
    return "/" + ".".join(filter(None, [request.scope, request.name])).replace(".", "/")
