"""This module collects what is wrong with a file, so that one attempt shows many problems."""

from groundtruth.errors import InputError
from groundtruth.host.escaping import printable

MAX_PROBLEMS = 20


class Fault(Exception):
    """The cause and remedy of a problem. Whoever catches it knows the place."""


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, name: str, line: int | None, fault: Fault | str) -> None:
        if len(self.found) == MAX_PROBLEMS:
            raise InputError(*self.found, f"Stopped after {MAX_PROBLEMS} problems; there are more.")
        place = name if line is None else f"{name}:{line}"
        self.found.append(printable(f"{place}: {fault}"))

    def refuse(self, name: str, line: int | None, fault: Fault | str) -> InputError:
        """Return the error for a problem that ends the reading, after those found so far."""
        self.add(name, line, fault)
        return InputError(*self.found)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def quoted(value: object) -> str:
    """Return a value from the input in a form short enough for a message."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case list():
            return "a list"
        case dict():
            return "an object"
    text = repr(value[:100] if isinstance(value, str) else value)
    return text if len(text) <= 80 else text[:77] + "..."
