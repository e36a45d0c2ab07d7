"""Reading a TOML file that a person wrote, however their editor saved it."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError


def read_toml(file: Path) -> tuple[dict[str, Any], str]:
    """Its table, and its text, in which to find the line of a problem."""
    data = file.read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = re.sub(r"\r\n?", "\n", data.decode("utf-16" if wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: not UTF-8 text. Save it as UTF-8.") from error
    try:
        return tomllib.loads(text), text
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(
            f"{file}:{line[1] if line else len(text.splitlines())}: not valid TOML: {error}. "
            "Correct it; text needs straight quotes, and single ones keep backslashes as typed."
        ) from error
