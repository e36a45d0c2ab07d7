"""Rust's calls are resolved by rust-analyzer."""

from pathlib import Path

from groundtruth.languages.doc_comments import doc_comments
from groundtruth.languages.protocol import Language

_DOC_LINE = r"///(?!/)[^\r\n]*"
_REST_OF_BLOCK = r"(?s:(?!/\*).)*?\*/"
"""Block comments nest in Rust. One that holds another is left as it is."""


def _normalise(path: str, data: bytes) -> object | None:
    from groundtruth.languages.rust.reader import normalise

    return normalise(path, data)


def _prepare_workspace(folder: Path) -> list[Path]:
    from groundtruth.languages.rust.rust_project import write_project

    return write_project(folder)


LANGUAGE = Language(
    name="rust",
    title="Rust",
    suffixes=(".rs",),
    oracle="rust-analyzer",
    tasks=("symbol", "definition", "read", "callers", "callees", "impact", "search"),
    own_receiver="self|Self",
    normalise=_normalise,
    docs=doc_comments(
        describing=rf"{_DOC_LINE}(?:\r?\n[ \t]*{_DOC_LINE})*|/\*\*(?![*/]){_REST_OF_BLOCK}",
        others=rf"//![^\r\n]*|/\*!{_REST_OF_BLOCK}",
    ),
    forwarding_methods=("deref",),
    project_files=("Cargo.toml",),
    folder_modules=("mod", "lib", "main"),
    has_build_scripts=True,
    prepare_workspace=_prepare_workspace,
    position=3,
)
