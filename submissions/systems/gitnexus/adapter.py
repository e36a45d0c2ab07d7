"""GitNexus names a symbol's class only inside its uid."""

import json
import re
from typing import Any

from submissions import Hit, Request, System, ToolError
from submissions.chains import classes_in, route_pattern

DEFINITIONS = ("Function", "Method", "Class", "Constructor", "Interface", "Enum")
DEFINITIONS += ("Struct", "Trait", "TypeAlias", "Union")
ROUTES = """MATCH (r:Route) WHERE r.method = '{}' AND r.name =~ '{}'
RETURN r.handlerSymbolId ORDER BY size(r.name) DESC"""
RETURN_TYPE = """MATCH (m:Method {name: $name, filePath: $path})
WHERE m.startLine <= $line AND $line <= m.endLine RETURN m.returnType"""

LINES = """WITH {} AS uids MATCH (m:Method:Constructor) WHERE m.id IN uids
RETURN list_position(uids, m.id) AS place, m.startLine AS line"""


class GitNexus(System):
    def find(self, request: Request) -> list[Hit]:
        reply = parse(self.ask(request))
        if not (request.scope_class and reply.get("candidatesTruncated")):
            return symbols(reply)
        classes = symbols(parse(self.call("context", {"name": request.scope, "kind": "Class"})))
        return [
            hit
            for path in dict.fromkeys(found.path for found in classes)
            for hit in symbols(parse(self.call("context", {"name": request.name, "file": path})))
        ]

    def read(self, request: Request) -> str:
        return self.about_target(request, "uid").get("symbol", {}).get("content", "")

    def callers(self, request: Request) -> list[Hit]:
        levels = self.about_target(request, "target_uid").get("byDepth", {})
        found = [(uid_of(row), row["filePath"]) for rows in levels.values() for row in rows]
        lines = self.lines_of([uid for uid, _ in found]) if self.settings["has_overloads"] else {}
        return [reached(uid, path, lines.get(uid)) for uid, path in found]

    callees = impact = subclasses = importers = callers

    def lines_of(self, uids: list[str]) -> dict[str, int]:
        """Give each method's first line. A row is its place in the list, and a line from 0."""
        if not uids:
            return {}
        reply = parse(self.call("cypher", {"statement": LINES.format(json.dumps(uids))}))
        rows = re.findall(r"\| (\d+) \| (\d+) \|", reply["markdown"] if reply else "")
        return {uids[int(place) - 1]: int(line) + 1 for place, line in rows}

    def returns(self, request: Request) -> list[Hit]:
        # Lines count from 0 in Cypher.
        method = {"name": request.name, "path": request.path, "line": (request.line or 1) - 1}
        reply = parse(self.ask(request, statement=RETURN_TYPE, params=method))
        rows = reply["markdown"].splitlines()[2:] if reply else []
        return classes_in(" ".join(rows), self, request)

    def handler(self, request: Request) -> list[Hit]:
        method, _, address = (request.text or "").partition(" ")
        reply = parse(self.ask(request, statement=ROUTES.format(method, route_pattern(address))))
        uids = re.findall(r"\| (\w+:(.+?):\S+) \|", reply["markdown"] if reply else "")
        return [reached(uid, path) for uid, path in uids]

    def about_target(self, request: Request, uid_argument: str) -> dict[str, Any]:
        """Where the name is ambiguous in its file, ask again for the one on the request's line."""
        reply = parse(self.ask(request))
        if reply.get("status") != "ambiguous":
            return reply
        here = [c for c in reply["candidates"] if request.path in (None, c["filePath"])]
        here = [c for c in here if c["uid"].startswith(DEFINITIONS)]
        if not here:
            return {}
        uid = min(here, key=lambda c: abs(c["line"] - (request.line or 0)))["uid"]
        return parse(self.ask(request, **{uid_argument: uid}))


def reached(uid: str, path: str, known_line: int | None = None) -> Hit:
    """impact gives no lines, except in the uid of a nested function, where they count from 0."""
    if uid.startswith("File:"):
        return Hit(path)
    line = re.search(r"@(\d+):\d+[^.]*$", uid)
    return Hit(path, int(line[1]) + 1 if line else known_line, symbol=qualname(uid))


def uid_of(row: dict[str, Any]) -> str:
    """After an incremental update a row may have lost its uid, and still give its name."""
    return row.get("uid") or row.get("id") or f"Function:{row['filePath']}:{row['name']}"


def qualname(uid: str) -> str:
    """A uid is Kind:path:Outer.name. Each name may have @line:column, and the last #arity."""
    return re.sub(r"@\d+:\d+|#\d.*", "", uid.split(":", 2)[2])


def parse(reply: str) -> dict[str, Any]:
    """The JSON that comes before its Markdown footer."""
    value = json.JSONDecoder().raw_decode(reply)[0]
    if "error" in value and not re.match(r"(Symbol|Target) '.*' not found", value["error"]):
        raise ToolError("the tool reported an error", reply)
    return value


def symbols(reply: dict[str, Any]) -> list[Hit]:
    if "error" in reply:
        return []
    found = [reply["symbol"]] if reply["status"] == "found" else reply["candidates"]
    return [as_hit(symbol) for symbol in found if uid_of(symbol).startswith(DEFINITIONS)]


def as_hit(symbol: dict[str, Any]) -> Hit:
    *owners, name = qualname(uid_of(symbol)).split(".")
    # A nested class's uid leaves out what encloses it, so it does not say that nothing does.
    top_level = "" if symbol.get("uid") and not symbol["uid"].startswith("Class") else None
    line = symbol.get("startLine") or symbol["line"]
    return Hit(symbol["filePath"], line, symbol=name, owner=owners[-1] if owners else top_level)
