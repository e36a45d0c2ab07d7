"""This module reads a TOML file that a person wrote, however their editor saved it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from groundtruth.host.text import read_text


def read_toml(file: Path) -> tuple[dict[str, Any], str]:
    """Return the file's table, and its text, in which a caller can find the line of a problem."""
    text = read_text(file)
    try:
        return tomllib.loads(text), text
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(
            f"{file}:{line[1] if line else len(text.splitlines())}: not valid TOML: {error}. "
            "Correct it; text needs straight quotes, and single ones keep backslashes as typed."
        ) from error
