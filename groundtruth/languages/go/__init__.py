"""Go's calls are resolved by go/types, the type checker of its standard library."""

from groundtruth.languages.go.docs import DOCS
from groundtruth.languages.go.modules import write_workspace
from groundtruth.languages.protocol import Language


def _normalise(path: str, data: bytes) -> object | None:
    from groundtruth.languages.go.reader import normalise

    return normalise(path, data)


LANGUAGE = Language(
    name="go",
    title="Go",
    suffixes=(".go",),
    oracle="go/types",
    tasks=("symbol", "definition", "read", "callers", "callees", "impact", "search"),
    own_receiver="self",  # Each method names its own receiver, which the reader spells so.
    normalise=_normalise,
    docs=DOCS,
    project_files=("go.mod",),
    folder_modules=("*",),
    prepare_workspace=write_workspace,
    half_width=0.05,
    position=4,
)
