"""TypeScript and JavaScript are one language here, whose calls the TypeScript compiler resolves."""

from groundtruth.languages.doc_comments import JAVADOC, doc_comments
from groundtruth.languages.protocol import Language


def _normalise(path: str, data: bytes) -> object | None:
    from groundtruth.languages.typescript.reader import normalise

    return normalise(path, data)


LANGUAGE = Language(
    name="typescript",
    title="TypeScript",
    suffixes=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    oracle="tsc",
    tasks=("symbol", "definition", "read", "callers", "callees", "impact", "search"),
    own_receiver="this|super",
    normalise=_normalise,
    docs=doc_comments(JAVADOC),
    constructors=("constructor",),
    project_files=("*.json",),  # selection.py keeps those that hold settings.
    folder_modules=("index",),
    position=2,
    first_edition={
        "suffixes": (".ts", ".tsx", ".mts", ".cts"),
        "project_files": ("package.json", "tsconfig*.json"),
        "oracle": "scip-typescript",
    },
)
