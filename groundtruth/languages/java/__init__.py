"""Java's calls are resolved by javac."""

from groundtruth.languages.doc_comments import JAVADOC, doc_comments
from groundtruth.languages.java.eclipse_project import write_project
from groundtruth.languages.protocol import Language

CONSTRUCTOR = "<init>"
"""Constructors go by the name that javac gives them, so that a class's name is the class's own."""


def _normalise(path: str, data: bytes) -> object | None:
    from groundtruth.languages.java.reader import normalise

    return normalise(path, data)


LANGUAGE = Language(
    name="java",
    title="Java",
    suffixes=(".java",),
    oracle="javac",
    tasks=("symbol", "definition", "read", "callers", "callees", "impact", "search"),
    own_receiver="this|super",
    normalise=_normalise,
    docs=doc_comments(JAVADOC),
    constructors=(CONSTRUCTOR,),
    prepare_workspace=write_project,
    half_width=0.05,
    position=5,
)
