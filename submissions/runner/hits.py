"""This module gets a request's hits from the adapter, and applies the rules that hold for all."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from submissions.chains import THROUGH
from submissions.formats.config import Operation
from submissions.formats.system import Hit, Request, System, ToolError
from submissions.replies.find_policy import apply_find_policy
from submissions.replies.places import CorpusPaths
from submissions.replies.prose import paths_named
from submissions.replies.reader import UNREADABLE, check_reply, means_empty
from submissions.replies.shown_lines import shown_lines
from submissions.runner.connection import Connection

NO_FILE = "(no file)"


def hits_for(system: System, request: Request, connection: Connection, corpus: Path) -> list[Hit]:
    rules = connection.operations[request.operation]
    if request.operation == "read":
        return _lines_of(system.read(request), request, rules, connection, corpus)
    if request.operation in ("edit", "remember"):
        getattr(system, request.operation)(request)
        for call in connection.calls:
            check_reply(call["reply"], rules)
        if rules.approval:
            approves(connection.calls, rules)
        return []
    if rules.through:
        hits = THROUGH[request.operation, rules.through](system, request)
    else:
        hits = getattr(system, request.operation)(request)
    hits = [_checked(hit, connection.paths) for hit in hits]
    if request.operation == "find":
        return apply_find_policy(request, hits)
    return list(dict.fromkeys(hits))[: request.limit]


def approves(calls: list[dict[str, Any]], rules: Operation) -> bool:
    """Read the verdict of a tool that only checks an edit. A reply with none is an error."""
    reply = calls[-1]["reply"] if calls else ""
    if rules.refusal and re.search(rules.refusal, reply):
        return False
    if rules.approval and re.search(rules.approval, reply):
        return True
    raise ToolError("the reply is neither a known approval nor a known refusal", reply)


def _lines_of(
    text: str, request: Request, rules: Operation, connection: Connection, corpus: Path
) -> list[Hit]:
    named = [request.path] if request.path else []
    named += [p for call in connection.calls for p in paths_named(call["reply"], connection.paths)]
    files = {p: (corpus / p).read_bytes().decode(errors="replace") for p in dict.fromkeys(named)}
    hits = shown_lines(text, files, Hit(request.path, request.line) if request.path else None)
    if not hits and text.strip() and not means_empty(text, rules):
        raise ToolError(UNREADABLE, text)
    return hits[: request.limit]


def _checked(hit: Hit, paths: CorpusPaths) -> Hit:
    start, end = hit.start_line, hit.end_line
    if start is not None and start < 1:
        raise ToolError(f"a hit is on line {start}; if the tool counts from 0, set line_base")
    if end is not None and (start is None or end < start):
        raise ToolError(f"a hit ends on line {end}, before it starts")
    # A hit must have a path to be stored. One that the tool left empty stays, as a wrong hit.
    path = paths.relative(hit.path) or NO_FILE
    return hit if path == hit.path else replace(hit, path=path)
