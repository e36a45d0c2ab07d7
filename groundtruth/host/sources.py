"""Pinned files are found locally or downloaded, and checked against their sha256."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import urlsplit

from groundtruth.errors import InputError
from groundtruth.host.cache import cached
from groundtruth.host.console import progress, warn
from groundtruth.host.pip_settings import pip_setting
from groundtruth.host.retry import TemporaryError, retry_after_seconds, with_retries

T = TypeVar("T")

TIMEOUT = (5, 120)
"""The seconds allowed to connect, and to wait for the next bytes."""


class HttpError(Exception):
    """A request failed. The message is the cause in brief, such as `HTTP 404`."""


def download(url: str, sha256: str) -> Path:
    """Return the cached file with this sha256, taken from PLUMBRANK_SOURCES or else from `url`."""
    filename = PurePosixPath(urlsplit(url).path).name or "download"
    return pinned_file(filename, sha256.lower(), lambda target: save_url(url, target))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pinned_file(filename: str, sha256: str, save: Callable[[Path], str]) -> Path:
    """Return a file in the cache. If it is needed, `save` writes it and returns its origin."""

    def fetch(target: Path) -> None:
        if local := _find_locally(filename, sha256):
            shutil.copyfile(local, target)
            return
        origin = save(target)
        if (found := sha256_of(target)) != sha256:
            raise InputError(
                f"{origin}: its sha256 is {found}, but {sha256} is pinned. The download "
                f"was cut or the file has changed. {remedy(filename)}"
            )

    return cached_with_hash(f"sources/{sha256}/{filename}", sha256, fetch)


def cached_with_hash(entry: str, sha256: str, fetch: Callable[[Path], object]) -> Path:
    """Return a file in the cache, which is fetched again if it has been changed there."""
    path = cached(entry, fetch)
    if sha256_of(path) != sha256:
        warn(f"{path} was changed in the cache; fetching it again.")
        path.unlink(missing_ok=True)
        path = cached(entry, fetch)
    return path


def save_url(url: str, target: Path) -> str:
    """Write what is at `url` to `target`, and return the address as a message may show it."""
    import requests

    def save() -> None:
        # Some servers label a .tar.gz as gzip-encoded. Like pip, we ask for and undo no encoding.
        headers = {"Accept-Encoding": "identity"}
        verify = pip_setting("cert") or True
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT, verify=verify) as got:
            got.raise_for_status()
            with progress(f"Downloading {target.name}"), target.open("wb") as file:
                file.writelines(got.raw.stream(1 << 16, decode_content=False))

    try:
        over_http(save)
    except HttpError as error:
        raise InputError(
            f"{without_password(url)}: the download failed ({error}). {remedy(target.name)}"
        ) from error
    return without_password(url)


def over_http(request: Callable[[], T]) -> T:
    """Make a request, up to three times if the server is busy or the transfer breaks off.

    A server that cannot be reached is not tried again, so an offline machine fails at once.
    """
    import requests
    from urllib3.exceptions import HTTPError as TransferError

    def attempt() -> T:
        # An exception's own text may hold the address with its password, so it is never shown.
        try:
            return request()
        except requests.HTTPError as error:
            assert error.response is not None
            status, headers = error.response.status_code, error.response.headers
            if status == 429 or status >= 500:
                wait = retry_after_seconds(headers.get("Retry-After"))
                raise TemporaryError(f"HTTP {status}", wait) from error
            raise HttpError(f"HTTP {status}") from error
        except (TransferError, requests.exceptions.ChunkedEncodingError) as error:
            raise TemporaryError(type(error).__name__) from error
        except requests.RequestException as error:
            raise HttpError(type(error).__name__) from error

    def announce(error: TemporaryError, seconds: float) -> None:
        warn(f"a download failed ({error}). Trying again in {seconds:.0f} s.")

    try:
        return with_retries(attempt, tries=3, longest_wait=60, on_wait=announce)()
    except TemporaryError as error:
        raise HttpError(str(error)) from error


def without_password(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url)


def remedy(filename: str) -> str:
    return f"Try again, or put {filename} in a folder and name that folder in PLUMBRANK_SOURCES."


def _find_locally(filename: str, sha256: str) -> Path | None:
    if not (setting := os.environ.get("PLUMBRANK_SOURCES")):
        return None
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise InputError(f"PLUMBRANK_SOURCES: {folder} is not a folder. Correct it or unset it.")
    files = [path for path in folder.rglob("*") if path.is_file() and os.access(path, os.R_OK)]
    likeliest_first = sorted(files, key=lambda path: path.name != filename)
    return next((path for path in likeliest_first if sha256_of(path) == sha256), None)
