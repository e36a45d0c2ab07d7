"""An adapter is a subclass of System. It takes a request, calls its tool and returns hits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from groundtruth.loading import Request

if TYPE_CHECKING:  # Scoring imports this module, and must not wait for pydantic.
    from submissions.formats.config import Operation

Arguments = Mapping[str, Any] | Sequence[str]


@dataclass(frozen=True)
class Hit:
    """A hit is a place in the corpus. Its lines are 1-based and inclusive."""

    path: str
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None
    """`name`, `Class.name` or `Class::name`."""
    owner: str | None = None
    """The class or function around it; "" if the reply says none is; None if it does not say."""
    score: float | None = None
    call_line: int | None = None
    """For a callee, the line on which it is called, if the reply says."""


class ToolError(Exception):
    """The tool gave no usable answer, so its query gets the status `error`.

    `message` is stored with the predictions. `detail` may quote the tool, and so the corpus:
    it goes to the terminal and the trace only.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class ToolTimeout(ToolError):
    """The tool took too long, so its query gets the status `timeout`."""


class Unsupported(ToolError):
    """The server lacks what a query needs, so the query gets the status `unsupported`."""


class Tool(Protocol):
    """The runner gives an adapter this, with which to call its tool and read the replies."""

    settings: Mapping[str, Any]
    operations: dict[str, "Operation"]

    def call(self, name: str, arguments: Arguments) -> str: ...
    def ask(self, request: Request, **more: Any) -> str: ...
    def hits_in(self, request: Request, reply: str) -> list[Hit]: ...
    def text_in(self, request: Request, reply: str) -> str: ...
    def notes_in(self, request: Request, reply: str) -> list[str]: ...


class System:
    """Subclass this in adapter.py where system.toml cannot say how to ask or read a tool."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self.settings = tool.settings
        """The values of system.toml's placeholders: its settings, `corpus`, and so on."""

    def find(self, request: Request) -> list[Hit]:
        """Return where `request.name` is defined, in the tool's order. The runner filters it."""
        return self.hits_in(request, self.ask(request))

    def definition(self, request: Request) -> list[Hit]:
        """Return what the call of `request.name` on that line means, best first."""
        return self.hits_in(request, self.ask(request))

    def callers(self, request: Request) -> list[Hit]:
        """Return the definitions that call the target, or the lines on which they do."""
        return self.hits_in(request, self.ask(request))

    def callees(self, request: Request) -> list[Hit]:
        """Return the definitions that the target calls."""
        return self.hits_in(request, self.ask(request))

    def impact(self, request: Request) -> list[Hit]:
        """Return what reaches the target within `request.depth` calls."""
        return self.hits_in(request, self.ask(request))

    def subclasses(self, request: Request) -> list[Hit]:
        """Return the classes that inherit directly from the target."""
        return self.hits_in(request, self.ask(request))

    def importers(self, request: Request) -> list[Hit]:
        """Return the files that import the module."""
        return self.hits_in(request, self.ask(request))

    def returns(self, request: Request) -> list[Hit]:
        """Return the class of the target's result."""
        return self.hits_in(request, self.ask(request))

    def handler(self, request: Request) -> list[Hit]:
        """Return the server's function for the HTTP call in `request.text`, best first."""
        return self.hits_in(request, self.ask(request))

    def search(self, request: Request) -> list[Hit]:
        """Return the code that `request.text` is about, best first. The text may be pages long."""
        return self.hits_in(request, self.ask(request))

    def read(self, request: Request) -> str:
        """Return the source that the tool shows. The runner works out which lines that is."""
        return self._tool.text_in(request, self.ask(request))

    def edit(self, request: Request) -> None:
        """Ask the tool to put `request.text` in place of the target; empty text deletes it.

        Give no confirmation. The runner looks at the files to see what came of it.
        """
        self.ask(request)

    def remember(self, request: Request) -> None:
        """Store the note `request.text` under the key `request.name`. It cites `request.scope`."""
        self.ask(request)

    def recall(self, request: Request) -> list[str]:
        """Return the notes for the key `request.name` or question `request.text`, best first."""
        return self._tool.notes_in(request, self.ask(request))

    def ask(self, request: Request, **more: Any) -> str:
        """Make system.toml's call for this request, with any `more` arguments; return the reply."""
        return self._tool.ask(request, **more)

    def call(self, name: str, arguments: Arguments) -> str:
        """Make any call: an MCP tool or operation with a mapping, or a program with a list."""
        return self._tool.call(name, arguments)

    def hits_in(self, request: Request, reply: str) -> list[Hit]:
        """Find the hits in a reply, by system.toml's rules for this request's operation."""
        return self._tool.hits_in(request, reply)
