"""code-review-graph names a target by its file, its nearest class and its name."""

import json
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from submissions import Hit, Request, System, ToolError
from submissions.chains import classes_in


class CodeReviewGraph(System):
    def find(self, request: Request) -> list[Hit]:
        # A package's path matches all its files, which then crowd out the definition.
        if request.scope_path and not PurePosixPath(request.scope_path).suffix:
            request = replace(request, scope=None, scope_path=None)
        reply = self.ask(request)
        # A vector always has neighbours, so a reply from vectors alone means that no name matched.
        return [] if parse(reply).get("search_mode") == "semantic" else self.hits_in(request, reply)

    def callers(self, request: Request) -> list[Hit]:
        return [self.as_hit(row) for row in self.related(request) if "file_path" in row]

    callees = subclasses = callers

    def returns(self, request: Request) -> list[Hit]:
        owner = (request.scope or "").rpartition(".")[2]
        narrow = f"{owner}.{request.name}" if owner else f"{request.path} {request.name}"
        for query in (narrow, request.name):
            for row in parse(self.ask(request, query=query))["results"]:
                here = row["name"] == request.name and row["file_path"].endswith(f"/{request.path}")
                if here and row["line_start"] <= request.line <= row["line_end"]:
                    return classes_in(row["return_type"] or "", self, request)
        return []

    def related(self, request: Request) -> list[dict[str, Any]]:
        # The request does not say which of the enclosing names are classes.
        owners = request.scope.split(".") if request.scope else []
        file = f"{self.settings['corpus']}/{request.path}"
        for prefix in dict.fromkeys([request.scope, *reversed(owners), None]):
            name = f"{prefix}.{request.name}" if prefix else request.name
            reply = parse(self.ask(request, target=f"{file}::{name}"))
            if reply["status"] == "ok":
                return reply["results"]
        return []

    def as_hit(self, row: dict[str, Any]) -> Hit:
        path = row["file_path"].removeprefix(f"{self.settings['corpus']}/")
        if row["kind"] == "File":
            return Hit(path)
        symbol, call = row["qualified_name"].partition("::")[2], row.get("call_site", {})
        return Hit(path, row["line_start"], symbol=symbol, call_line=call.get("line"))


def parse(reply: str) -> dict[str, Any]:
    value = json.loads(reply)
    if value["status"] not in ("ok", "not_found", "ambiguous"):
        raise ToolError("the tool reported an error", reply)
    return value
