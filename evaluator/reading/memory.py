"""This module recognises a run that Python holds in memory, and says where its faults are."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from evaluator.reading import fields
from evaluator.reading.documents import plain
from groundtruth.errors import InputError
from groundtruth.host.reading.problems import Fault, Problems


class Frame(Protocol):
    """Arrow's tables, and the data frames of pandas and Polars, all have this method."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


InMemory = Mapping[str, Any] | Sequence[Any] | Frame


@dataclass(frozen=True)
class MemorySource:
    """This stands where a file's Source does. Its rows are numbered from 1."""

    name: str
    run: InMemory
    problems: Problems

    def report(self, row: int | None, fault: Fault | str) -> None:
        self.problems.add(f"{self.name}, row {row}" if row else self.name, None, fault)

    def refuse(self, row: int | None, fault: Fault | str) -> InputError:
        self.report(row, fault)
        return InputError(*self.problems.found)

    def rows(self) -> Iterator[tuple[int, Any]]:
        """Yield the rows of a frame, or the items of a list."""
        if is_frame(self.run):
            from evaluator.reading.arrow import frame_rows

            try:
                yield from frame_rows(self.run, self.name)
            except Fault as fault:
                raise self.refuse(None, fault) from fault
        elif isinstance(self.run, Sequence):
            yield from enumerate(map(plain, self.run), 1)


def is_frame(given: Any) -> bool:
    return hasattr(given, "__arrow_c_stream__")


def names_runs(given: Any) -> bool:
    """Tell `{name: run}` from `{query_id: answer}`."""
    if not isinstance(given, Mapping) or any(fields.QUERY_ID.match(str(key)) for key in given):
        return False
    return any(map(_is_whole_run, given.values()))


def _is_whole_run(value: Any) -> bool:
    if isinstance(value, str | os.PathLike) or is_frame(value):
        return not hasattr(value, "tolist") or isinstance(value, str)  # A Series is an answer.
    if isinstance(value, Mapping) and value and not value.keys() & fields.LINE_KEYS:
        key, answer = next(iter(value.items()))
        return bool(fields.QUERY_ID.match(str(key))) or isinstance(plain(answer), Mapping | list)
    first = plain(value[0]) if isinstance(value, Sequence) and value else None
    return isinstance(first, dict) and "query_id" in first


def checked_shape(name: str, given: Any) -> InMemory:
    if isinstance(given, Mapping) or is_frame(given):
        return given
    if isinstance(given, Sequence | Iterator) and not isinstance(given, bytes):
        rows = list(given)
        if rows and all(isinstance(row, str | os.PathLike) for row in rows):
            raise InputError(
                f"{name}: a list of names is not a run. Give each run as an argument of its own, "
                "or give {query_id: [symbol_id, ...]}."
            )
        return rows
    raise InputError(
        f"{name}: a value of type {type(given).__name__} is not a run. Give a path, a system's "
        "name, {query_id: [symbol_id, ...]}, or a table of Arrow, Polars or pandas 2.2 or later."
    )
