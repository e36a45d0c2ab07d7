"""This module opens a DuckDB that sees one private folder, and reads the steps of .sql files."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import duckdb

from groundtruth.errors import InputError
from groundtruth.host.full_disk import is_full, where_full

_SETTINGS = {"PLUMBRANK_MEMORY": "memory_limit", "PLUMBRANK_THREADS": "threads"}
_numbers = count()


def read_steps(module_file: str, name: str) -> dict[str, str]:
    """Read a .sql file that lies beside a module. Each step follows a line `-- step: NAME`."""
    text = Path(module_file).with_name(name).read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- step: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


MATCHING = read_steps(__file__, "matching.sql")
PIECE_LINES = 50
"""Matching cuts a longer window into pieces of this many lines."""


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.connection = connection
        self._folder = folder

    def run(self, step: str, **values: Any) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(step, values or None)

    @contextmanager
    def branch(self) -> Iterator["Database"]:
        """Open a connection with its own temporary tables, which another thread may query."""
        with self.connection.cursor() as connection:
            yield Database(connection, self._folder)

    def scratch_file(self) -> Path:
        return self._folder / str(next(_numbers))

    def admit(self, path: Path) -> str:
        """Link a file into the private folder, under a name that cannot be taken for a glob."""
        if path.parent == self._folder:
            return str(path)
        inside = self.scratch_file()
        try:
            os.link(path.resolve(), inside)
        except OSError:
            shutil.copyfile(path, inside)
        return str(inside)


@contextmanager
def open_database() -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="plumbrank-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        with _connect(folder) as connection:
            try:
                yield Database(connection, folder)
            except duckdb.OutOfMemoryException as error:
                raise InputError(
                    "Scoring ran out of memory, or of room to spill to. Raise PLUMBRANK_MEMORY, "
                    f"lower PLUMBRANK_THREADS, or free space in {folder.parent}."
                ) from error
            except duckdb.IOException as error:
                if is_full(error):
                    raise InputError(where_full(error)) from error
                raise


def _connect(folder: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "temp_directory": str(folder / "spill"),
        }
    )
    for variable, setting in _SETTINGS.items():
        if value := os.environ.get(variable):
            try:
                connection.execute(f"SET {setting} = ?", [value])
            except duckdb.Error as error:
                raise InputError(
                    f"{variable} is {value!r}. Set PLUMBRANK_MEMORY to a size such as 500MB, "
                    "and PLUMBRANK_THREADS to a count."
                ) from error
    connection.execute("SET allowed_directories = ?", [[str(folder)]])
    connection.execute(
        "SET enable_progress_bar = false; SET python_enable_replacements = false;"
        "SET enable_external_access = false; SET lock_configuration = true"
    )
    return connection
