"""This module checks the tables of a TOML file with pydantic, and gives each fault its line."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from groundtruth.errors import InputError, suggest
from groundtruth.host.toml_files import read_toml

Row = TypeVar("Row")

NO_OTHER_KEYS = ConfigDict(extra="forbid")


def one_of(key: str, value: str, choices: Collection[str]) -> str:
    """Return a value that is among the choices. This is for use in a pydantic validator."""
    if value not in choices:
        raise ValueError(f"{key} cannot be {value!r}. {suggest(value, choices)}")
    return value


class CheckedFile(Generic[Row]):
    """This class turns a file's tables into pydantic dataclasses, and collects their faults."""

    def __init__(self, file: Path, row_type: type[Row]) -> None:
        self.file = file
        self.tables, text = read_toml(file)
        self._lines = text.split("\n")
        self._adapter = TypeAdapter(row_type)
        self._keys = list(vars(row_type)["__pydantic_fields__"])
        self._problems: list[str] = []

    def row(self, table: object, *keys: str | int, **implied: Any) -> Row | None:
        """Return the table that the keys lead to as a row, or note its faults and return None."""
        if not isinstance(table, dict):
            self.fault(f"{keys[-1]} is not a table. Write it like the others.", *keys)
            return None
        try:
            return self._adapter.validate_python(table | implied)
        except ValidationError as error:
            for found in error.errors():
                self.fault(self._message(found), *keys, *found["loc"][:1])
            return None

    def place(self, *keys: str | int) -> str:
        """Return FILE:LINE of the last of these nested keys that the file has.

        A number stands for that entry of an array of tables, as in `"erratum", 2`.
        """
        at, among = 0, []
        for key in keys:
            if isinstance(key, int):
                at = next(iter(among[key:]), at)
                continue
            opening = re.compile(rf"""[\[\s"']*{re.escape(key)}["'\s]*[]=.]""")
            among = [n for n in range(at, len(self._lines)) if opening.match(self._lines[n])]
            between = self._lines[at + 1 : among[0] + 1] if among else []
            is_in_a_later_table = key is not keys[0] and any(s.startswith("[") for s in between)
            at = among[0] if among and not is_in_a_later_table else at
        return f"{self.file}:{at + 1}"

    def fault(self, message: str, *keys: str | int) -> None:
        self._problems.append(f"{self.place(*keys)}: {message}")

    def raise_faults(self) -> None:
        if self._problems:
            raise InputError(*self._problems)

    def _message(self, found: ErrorDetails) -> str:
        key, value = ".".join(map(str, found["loc"])), found["input"]
        match found["type"]:
            case "missing":
                return f"{key} is missing. Add it."
            case "unexpected_keyword_argument":
                return f"{key} is not a key of this table. {suggest(key, self._keys)}"
            case "literal_error":
                choices = re.findall(r"'(\w+)'", found["msg"])
                return f"{key} cannot be {value!r}. {suggest(str(value), choices)}"
            case "string_type":
                return f"{key} is {value!r}, not text. Put it in quotes."
            case "value_error":
                return found["msg"].removeprefix("Value error, ")
        return f"{key} is {value!r}. {found['msg'].replace('Input', 'It')}."
