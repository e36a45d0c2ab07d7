"""This transform cuts the old or new release of a pair in releases.toml to one subpackage."""

import hashlib
import shutil
import tomllib
from pathlib import Path
from typing import Any

from groundtruth.corpora.deriving import derived_corpus
from groundtruth.dataset.corpus import Corpus, Derivation
from groundtruth.errors import InputError
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cached
from groundtruth.host.registries import REGISTRIES

_PAIRS = Path(__file__).parent.parent / "releases.toml"


def pairs() -> dict[str, dict[str, Any]]:
    return tomllib.loads(_PAIRS.read_text(encoding="utf-8"))


def derive(name: str, side: str) -> Corpus:
    """Return one release of a pair. `side` is "old" or "new"."""
    if not (pair := pairs().get(name)):
        raise InputError(f"{_PAIRS}: has no pair {name}. Upgrade plumbrank.")
    release, project, package = pair[side], pair["project"], pair["package"]
    version, sha256 = release["version"], release["sha256"]

    def extract(target: Path) -> None:
        whole = target.with_name("archive")
        unpack(REGISTRIES["pypi"].download(project, version, release["archive"], sha256), whole)
        shutil.copytree(whole / release.get("root", "") / package, target / package)

    key = hashlib.sha256(f"{sha256} {package}".encode()).hexdigest()[:12]
    folder = cached(f"corpora/subpackage-{key}", extract)
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.py")}
    derivation = Derivation(("subpackage", name, side), version, sha256, pair["licence"])
    return derived_corpus(f"{project}-{version}", "python", files, derivation)
