"""These types describe a source file in any language. A site is a call or a mention of a name."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from groundtruth.dataset.tables import MODULE

Role = Literal["call", "decorator", "import", "macro", "reference"]
Point = tuple[int, int]
"""A point is a line, from 1, and an offset into it in UTF-8 bytes, as Python gives positions."""

TYPES = ("class", "interface", "type")
"""These kinds of definition are types. A struct or an enum is a class, a trait is an
interface, and an alias is a type."""


@dataclass(frozen=True)
class Import:
    module: str
    """The module as it is written, leading dots included."""
    member: str | None = None


@dataclass(frozen=True)
class Variable:
    """A variable is a name that is given a value which we do not follow."""

    is_parameter: bool = False


@dataclass(eq=False)
class Definition:
    """A definition is a module, type, function or method, with the names bound directly in it."""

    path: str
    name: str
    kind: str
    parent: Definition | None
    start_line: int
    def_line: int
    end_line: int
    slack_line: int
    is_conditional: bool = False
    """Whether it stands in an `if`, a `try` or the like, within its parent."""
    decorators: list[str | None] = field(default_factory=list)
    bases: list[str | None] = field(default_factory=list)
    """The dotted names of its bases, without subscripts. None stands for any other expression."""
    metaclass: str | None = None
    type_parameters: list[str] = field(default_factory=list)
    """The names in `class Box[T]`, which hide others in its header and its body."""
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    """What a class's methods set on `self` or `cls`, or a module's names for other modules."""
    name_at: tuple[int, int] = (0, 0)
    """The line and column of its name, counted as a site's are."""
    end_at: Point = (0, 0)
    within: str = ""
    """What it belongs to, if that is not a definition: an `impl`'s type, or an inline module."""
    variant: str = ""
    """What tells its id from that of another symbol with its qualname, such as `<Display>`."""
    is_test: bool = False
    """Whether it is test code, even in a file that is not."""
    is_virtual: bool = False
    """Whether a call through an interface or a trait could reach it, or it declares such a call."""
    has_body: bool = True
    is_accessor: bool = False
    doc_lines: int = 0
    """The length of the doc comment above `start_line`, which a hit may include."""
    interfaces: list[str | None] = field(default_factory=list)
    """The interfaces that it implements or extends, from which it inherits no code."""
    renames: set[tuple[str, str]] = field(default_factory=set)
    """What a class's body gives another name: `model = User` gives ("User", "model")."""
    is_part_of_parent: bool = False
    """Whether naming the function around it is as good as naming it, when it is a caller."""

    @property
    def holder(self) -> str:
        """This is the name of the type or object that a method belongs to."""
        return self.qualname.rpartition(".")[0].rpartition(".")[2] if self.kind == "method" else ""

    @cached_property
    def qualname(self) -> str:
        outer = self.parent.qualname if self.parent and self.parent.kind != "module" else ""
        return ".".join(filter(None, [outer, self.within, self.name]))

    @cached_property
    def symbol_id(self) -> str:
        own = ".".join(filter(None, [self.within, self.name])) + self.variant
        if self.parent is None or self.parent.kind == "module":
            return f"{self.path}::{own}"
        return f"{self.parent.symbol_id}.{own}"

    def bind(self, name: str, binding: Binding) -> None:
        self.bindings.setdefault(name, []).append(binding)


Binding = Definition | Import | Variable


@dataclass
class SourceFile:
    lines: list[str]
    module: Definition
    definitions: list[Definition] = field(default_factory=list)
    star_imports: list[str] = field(default_factory=list)
    exports: list[str] | None = None
    """The names in `__all__`, if it is one literal and nothing more."""
    patched: set[str] = field(default_factory=set)
    """The attributes that it sets on anything but `self` or `cls`."""
    macros: dict[str, set[str]] = field(default_factory=dict)
    """The words in the body of each macro that it defines."""
    renames: set[tuple[str, str]] = field(default_factory=set)
    """Each pair is a name and another that the file gives to it, other than by an `Import`:
    `export { add as plus }` gives ("add", "plus"), and `export default add` ("add", "default")."""
    exported_as: set[str] = field(default_factory=set)
    """The names in its lists of exports: `export { add as plus }` gives "plus"."""
    hidden_calls: set[str] = field(default_factory=set)
    """The names that it may call where we cannot see, so that nothing is asked about them. A file
    with a `problem` may call all its words too."""
    problem: str | None = None
    """Why this reading cannot be trusted."""

    def words(self) -> set[str]:
        """Return the file's words, even if it is UTF-16 that was read as UTF-8."""
        return set(re.findall(r"\w+", "\n".join(self.lines).replace("\0", "")))


@dataclass(frozen=True, eq=False)
class Site:
    owner: Definition
    """The innermost definition that owns its line."""
    role: Role
    name: str
    """The name is empty for a call of what has none, such as `handlers[0]()`."""
    receiver: str | None
    """The text before the dot or `::`, if there is one."""
    line: int
    column: int
    """The column counts from 0, in UTF-16 units, as language servers do."""
    in_header: bool
    """Whether it is in its owner's decorators, parameters or bases."""
    span: tuple[Point, Point]
    """The start and end of the whole call, with its `await`, or else of the name."""
    macros: tuple[str, ...] = ()
    """The names of the macros in whose arguments a call stands."""

    @property
    def path(self) -> str:
        return self.owner.path


def new_file(path: str, source: str) -> SourceFile:
    """Return a file that has no definitions yet."""
    # Only \n ends a line, as in editors and grep; splitlines() would also break at form feeds.
    lines = source.removesuffix("\n").split("\n")
    return SourceFile(lines, Definition(path, MODULE, "module", None, 1, 1, len(lines), len(lines)))


def utf16_column(line: str, offset: int) -> int:
    """Convert an offset into a line, in UTF-8 bytes, to a site's column."""
    if line.isascii():
        return offset
    before = line.encode(errors="replace")[:offset].decode(errors="ignore")
    return len(before.encode("utf-16-le")) // 2


def line_owners(file: SourceFile) -> dict[int, Definition]:
    """Return the innermost definition around each line."""
    owners = dict.fromkeys(range(1, len(file.lines) + 1), file.module)
    for definition in file.definitions:
        lines = range(definition.start_line, definition.end_line + 1)
        owners.update(dict.fromkeys(lines, definition))
    return owners
