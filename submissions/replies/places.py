"""A place is a file and lines as a reply gives them, before they become a hit."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from submissions.formats.system import Hit

_FILE_NAME = re.compile(r"(?:[A-Za-z]:(?=/))?[^:\n\t]*[^\s:/]\.[A-Za-z]\w{0,5}")
_DRIVE = re.compile(r"[A-Za-z]:/")


@dataclass(frozen=True)
class Place(Hit):
    """A place is a hit as the reply gives it: in the tool's own line numbers, and with a kind."""

    kind: str | None = None
    is_id: bool = False
    """Whether the reply wrote the path and the symbol as one, as in `a.py::Client.get`."""


@dataclass(frozen=True)
class IdHit(Hit):
    """The reply gave no lines for this hit, but its whole name, as in `a.py::Client.get`."""

    @property
    def symbol_id(self) -> str:
        name = (self.symbol or "").replace("::", ".").replace("/", ".")
        owner = f"{self.owner}." if self.owner and "." not in name else ""
        return f"{self.path}::{owner}{name}"


class CorpusPaths:
    def __init__(self, root: str, files: Iterable[str]) -> None:
        self._root = root.rstrip("/") + "/"
        self._folder = self._root.split("/")[-2] + "/"
        self._files = set(files)
        self._suffixes = {posixpath.splitext(file)[1] for file in self._files}

    def add(self, files: Iterable[str]) -> None:
        """Add files. None is ever removed, since a stale reply still names a deleted file."""
        self._files.update(files)

    def relative(self, path: str) -> str:
        """Return a path from the corpus's root, even for a file outside it."""
        if path.startswith("file://"):
            path = unquote(path.removeprefix("file://"))
        path = path.replace("\\", "/").removeprefix(self._root).removeprefix("./")
        if path.startswith("/") or _DRIVE.match(path):
            return posixpath.relpath("/" + path.lstrip("/"), self._root)
        return path

    def find(self, text: str) -> str | None:
        """Return the corpus file that the whole of `text` names, if any."""
        path = self.relative(text)
        # Tools that serve several repositories put the folder's name first.
        return next((p for p in (path, path.removeprefix(self._folder)) if p in self._files), None)

    def find_anywhere(self, text: str) -> str | None:
        """Return the file that the whole of `text` names, in the corpus or outside it."""
        is_file = _FILE_NAME.fullmatch(text.removeprefix("file://").replace("\\", "/"))
        return self.find(text) or (self.relative(text) if is_file else None)

    def is_like_corpus(self, path: str) -> bool:
        """Whether some file of the corpus has this suffix, which `example.com` is unlikely to."""
        return posixpath.splitext(path)[1] in self._suffixes
