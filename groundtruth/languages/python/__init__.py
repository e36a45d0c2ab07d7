"""Python's calls are resolved by pyright, and by tracing a corpus's tests."""

import ast

from groundtruth.languages.protocol import Language
from groundtruth.languages.python.docstrings import parse


def _normalise(path: str, data: bytes) -> str | None:
    tree = parse(data)
    return ast.dump(tree) if tree else None


LANGUAGE = Language(
    name="python",
    title="Python",
    suffixes=(".py",),
    oracle="pyright",
    tasks=None,
    own_receiver=r"self|cls|super\(.*\)",
    normalise=_normalise,
    constructors=("__init__", "__new__"),
    folder_modules=("__init__",),
    position=1,
)
