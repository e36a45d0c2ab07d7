"""This module writes files whole or not at all, and from one process at a time."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host.full_disk import is_full, writing_in


def write_whole(file: Path, content: str | bytes) -> None:
    """Replace a file atomically, with text in UTF-8. If several processes write it, one wins."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(file)
    except OSError as error:
        if is_full(error):
            raise OSError(error.errno, error.strerror, str(file)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


@contextmanager
def sole_writer(out: Path, lock: str = ".lock") -> Iterator[None]:
    """Make the folder, and refuse to go on while another process holds that lock in it."""
    from filelock import FileLock, Timeout

    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(out / lock, timeout=0))
        except Timeout:
            raise InputError(
                f"{out}: another process is writing here. Wait for it, or use another --out."
            ) from None
        with writing_in(out):
            yield
