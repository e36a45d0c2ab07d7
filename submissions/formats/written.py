"""The files that plumbrank wrote are checked when read, since a person may have changed them."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from groundtruth.errors import InputError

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
