"""This module finds the licences of a dataset's text, and the notices that must go with it."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from groundtruth.corpora.pins import pins
from groundtruth.dataset.corpus import Pin
from groundtruth.dataset.manifest import Manifest
from groundtruth.host.archives import unpack
from groundtruth.host.cache import cached
from groundtruth.host.registries import REGISTRIES

OWN = "Apache-2.0"
"""This licence covers what the builders add: the choice of queries, and the labels."""

_ON_THE_HUB = {
    "Apache-2.0": "apache-2.0",
    "BSD-2-Clause": "bsd-2-clause",
    "BSD-3-Clause": "bsd-3-clause",
    "GPL-2.0-or-later": "gpl-2.0",
    "ISC": "isc",
    "LGPL-2.1-or-later": "lgpl-2.1",
    "MIT": "mit",
    "C-UDA-1.0": "c-uda",
}
_ASK_ONLY_FOR_A_NOTICE = {"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT"}
_NOTICE = re.compile("licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def hub_names(expressions: list[str | None]) -> list[str]:
    """Return the licences' names as a card's metadata spells them."""
    names = [name for expression in expressions for name in _each(expression)]
    return list(dict.fromkeys(_ON_THE_HUB.get(name, "other") for name in names))


def why_not_passed_on(manifest: Manifest) -> str | None:
    """Return why a corpus may not be given to anyone for any use, or None if all may."""
    for corpus in manifest.corpora:
        if not corpus.licence:
            return f"{corpus.name} has no licence on record"
        if not _ASK_ONLY_FOR_A_NOTICE.issuperset(_each(corpus.licence)):
            return (
                f"the licence of {corpus.name} ({corpus.licence}) is not known to allow every use"
            )
    return None


def pins_of(manifest: Manifest) -> list[Pin]:
    """Return the pinned archives that a dataset's corpora are made from."""
    pinned = [corpus for corpus in manifest.corpora if not corpus.folder]
    named = {name for corpus in pinned for name in corpus.derived or [corpus.name]}
    return [pin for name, pin in pins().items() if name in named]


def pins_to_copy(manifests: Iterable[Manifest]) -> list[Pin]:
    """Return the datasets' archives that their registry may not keep, and that anyone may have."""
    found = {pin.sha256: pin for manifest in manifests for pin in pins_of(manifest)}
    return [
        pin
        for pin in found.values()
        if REGISTRIES[pin.registry].needs_copies
        and _ASK_ONLY_FOR_A_NOTICE.issuperset(_each(pin.licence))
    ]


def notices(manifest: Manifest) -> str:
    """Return the licence files of a dataset's pinned archives, as one text."""
    return "\n".join(map(notices_of, pins_of(manifest)))


def _each(expression: str | None) -> list[str]:
    return (expression or "").split(" AND ")


def notices_of(pin: Pin) -> str:
    """Return the licence files of one archive, as one text."""

    def gather(target: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "archive")
            unpack(pin.download(), root)
            # One folder down are the files of an sdist or npm package, and a wheel's dist-info.
            places = ("*/*", "*.dist-info/licenses/*", "usr/share/doc/*/copyright")
            near_top = sorted(file for place in places for file in root.glob(place))
            texts = [
                f"==== {pin.archive}: {file.name} ====\n\n".encode() + file.read_bytes() + b"\n"
                for file in near_top
                if _NOTICE.match(file.name) and file.is_file()
            ]
        absent = f"==== {pin.archive} holds no licence file. It is under {pin.licence}. ====\n"
        target.write_bytes(b"".join(texts) or absent.encode())

    return cached(f"notices/{pin.sha256}.txt", gather).read_text("utf-8", errors="replace")
