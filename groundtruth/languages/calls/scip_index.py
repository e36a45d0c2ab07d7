"""What an indexer says of each name in a corpus, read from its SCIP index. Indexes are cached.

An indexer is a module beside this one, named after its language's `oracle`. It has:

- `version() -> str`, which raises InputError if the program cannot be had;
- `write_index(survey, workspace, target)`, where `workspace` is a copy of the corpus to alter;
- `is_concrete(symbol) -> bool`: whether a call of this outside method stays outside the corpus.
"""

import hashlib
import inspect
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from groundtruth.errors import InputError, needs_extra
from groundtruth.host.cache import cached
from groundtruth.host.console import progress
from groundtruth.host.writing import write_files
from groundtruth.languages import Language
from groundtruth.languages.parsed import ParsedCorpus

with needs_extra("build"):
    from google.protobuf import descriptor_pb2, message_factory
    from google.protobuf.message import DecodeError

_DEFINITION = 1
_UTF8 = 1
_SCHEMA = {
    "Index": [(2, "documents", "Document")],
    "Document": [
        (1, "relative_path", str),
        (2, "occurrences", "Occurrence"),
        (6, "position_encoding", int),
    ],
    "Occurrence": [(1, "range", list), (2, "symbol", str), (3, "symbol_roles", int)],
}
"""The part of scip.proto that is read: each field's number, name and type."""


class Occurrence(NamedTuple):
    path: str
    line: int
    column: int
    """Counted as a site's are."""
    symbol: str
    """A local one starts with `local`, and ends with its file."""
    is_definition: bool


def indexer(language: Language) -> ModuleType:
    return import_module(
        f"groundtruth.languages.{language.name}.{language.oracle.replace('-', '_')}"
    )


def occurrences(parsed: ParsedCorpus) -> Iterator[Occurrence]:
    stored = _index_file(parsed)
    try:
        index = _index_type().FromString(stored.read_bytes())
    except DecodeError as error:
        raise InputError(f"{stored}: is damaged. Delete it, and build again.") from error
    for document in index.documents:
        if not (file := parsed.files.get(path := document.relative_path)):
            continue
        for found in document.occurrences:
            row, column, *end = found.range
            # A whole file is the definition of its module, and has no name to stand on.
            if len(end) != 1 or end[0] == column or row >= len(file.lines):
                continue
            if document.position_encoding == _UTF8 and not file.lines[row].isascii():
                before = file.lines[row].encode()[:column].decode(errors="ignore")
                column = len(before.encode("utf-16-le")) // 2
            symbol = found.symbol + f" {path}" * found.symbol.startswith("local ")
            yield Occurrence(path, row + 1, column, symbol, bool(found.symbol_roles & _DEFINITION))


def _index_file(parsed: ParsedCorpus) -> Path:
    corpus, program = parsed.corpus, indexer(parsed.language)
    # The module's text holds the settings that the program is run with.
    inputs = [program.version(), inspect.getsource(program), corpus.digest, str(corpus.may_run)]
    key = hashlib.sha256("\n".join(inputs).encode()).hexdigest()[:16]

    def write(target: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            workspace = Path(scratch, "workspace").resolve()
            unmarked = {p: data.removeprefix(b"\xef\xbb\xbf") for p, data in corpus.files.items()}
            write_files(unmarked, workspace)
            with progress(f"Resolving the names in {corpus.name}"):
                program.write_index(parsed, workspace, target)

    return cached(f"scip/{corpus.name}-{key}.scip", write)


@cache
def _index_type() -> Any:
    field = descriptor_pb2.FieldDescriptorProto
    scalars = {
        str: {"type": field.TYPE_STRING, "label": field.LABEL_OPTIONAL},
        int: {"type": field.TYPE_INT32, "label": field.LABEL_OPTIONAL},
        list: {"type": field.TYPE_INT32, "label": field.LABEL_REPEATED},
    }
    messages = {"type": field.TYPE_MESSAGE, "label": field.LABEL_REPEATED}
    fields: dict[str, list[Any]] = defaultdict(list)
    for message, members in _SCHEMA.items():
        for number, name, kind in members:
            settings = scalars.get(kind) or {**messages, "type_name": f".scip.{kind}"}
            fields[message].append({"name": name, "number": number, **settings})
    types: list[Any] = [{"name": name, "field": own} for name, own in fields.items()]
    file = descriptor_pb2.FileDescriptorProto(
        name="scip.proto", package="scip", syntax="proto3", message_type=types
    )
    return message_factory.GetMessages([file])["scip.Index"]
