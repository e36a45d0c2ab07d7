"""CodeGraphContext is asked in Cypher wherever its other calls cannot name the target."""

import json
from typing import Any

from submissions import Hit, Request, System, ToolError
from submissions.chains import is_import_of

SCOPED = """MATCH (d {{name: '{name}'}}) WHERE ({kinds}) AND d.path STARTS WITH {path}
OPTIONAL MATCH (o)-[:CONTAINS]->(d) WHERE o:Class OR o:Function OR o:Struct OR o:Trait OR o:Enum
WITH d, coalesce(o.name, split(d.class_context, '<')[0], '') AS owner WHERE owner = '{owner}'
RETURN d.name AS name, d.path AS path, d.line_number AS line_number"""

TYPED = """MATCH (d {{name: '{name}'}}) WHERE {kinds}
RETURN d.name AS name, d.path AS path, d.line_number AS line_number"""

AT_LINE = "MATCH (t {{name: '{name}', path: {path}, line_number: {line}}})"
NEAREST_ABOVE = """MATCH (t:Function {{name: '{name}', path: {path}}}) WHERE t.line_number <= {line}
WITH t ORDER BY t.line_number DESC LIMIT 1"""

RELATED = """{target}
MATCH (t){edge}(d) WHERE d:Function OR d:Class
RETURN DISTINCT d.name AS name, d.path AS path, d.line_number AS line_number{more}"""
CALLS = "CALLS|HEURISTIC_CALLS"


class CodeGraphContext(System):
    def find(self, request: Request) -> list[Hit]:
        types = self.settings["other_types"]
        if request.scope:
            kinds = " OR ".join(filter(None, ["d:Function OR d:Class", types]))
            path = json.dumps(f"{self.settings['corpus']}/{request.scope_path or ''}")
            owner = request.scope_class or ""
            return self.cypher(
                SCOPED.format(name=request.name, kinds=kinds, owner=owner, path=path)
            )
        hits = named(self.ask(request))
        if types and not any(hit.symbol == request.name for hit in hits):
            hits = self.cypher(TYPED.format(name=request.name, kinds=types)) or hits
        near = {"query": request.name, "fuzzy_search": True, "edit_distance": 1}
        return hits or named(self.call("find_code", near))

    def cypher(self, query: str) -> list[Hit]:
        return as_hits(results(self.call("execute_cypher_query", {"cypher_query": query})))

    def read(self, request: Request) -> str:
        rows = results(self.ask(request))["functions_by_name"]
        line = request.line
        if line and self.settings["starts_above_name"]:
            line = max((r["line_number"] for r in rows if r["line_number"] <= line), default=line)
        return "\n".join(r["source"] or "" for r in rows if line in (None, r["line_number"]))

    def callers(self, request: Request) -> list[Hit]:
        return self.related(request, f"<-[:{CALLS}]-")

    def callees(self, request: Request) -> list[Hit]:
        return self.related(request, f"-[c:{CALLS}]->", ", c.line_number AS call_line")

    def impact(self, request: Request) -> list[Hit]:
        return self.related(request, f"<-[:{CALLS}*1..{request.depth}]-")

    def subclasses(self, request: Request) -> list[Hit]:
        rows = results(self.ask(request))["results"]["child_classes"]
        return [Hit(row["child_file_path"], row["child_line_number"]) for row in rows]

    def importers(self, request: Request) -> list[Hit]:
        # It keeps imports as they are written, so only the last part also finds relative ones.
        last = (request.name or "").rpartition(".")[2]
        return [
            Hit(row["file_relative_path"])
            for row in results(self.ask(request, target=last))["results"]
            for one in row["imports"]
            if is_import_of(request, row["file_relative_path"], one["full_import_name"] or "")
        ]

    def related(self, request: Request, edge: str, more: str = "") -> list[Hit]:
        path = json.dumps(f"{self.settings['corpus']}/{request.path}")
        match = NEAREST_ABOVE if self.settings["starts_above_name"] else AT_LINE
        target = match.format(name=request.name, path=path, line=request.line)
        return self.cypher(RELATED.format(target=target, edge=edge, more=more))


def results(reply: str) -> Any:
    value = json.loads(reply)
    if not value.get("success"):
        raise ToolError("the tool reported an error", reply)
    return value["results"]


def named(reply: str) -> list[Hit]:
    found = results(reply)
    return as_hits(found["functions_by_name"] + found["classes_by_name"])


def as_hits(rows: list[dict[str, Any]]) -> list[Hit]:
    return [
        Hit(row["path"])
        if row["name"] == "<module>"
        else Hit(
            row["path"], row["line_number"], symbol=row["name"], call_line=row.get("call_line")
        )
        for row in rows
    ]
