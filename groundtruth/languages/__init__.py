"""The languages. Each is a row here, a module beside this one, and an oracle.

A language's module reads files with tree-sitter, by the helpers of syntax.py. It has:

- `read_file(path, data) -> SourceFile`, the definitions and the other names that are bound;
- `read_sites(file, wanted) -> list[Site]`, every call, and every other mention of a wanted name;
- `is_test(path, paths) -> bool`, for a whole file among the corpus's.

An oracle that writes SCIP has what scip_index.py asks of it. Python's is pyright, which does not.
"""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class Language:
    name: str
    title: str
    suffixes: tuple[str, ...]
    oracle: str
    """The program that resolves its calls. Its module in oracles/ has this name, with `_`."""
    own_receiver: str
    """A pattern for the receivers through which a method calls its own type's."""
    constructors: tuple[str, ...] = ()
    """The methods that are one answer with their class."""
    project_files: tuple[str, ...] = ()
    """Patterns for the names of the files that are no source, but that imports need to resolve."""
    folder_modules: tuple[str, ...] = ()
    """The stems of the files that stand for their folder."""

    @property
    def reader(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name}.reader")

    def is_project_file(self, path: str) -> bool:
        return any(fnmatchcase(path.rpartition("/")[2], name) for name in self.project_files)


LANGUAGES = {
    language.name: language
    for language in [
        Language(
            name="python",
            title="Python",
            suffixes=(".py",),
            oracle="pyright",
            own_receiver=r"self|cls|super\(.*\)",
            constructors=("__init__", "__new__"),
            folder_modules=("__init__",),
        ),
        Language(
            name="typescript",
            title="TypeScript",
            suffixes=(".ts", ".tsx", ".mts", ".cts"),
            oracle="scip-typescript",
            own_receiver="this|super",
            constructors=("constructor",),
            project_files=("package.json", "tsconfig*.json"),
            folder_modules=("index",),
        ),
        Language(
            name="rust",
            title="Rust",
            suffixes=(".rs",),
            oracle="rust-analyzer",
            own_receiver="self|Self",
            project_files=("Cargo.toml",),
            folder_modules=("mod", "lib", "main"),
        ),
    ]
}
