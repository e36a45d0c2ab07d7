"""A request is the part of a query that a system sees. Its fields are declared here alone."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, kw_only=True)
class Request:
    """A request holds the question, and nothing else about the query."""

    operation: str
    name: str | None = None
    scope: str | None = None
    """For find, the scope is a class or a module. Otherwise it encloses the target or call."""
    scope_path: str | None = None
    """This is the file or folder of `scope`, when that is a module or package."""
    text: str | None = None
    path: str | None = None
    line: int | None = None
    """This is the target's def line or, for definition and handler, the line of the call."""
    end_line: int | None = None
    """For edit, this is the target's last line."""
    scope_line: int | None = None
    """For definition and handler, this is the def line of `scope`."""
    depth: int | None = None
    limit: int = 10

    @property
    def scope_class(self) -> str | None:
        """Return `scope` if it is a class."""
        return None if self.scope_path else self.scope


_ADDED_BY_RUNNER = ("scope_path", "end_line", "limit")
STORED_FIELDS = tuple(f.name for f in fields(Request) if f.name not in _ADDED_BY_RUNNER)
"""These fields of a request are columns of a dataset's queries."""
