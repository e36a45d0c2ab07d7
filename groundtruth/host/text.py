"""This module turns the bytes of a file that a person saved into text."""

import re
from json import detect_encoding
from pathlib import Path

from groundtruth.errors import InputError


def decode(data: bytes, errors: str = "strict") -> str:
    """Return the text of UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return data.decode(detect_encoding(data), errors)


def read_text(file: Path) -> str:
    """Return a file's text with `\\n` for every line ending, or say where it is not Unicode."""
    data = file.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{file}: is a zip archive or a workbook. Unpack it, or save it as text.")
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.")
    # Python's csv module doubles the \r on Windows, and DOS ends a file with Ctrl-Z.
    return re.sub(r"\r+\n|\r", "\n", text).removesuffix("\x1a")
