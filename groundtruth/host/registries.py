"""A registry is a package index, such as PyPI, from which a pinned archive is fetched."""

import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host import sources
from groundtruth.host.console import progress
from groundtruth.host.pip_settings import pip_setting
from groundtruth.host.programs import run_program


class Registry(ABC):
    def download(self, project: str, version: str, filename: str, sha256: str) -> Path:
        """Return a release's archive in the cache, checked against its sha256."""
        return sources.pinned_file(
            filename, sha256, lambda target: self._save(project, version, target)
        )

    @abstractmethod
    def _save(self, project: str, version: str, target: Path) -> str:
        """Write the archive that is named like `target`, and return where it came from."""


class PyPI(Registry):
    """The package index that pip is set to use."""

    def _save(self, project: str, version: str, target: Path) -> str:
        import pypi_simple

        index = pip_setting("index-url") or pypi_simple.PYPI_SIMPLE_ENDPOINT
        place = sources.without_password(index)
        remedy = f"Check pip's index-url. {sources.remedy(target.name)}"

        def listed_files() -> dict[str, str]:
            with pypi_simple.PyPISimple(index) as client:
                client.s.verify = pip_setting("cert") or True
                page = client.get_project_page(project, timeout=sources.TIMEOUT)
            return {package.filename.lower(): package.url for package in page.packages}

        try:
            urls = sources.over_http(listed_files)
        except pypi_simple.NoSuchProjectError:
            urls = {}
        except (sources.HttpError, pypi_simple.UnsupportedContentTypeError) as error:
            cause = error if isinstance(error, sources.HttpError) else type(error).__name__
            raise InputError(
                f"{place}: cannot read the package index ({cause}). {remedy}"
            ) from error
        if target.name.lower() not in urls:
            raise InputError(f"{place}: does not list {target.name}. {remedy}")
        return sources.save_url(urls[target.name.lower()], target)


class Npm(Registry):
    """The registry that npm is set to use. `npm pack` gives a release's archive byte for byte."""

    def _save(self, project: str, version: str, target: Path) -> str:
        release, remedy = f"{project}@{version}", sources.remedy(target.name)
        if not (npm := shutil.which("npm")):
            raise InputError(
                f"{release}: is fetched with npm, which is not on PATH. Install Node.js. {remedy}"
            )
        with tempfile.TemporaryDirectory() as folder, progress(f"Downloading {target.name}"):
            command = [npm, "pack", "--ignore-scripts", "--no-update-notifier", "--", release]
            done = run_program(command, seconds=900, cwd=folder)
            if done.returncode or not (packed := next(Path(folder).glob("*.tgz"), None)):
                # Only npm's code is shown, since its other output may hold a password.
                code = re.search(r"\bcode (\w+)", done.stderr)
                raise InputError(
                    f"{release}: npm cannot fetch it ({code[1] if code else 'no reason given'}). "
                    f"Check npm's registry setting. {remedy}"
                )
            shutil.move(packed, target)
        return release


REGISTRIES: dict[str, Registry] = {"pypi": PyPI(), "npm": Npm()}
"""The registries, by the name that corpora.toml gives them."""
