"""A Source gives a file as UTF-8 lines, whatever its compression, encoding and line endings."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from json import detect_encoding
from pathlib import Path

import numpy as np

from groundtruth.errors import InputError
from groundtruth.host.reading.problems import Fault, Problems

# Each limit is far above real use, and is checked before parsing.
MAX_ROWS = 50_000_000
MAX_BYTES = 2 * 2**30
"""The most that a file may hold once it is decompressed."""
MAX_LINE_BYTES = 32 * 2**20
TOO_LARGE = f"it expands past the limit of {MAX_BYTES >> 30} GiB. Split it, or keep fewer hits."
TOO_MANY_ROWS = f"it has more than the limit of {MAX_ROWS:,} rows. Split it, or keep fewer hits."

STANDARD_INPUT = Path("-")

_BLOCK = 2**20
_GZIP = b"\x1f\x8b"
_UNREADABLE = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
    _GZIP: "gzipped twice",
}


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    """The file itself, or a copy of a stream, so that it can be read more than once."""
    problems: Problems
    max_line_bytes: int = field(default_factory=lambda: MAX_LINE_BYTES)
    """The limit for one line, and for a whole JSON array."""

    def report(self, line: int | None, fault: Fault | str) -> None:
        self.problems.add(self.name, line, fault)

    def refuse(self, line: int | None, fault: Fault | str) -> InputError:
        return self.problems.refuse(self.name, line, fault)

    def head(self) -> bytes:
        return next(self.decompressed(), b"")

    def is_plain_utf8(self) -> bool:
        with self.path.open("rb") as file:
            start = file.read(4)
        return not start.startswith(_GZIP) and detect_encoding(start) == "utf-8"

    def decompressed(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            size = 0
            try:
                while block := stream.read(_BLOCK):
                    size += len(block)
                    if size > MAX_BYTES:
                        raise self.refuse(None, TOO_LARGE)
                    yield block
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self.refuse(
                    None, f"the gzip data is cut or damaged ({error}). Write or copy it again."
                ) from error

    def blocks(self) -> Iterator[bytes]:
        """Yield the text in UTF-8, within the limits. Blocks may end in the middle of a line."""
        lines = open_line = 0
        for block in self._as_utf8():
            ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if open_line + (block.index(b"\n") if ends else len(block)) > self.max_line_bytes:
                raise self.refuse(
                    lines + 1,
                    f"the line is longer than the limit of {self.max_line_bytes >> 20} MiB. "
                    "Write one query, or one hit, a line.",
                )
            open_line = len(block) - block.rindex(b"\n") - 1 if ends else open_line + len(block)
            lines += ends
            if lines > MAX_ROWS:
                raise self.refuse(None, TOO_MANY_ROWS)
            yield block

    def check_limits(self) -> None:
        """Read the file once without parsing it, so that an oversized file is never parsed."""
        for _ in self.blocks():
            pass

    def lines(self) -> Iterator[str]:
        """Yield every line without its ending. Blank ones are kept, so lines can be counted."""
        done = 0
        held: list[bytes] = []
        for block in self.blocks():
            whole, ending, rest = block.rpartition(b"\n")
            if ending:
                lines = self._decoded(b"".join([*held, whole]), done)
                done += len(lines)
                held = []
                yield from lines
            held.append(rest)
        if last := b"".join(held):
            yield from self._decoded(last, done)

    def opening_lines(self) -> dict[int, str]:
        """Return the start of the first lines that are not blank, by line number."""
        filled = ((number, line) for number, line in enumerate(self.lines(), 1) if line.strip())
        return {number: line[:10_000] for number, line in islice(filled, 50)}

    def _decoded(self, data: bytes, lines_before: int) -> list[str]:
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise self.refuse(
                lines_before + data.count(b"\n", 0, error.start) + 1,
                f"the byte 0x{data[error.start]:02x} is not UTF-8. Save the file as UTF-8.",
            ) from error
        # Files that were joined with `cat` keep their byte order marks, and DOS adds a Ctrl-Z.
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
        return text.split("\n")

    def _as_utf8(self) -> Iterator[bytes]:
        blocks = self.decompressed()
        first = next(blocks, b"")
        for magic, what in _UNREADABLE.items():
            if first.startswith(magic):
                raise self.refuse(None, f"it is {what}. Give the text itself, plain or gzipped.")
        encoding = detect_encoding(first)
        blocks = chain([first], blocks)
        if encoding != "utf-8":
            blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding))
        after_return = False
        try:
            for block in blocks:
                if after_return:
                    block = block.removeprefix(b"\n")
                after_return = block.endswith(b"\r")
                if b"\r" in block:
                    # Python's csv module doubles the \r on Windows unless told not to.
                    block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
                    block = block.replace(b"\r", b"\n")
                yield block
        except UnicodeError as error:
            raise self.refuse(
                None, f"it begins as {encoding} but is cut or damaged. Save it again as UTF-8."
            ) from error


def open_source(path: Path, spool: Path, problems: Problems) -> Source:
    """Open a file. Standard input or a pipe is first copied to `spool`."""
    if path != STANDARD_INPUT and path.is_file():
        if path.stat().st_size > MAX_BYTES:
            raise problems.refuse(str(path), None, TOO_LARGE)
        return Source(str(path), path, problems)
    source = Source("standard input" if path == STANDARD_INPUT else str(path), spool, problems)
    if path != STANDARD_INPUT and (path.is_dir() or not path.exists()):
        raise source.refuse(None, "no such file. Check the path.")
    with (
        spool.open("wb") as copy,
        nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream,
    ):
        while block := stream.read(_BLOCK):
            if copy.tell() + len(block) > MAX_BYTES:
                raise source.refuse(None, TOO_LARGE)
            copy.write(block)
    return source
