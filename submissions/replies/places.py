"""A place is a file and lines as a reply gives them, before they become a hit."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from submissions.formats.system import Hit


@dataclass(frozen=True)
class Place(Hit):
    """A place is a hit as the reply gives it: in the tool's own line numbers, and with a kind."""

    kind: str | None = None


class CorpusPaths:
    def __init__(self, root: str, files: Iterable[str]) -> None:
        self._root = root.rstrip("/") + "/"
        self._folder = self._root.split("/")[-2] + "/"
        self._files = set(files)

    def add(self, files: Iterable[str]) -> None:
        """Add files. None is ever removed, since a stale reply still names a deleted file."""
        self._files.update(files)

    def relative(self, path: str) -> str:
        if path.startswith("file://"):
            path = unquote(path.removeprefix("file://"))
        return path.replace("\\", "/").removeprefix(self._root).removeprefix("./")

    def find(self, text: str) -> str | None:
        """Return the corpus file that the whole of `text` names, if any."""
        path = self.relative(text)
        # Tools that serve several repositories put the folder's name first.
        return next((p for p in (path, path.removeprefix(self._folder)) if p in self._files), None)
