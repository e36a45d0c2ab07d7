"""The files that plumbrank wrote are checked when read, since a person may have changed them."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from groundtruth.errors import InputError
from groundtruth.host.text import read_text

Shape = TypeVar("Shape", bound=BaseModel)


def read_written(shape: type[Shape], data: bytes | str, place: object, remedy: str) -> Shape:
    """Parse JSON as `shape`. An error names `place`, which is a file or one line of it."""
    try:
        return shape.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = f"{'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise InputError(
            f"{place}: is not as plumbrank wrote it ({key}{first['msg']}). {remedy}"
        ) from None


def read_written_lines(shape: type[Shape], file: Path, remedy: str) -> dict[int, Shape]:
    """Parse each line that is not blank, and return them by line number."""
    lines = enumerate(read_text(file).split("\n"), 1)
    return {n: read_written(shape, t, f"{file}:{n}", remedy) for n, t in lines if t.strip()}
