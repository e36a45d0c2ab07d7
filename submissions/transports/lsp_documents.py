"""A language server expects an editor, which opens files, points into them and reports changes."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from groundtruth.languages import language_of
from submissions.formats.system import ToolError
from submissions.transports.base import Change

ENCODINGS = {"utf-32": ("utf-32-le", 4), "utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}
"""The protocol's ways of counting a column, each with its codec and the bytes in one unit.

utf-32 is offered first, since some servers agree to the first and count characters regardless.
"""

_LANGUAGE_IDS = {
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
    **dict.fromkeys([".js", ".mjs", ".cjs"], "javascript"),
}
_CHANGE_TYPES = {"created": 1, "changed": 2, "deleted": 3}


class NameNotWritten(ToolError):
    """A request points at a name that its file does not hold."""


class Documents:
    def __init__(self, root: Path, encoding: str, notify: Callable[[str, Any], None]) -> None:
        self._root, self._notify = root, notify
        self._codec, self._unit = ENCODINGS[encoding]
        self._open: dict[str, str] = {}
        self._kept: set[str] = set()
        self._versions = count(1)

    def keep_open(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._kept.add(path)
            self._visit(path)

    def parameters(self, at: Mapping[str, Any]) -> dict[str, Any]:
        """Open the file at `path`, and point at the `name` nearest to its 1-based `line`.

        With `text`, the file is a new one that is never saved, and the point is its last character.
        """
        path = str(at.get("path"))
        if draft := at.get("text"):
            *above, last = self._visit(path, str(draft)).split("\n")
            end = {"line": len(above), "character": self._columns(last[:-1])}
            return self._identified(path) | {"position": end}
        text = self._visit(path)
        if not at.get("name"):
            return self._identified(path)
        return self._identified(path) | {"position": self._position(text, at)}

    def report(self, changes: Mapping[str, Change]) -> None:
        for path in sorted(changes.keys() & self._open.keys()):
            if changes[path] == "deleted":
                self._close(path)
                continue
            text = self._open[path] = self._read(path)
            edited = self._identified(path, version=next(self._versions))
            self._notify("textDocument/didChange", edited | {"contentChanges": [{"text": text}]})
            self._notify("textDocument/didSave", self._identified(path))
        events = [{"uri": self._uri(p), "type": _CHANGE_TYPES[how]} for p, how in changes.items()]
        self._notify("workspace/didChangeWatchedFiles", {"changes": events})

    def _visit(self, path: str, draft: str | None = None) -> str:
        """Files are closed again, so that an answer does not depend on the queries before it."""
        if draft and path in self._open:
            self._close(path)
        if path not in self._open:
            text = draft or self._read(path)
            for other in sorted(self._open.keys() - self._kept):
                self._close(other)
            self._open[path] = text
            about = {"languageId": _language_id(path), "version": next(self._versions)}
            self._notify("textDocument/didOpen", self._identified(path, **about, text=text))
        return self._open[path]

    def _close(self, path: str) -> None:
        del self._open[path]
        self._notify("textDocument/didClose", self._identified(path))

    def _position(self, text: str, at: Mapping[str, Any]) -> dict[str, int]:
        lines = re.split(r"\r\n|\r|\n", text)
        # In `Cart Cart()`, the second name is meant. `f = () => a.f()` defines the first.
        follows = "[(=:]" if at.get("defined") else "[(]"
        word = re.compile(rf"(?<![\w$]){re.escape(at['name'])}(?![\w$])(\s*{follows})?")
        wanted = (at.get("line") or 1) - 1
        for number in sorted(range(len(lines)), key=lambda n: (abs(n - wanted), -n)):
            if found := list(word.finditer(lines[number])):
                before = lines[number][: max(found, key=lambda one: bool(one[1])).start()]
                return {"line": number, "character": self._columns(before)}
        raise NameNotWritten("the file does not hold the name to ask about", str(dict(at)))

    def _columns(self, text: str) -> int:
        return len(text.encode(self._codec)) // self._unit

    def _read(self, path: str) -> str:
        try:
            return (self._root / path).read_bytes().decode("utf-8-sig", errors="replace")
        except OSError as error:
            raise ToolError("the file to ask about could not be opened", str(error)) from error

    def _identified(self, path: str, **more: Any) -> dict[str, Any]:
        return {"textDocument": {"uri": self._uri(path), **more}}

    def _uri(self, path: str) -> str:
        return (self._root / path).as_uri()


def _language_id(path: str) -> str:
    language, suffix = language_of(path), Path(path).suffix
    return _LANGUAGE_IDS.get(suffix) or (language.name if language else suffix.lstrip("."))
