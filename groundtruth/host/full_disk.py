"""This module says where a disk is full. The error of a failed write seldom names the file."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from groundtruth.host.cache import cache_dir

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def is_full(error: Exception) -> bool:
    """DuckDB and `shutil.copytree` give the system's words, and not its number."""
    if isinstance(error, OSError) and error.errno:
        return error.errno in _NO_ROOM
    return any(os.strerror(code) in str(error) for code in _NO_ROOM)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Note the output folder on any error of a full disk, for `where_full` to name."""
    try:
        yield
    except OSError as error:
        if is_full(error):
            error.add_note(str(folder))
        raise


def where_full(error: Exception) -> str:
    """Name the file if that is known, and each folder that is written to, with its free space."""
    # A failed copy names its source first, and its target second.
    target = getattr(error, "filename2", None) or getattr(error, "filename", None)
    lines = [f"{target}: no space is left." if target else "No space is left on a disk."]
    lines[0] += " Free some, or move the folder that is full:"
    outputs = {Path(folder): "the output (--out)" for folder in getattr(error, "__notes__", [])}
    folders = outputs or {Path.cwd(): "the current folder"}
    with suppress(OSError):
        folders[Path(tempfile.gettempdir())] = "the temporary folder (TMPDIR)"
    folders[cache_dir()] = "the cache (PLUMBRANK_CACHE)"
    for folder, role in folders.items():
        path = folder.resolve()
        free = shutil.disk_usage(next(p for p in (path, *path.parents) if p.exists())).free
        lines.append(f"  {folder}: {role}, with {free / 1e6:,.0f} MB free")
    return "\n".join(lines)
