"""Pinned files: found locally or downloaded, checked against their sha256, and unpacked."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from groundtruth.errors import InputError
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cached
from groundtruth.host.console import progress, warn
from groundtruth.host.pip_settings import pip_setting

__all__ = ["download", "download_release", "unpack"]

_TIMEOUT = (5, 120)
"""Seconds to connect, and to wait for the next bytes."""


def download(url: str, sha256: str) -> Path:
    """The cached file with this sha256, taken from PLUMBRANK_SOURCES or else from `url`."""
    filename = PurePosixPath(urlsplit(url).path).name or "download"
    return _pinned(filename, sha256.lower(), lambda target: _save(url, target))


def download_release(project: str, filename: str, sha256: str) -> Path:
    """Like `download`, for a file of a project on the package index that pip is set to use."""
    return _pinned(filename, sha256, lambda target: _save(_release_url(project, filename), target))


def download_npm(package: str, version: str, filename: str, sha256: str) -> Path:
    """Like `download`, for a package's archive on the registry that npm is set to use."""
    return _pinned(filename, sha256, lambda target: _pack(f"{package}@{version}", target))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _pinned(filename: str, sha256: str, save: Callable[[Path], str]) -> Path:
    """`save` writes the file, and says where it came from."""

    def fetch(target: Path) -> None:
        if local := _find_locally(filename, sha256):
            shutil.copyfile(local, target)
            return
        origin = save(target)
        if (found := sha256_of(target)) != sha256:
            raise InputError(
                f"{origin}: its sha256 is {found}, but {sha256} is pinned. The download "
                f"was cut or the file has changed. {_remedy(filename)}"
            )

    entry = f"sources/{sha256}/{filename}"
    path = cached(entry, fetch)
    if sha256_of(path) != sha256:
        warn(f"{path} was changed in the cache; fetching it again.")
        path.unlink(missing_ok=True)
        path = cached(entry, fetch)
    return path


def _find_locally(filename: str, sha256: str) -> Path | None:
    if not (setting := os.environ.get("PLUMBRANK_SOURCES")):
        return None
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise InputError(f"PLUMBRANK_SOURCES: {folder} is not a folder. Correct it or unset it.")
    files = [path for path in folder.rglob("*") if path.is_file() and os.access(path, os.R_OK)]
    likeliest_first = sorted(files, key=lambda path: path.name != filename)
    return next((path for path in likeliest_first if sha256_of(path) == sha256), None)


def _release_url(project: str, filename: str) -> str:
    import pypi_simple
    import requests

    index = pip_setting("index-url") or pypi_simple.PYPI_SIMPLE_ENDPOINT
    try:
        with pypi_simple.PyPISimple(index) as client:
            client.s.verify = pip_setting("cert") or True
            packages = client.get_project_page(project, timeout=_TIMEOUT).packages
    except pypi_simple.NoSuchProjectError:
        packages = []
    except (requests.RequestException, pypi_simple.UnsupportedContentTypeError) as error:
        raise InputError(
            f"{_public(index)}: cannot read the package index ({_cause(error)}). "
            f"Check pip's index-url. {_remedy(filename)}"
        ) from error
    for package in packages:
        if package.filename.lower() == filename.lower():
            return package.url
    raise InputError(
        f"{_public(index)}: does not list {filename}. Check pip's index-url. {_remedy(filename)}"
    )


def _save(url: str, target: Path) -> str:
    import requests
    from urllib3.exceptions import HTTPError

    # Some servers label a .tar.gz as gzip-encoded. As pip does, ask for no encoding and undo none.
    headers = {"Accept-Encoding": "identity"}
    verify = pip_setting("cert") or True
    try:
        with requests.get(
            url, headers=headers, stream=True, timeout=_TIMEOUT, verify=verify
        ) as reply:
            reply.raise_for_status()
            with progress(f"Downloading {target.name}"), target.open("wb") as file:
                file.writelines(reply.raw.stream(1 << 16, decode_content=False))
    except (requests.RequestException, HTTPError) as error:
        raise InputError(
            f"{_public(url)}: the download failed ({_cause(error)}). {_remedy(target.name)}"
        ) from error
    return _public(url)


def _pack(release: str, target: Path) -> str:
    """`npm pack` gives a published release's archive byte for byte."""
    if not (npm := shutil.which("npm")):
        raise InputError(
            f"{release}: is fetched with npm, which is not on PATH. Install Node.js. "
            f"{_remedy(target.name)}"
        )
    with tempfile.TemporaryDirectory() as folder, progress(f"Downloading {target.name}"):
        command = [npm, "pack", "--ignore-scripts", "--no-update-notifier", "--", release]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode or not (packed := next(Path(folder).glob("*.tgz"), None)):
            code = re.search(r"\bcode (\w+)", done.stderr)
            raise InputError(
                f"{release}: npm cannot fetch it ({code[1] if code else 'no reason given'}). "
                f"Check npm's registry setting. {_remedy(target.name)}"
            )
        shutil.move(packed, target)
    return release


def _cause(error: Exception) -> str:
    """The failure in brief. An exception's own text may hold the address, password and all."""
    reply = getattr(error, "response", None)
    return type(error).__name__ if reply is None else f"HTTP {reply.status_code}"


def _public(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url)


def _remedy(filename: str) -> str:
    return f"Try again, or put {filename} in a folder and name that folder in PLUMBRANK_SOURCES."
