"""One side of a pair of releases.toml, cut to the pair's subpackage."""

import hashlib
import shutil
import tomllib
from pathlib import Path
from typing import Any

from groundtruth.corpora.corpus import Corpus, derived_corpus
from groundtruth.errors import InputError
from groundtruth.host.cache import cached
from groundtruth.host.sources import download_release, unpack

_PAIRS = Path(__file__).parent.parent / "releases.toml"


def pairs() -> dict[str, dict[str, Any]]:
    return tomllib.loads(_PAIRS.read_text(encoding="utf-8"))


def derive(name: str, side: str) -> Corpus:
    """`side` is "old" or "new"."""
    if not (pair := pairs().get(name)):
        raise InputError(f"{_PAIRS}: has no pair {name}. Upgrade plumbrank.")
    release, package = pair[side], pair["package"]

    def extract(target: Path) -> None:
        whole = target.with_name("archive")
        unpack(download_release(pair["project"], release["archive"], release["sha256"]), whole)
        shutil.copytree(whole / release.get("root", "") / package, target / package)

    key = hashlib.sha256(f"{release['sha256']} {package}".encode()).hexdigest()[:12]
    folder = cached(f"corpora/subpackage-{key}", extract)
    return derived_corpus(
        f"{pair['project']}-{release['version']}",
        ("subpackage", name, side),
        {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.py")},
        version=release["version"],
        sha256=release["sha256"],
        licence=pair["licence"],
    )
