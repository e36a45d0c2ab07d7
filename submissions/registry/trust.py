"""Maintainers say in trust.toml how far a predictions file is trusted. A submitter cannot."""

import hashlib
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

_LEVELS = ("self-reported", "reproduced", "maintainer-run")
_parsed = lru_cache(maxsize=1)(tomllib.loads)

TRUST = Path(__file__).parents[1] / "trust.toml"


def trust_of(predictions: Iterable[Path]) -> str:
    """Return the lowest level of trust among the files of one run."""
    vouched = _parsed(TRUST.read_text(encoding="utf-8"))
    digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in predictions]
    levels = [vouched.get(digest, _LEVELS[0]) for digest in digests]
    return min(levels, key=_LEVELS.index, default=_LEVELS[0])
