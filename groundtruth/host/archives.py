"""Unpacking a tar or zip archive without letting it reach outside its folder."""

import gzip
import lzma
import os
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from groundtruth.errors import InputError

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
)


class _UnsafeError(Exception):
    pass


@dataclass(frozen=True)
class _Member:
    """A file has `content`, a symbolic link has `link`, and a folder has neither."""

    name: str
    mode: int = 0
    content: IO[bytes] | None = None
    link: str | None = None


def unpack(archive: Path, destination: Path) -> None:
    """Extract `archive` into a new or empty folder, whole or not at all.

    Files keep their executable bit. A path or a link that leads outside is refused.
    """
    if destination.exists() and any(destination.iterdir()):
        raise InputError(f"{destination}: is not empty. Unpack {archive.name} into a new folder.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".unpack-") as scratch:
        root = Path(scratch).resolve() / "root"
        root.mkdir()
        try:
            members = _tar_members if tarfile.is_tarfile(archive) else _zip_members
            _write(members(archive), root)
        except _UnsafeError as error:
            raise InputError(f"{archive}: refused, as {error}. Pin another archive.") from error
        except _DAMAGE as error:
            raise InputError(
                f"{archive}: not a whole tar or zip archive ({error}). Check what is pinned."
            ) from error
        if destination.exists():
            destination.rmdir()
        root.rename(destination)


def _write(members: Iterator[_Member], root: Path) -> None:
    links: dict[Path, str] = {}
    for member in members:
        name = PurePosixPath(member.name.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or not (root / name).is_relative_to(root):
            raise _UnsafeError(f"the path {member.name} leads outside it")
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.link is not None:
            links[path] = member.link
        elif member.content is None:
            path.mkdir(exist_ok=True)
        else:
            with member.content, path.open("wb") as file:
                shutil.copyfileobj(member.content, file)
            path.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)

    # Links come last, so that nothing is ever written through one.
    for path, target in links.items():
        if os.path.lexists(path):
            raise _UnsafeError(f"the link {path.relative_to(root)} is also a file or folder")
        path.symlink_to(target)
    for path in links:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise _UnsafeError(f"the link {path.relative_to(root)} leads outside it")


def _tar_members(archive: Path) -> Iterator[_Member]:
    with tarfile.open(archive) as tar:
        for entry in tar:
            if entry.isdir():
                yield _Member(entry.name)
            elif entry.issym():
                yield _Member(entry.name, link=entry.linkname)
            elif entry.isfile() or entry.islnk():
                try:
                    content = tar.extractfile(entry)
                except KeyError:
                    raise _UnsafeError(f"the link {entry.name} leads outside it") from None
                yield _Member(entry.name, entry.mode, content)
            else:
                raise _UnsafeError(f"{entry.name} is a device or a pipe")


def _zip_members(archive: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(archive) as zipped:
        for entry in zipped.infolist():
            mode = entry.external_attr >> 16
            if entry.is_dir():
                yield _Member(entry.filename)
            elif stat.S_ISLNK(mode):
                yield _Member(entry.filename, link=os.fsdecode(zipped.read(entry)))
            else:
                yield _Member(entry.filename, mode, zipped.open(entry))
