"""Python's calls are resolved by pyright, and by tracing a corpus's tests."""

import ast

from groundtruth.languages.protocol import Docs, Language
from groundtruth.languages.python.blanking import blank
from groundtruth.languages.python.docstrings import docstrings, parse
from groundtruth.languages.python.new_syntax import type_parameters


def _normalise(path: str, data: bytes) -> object | None:
    tree = parse(data)
    return tree and (ast.dump(tree), type_parameters(data.decode(errors="replace")))


LANGUAGE = Language(
    name="python",
    title="Python",
    suffixes=(".py",),
    oracle="pyright",
    tasks=None,
    own_receiver=r"self|cls|super\(.*\)",
    normalise=_normalise,
    docs=Docs("docstrings", docstrings, blank),
    constructors=("__init__", "__new__"),
    project_files=("pyproject.toml",),
    # Its settings for a linter or a type checker would hide files from some tools.
    shows_project_files=False,
    folder_modules=("__init__",),
    first_edition={"project_files": ()},
    position=1,
)
