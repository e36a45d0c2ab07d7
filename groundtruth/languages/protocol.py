"""This module says what a language declares. Its folder has its name, and three modules:

- `__init__.py` declares `LANGUAGE`, a `Language`. Scoring and the site import it, so it imports
  no parser until one is used.
- `reader.py` declares `READER`, a `Reader`, which finds a file's definitions and call sites.
- `oracle.py` declares `ORACLE`, an `Oracle` (see calls/oracle.py), which resolves those calls.

It may also have a `likeness.py`, whose `LIKENESS` refines the class in likeness.py here, a
`members.py`, whose `RULES` does so for members.py, and a `selection.py` (see corpora/checkout.py).
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from groundtruth.dataset.corpus import EDITION
from groundtruth.languages.names import Resolver
from groundtruth.languages.source import Definition, Site, SourceFile


@dataclass(frozen=True)
class Reader:
    """A reader is the set of functions that read a language's files."""

    packages: tuple[str, ...]
    """The Python packages that parse it. A dataset's manifest records their versions."""
    read_file: Callable[[str, bytes], SourceFile]
    """It finds a file's definitions and the other names that it binds, given its path and bytes."""
    read_sites: Callable[[SourceFile, Container[str]], list[Site]]
    """It finds every call in a file, and every other mention of one of the given names."""
    is_test: Callable[[PurePosixPath, Mapping[str, SourceFile]], bool]
    """It tells whether a whole file is test code, given all the files of its corpus."""
    resolver: type[Resolver] = Resolver
    """It gives each module its name, and may follow imports and base classes."""
    is_special_name: Callable[[str], bool] = lambda name: False
    """It tells whether the language itself calls what bears a name, as Python calls `__len__`."""
    is_implicit: Callable[[Definition, Sequence[Definition]], bool] = lambda method, named: False
    """It tells whether the language itself calls a definition for any other reason than that it is
    a constructor, an accessor or specially named. It is given all the definitions of that name."""
    double_check: Callable[[SourceFile, bytes], str | None] = lambda file, data: None
    """It says what a second parser finds wrong with a reading."""


@dataclass(frozen=True)
class Docs:
    """These functions find and remove the words in which authors describe their definitions.

    A run of a search dataset calls them, so they must work without the `build` extra. A language
    whose docs are comments gets them from `doc_comments`.
    """

    title: str = "doc comments"
    read: Callable[[bytes], dict[int, str]] = lambda data: {}
    """It gives each description in a file, by a line from its subject's start to its name."""
    blank: Callable[[bytes, int], bytes] = lambda data, edition: data
    """It removes all the docs from a file, and keeps the code on its lines."""


@dataclass(frozen=True)
class Language:
    """A language declares here the facts about it that need no parser."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    oracle: str
    """The name of the program that resolves its calls, by which a system says that it shares it."""
    tasks: tuple[str, ...] | None
    """The tasks that can be built on its code. None stands for every task."""
    own_receiver: str
    """A pattern for the receivers through which a method calls others of its own type."""
    normalise: Callable[[str, bytes], object | None]
    """It reduces a file, given its path and bytes, to a value that ignores layout and comments.
    It gives None for a file that does not parse."""
    docs: Docs = field(default_factory=Docs)
    """Its docstrings or doc comments, with which the search task asks."""
    constructors: tuple[str, ...] = ()
    """The names of the methods that count as one answer with their class."""
    forwarding_methods: tuple[str, ...] = ()
    """The names of the methods by which a type gains all the methods of another."""
    project_files: tuple[str, ...] = ()
    """Patterns for the names of the files that are not source, but are needed to follow imports."""
    shows_project_files: bool = True
    """Whether a system's copy of a corpus holds them too."""
    folder_modules: tuple[str, ...] = ()
    """Patterns for the stems of the files that stand for their folder, such as `__init__`."""
    has_build_scripts: bool = False
    """Whether its oracle resolves more calls if it may run the project's build scripts."""
    prepare_workspace: Callable[[Path], Sequence[Path]] = lambda folder: ()
    """It writes into a copy of a corpus what a tool needs in order to read it with no network.
    It returns the outside paths that those files name, which the tool must be allowed to see."""
    half_width: float = 0.035
    """Its main datasets are sized so that half of a score's 95% interval is at most this."""
    position: int = 100
    """Where it stands in lists, such as the site's. Equals are in alphabetical order."""
    first_edition: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The fields above that had other values in the first edition of the rules. If its files were
    read in another way then, its `reader.py` also declares `FIRST_READER`, and likewise its
    `oracle.py` may declare `FIRST_ORACLE`."""
    edition: int = EDITION

    def in_edition(self, edition: int) -> "Language":
        return replace(self, edition=1, **self.first_edition) if edition == 1 else self

    def supports(self, task: str) -> bool:
        return self.tasks is None or task in self.tasks

    def is_project_file(self, path: str) -> bool:
        return any(fnmatchcase(path.rpartition("/")[2], name) for name in self.project_files)

    def same_code(self, path: str, one: bytes, other: bytes) -> bool:
        """Tell whether two texts of a file differ only in layout and comments.

        A text that does not parse is the same code as itself alone.
        """
        if one == other:
            return True
        code = self.normalise(path, one)
        return code is not None and code == self.normalise(path, other)

    @property
    def reader(self) -> Reader:
        module = self.module("reader")
        return getattr(module, "FIRST_READER" if self.edition == 1 else "READER", module.READER)

    def module(self, name: str) -> ModuleType:
        """Import a module of the language's folder."""
        return import_module(f"{__package__}.{self.name}.{name}")

    def optional_module(self, name: str) -> ModuleType | None:
        return self.module(name) if find_spec(f"{__package__}.{self.name}.{name}") else None
