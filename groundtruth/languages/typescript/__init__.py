"""TypeScript's calls are resolved by scip-typescript."""

from groundtruth.languages.protocol import Language


def _normalise(path: str, data: bytes) -> object | None:
    from groundtruth.languages.typescript.reader import normalise

    return normalise(path, data)


LANGUAGE = Language(
    name="typescript",
    title="TypeScript",
    suffixes=(".ts", ".tsx", ".mts", ".cts"),
    oracle="scip-typescript",
    tasks=("symbol", "definition", "read", "callers", "impact"),
    own_receiver="this|super",
    normalise=_normalise,
    constructors=("constructor",),
    project_files=("package.json", "tsconfig*.json"),
    folder_modules=("index",),
    position=2,
)
