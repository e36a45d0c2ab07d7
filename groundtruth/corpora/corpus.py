"""Corpora: the source files of a pinned archive, or of a user's folder."""

import hashlib
import pkgutil
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Literal

from groundtruth.corpora import derived as transforms
from groundtruth.dataset.manifest import CorpusRecord
from groundtruth.errors import InputError, suggest
from groundtruth.host.cache import cache_dir, cached
from groundtruth.host.sources import download_npm, download_release, unpack
from groundtruth.host.writing import write_files

_PINS = Path(__file__).parents[1] / "corpora.toml"


@dataclass(frozen=True)
class Pin:
    """One table of corpora.toml."""

    name: str
    version: str
    archive: str
    sha256: str
    licence: str
    language: str
    include: list[str]
    split: Literal["dev", "test", "routes", "part"]
    project: str | None = None
    """Its name on the package index, if that is not the table's."""
    registry: Literal["pypi", "npm"] = "pypi"
    adds: dict[str, str] = field(default_factory=dict)
    """The text of each project file that tools need and the archive leaves out."""


@dataclass(frozen=True)
class Derivation:
    """How a derived corpus is made, and what is known of its source."""

    call: tuple[str, ...]
    """A module of derived/, and the arguments of its `derive`."""
    version: str | None
    sha256: str | None
    licence: str | None


@dataclass(frozen=True)
class Corpus:
    name: str
    language: str
    folder: Path
    files: dict[str, bytes]
    """By relative path, in order."""
    pin: Pin | None = None
    derivation: Derivation | None = None
    may_run: bool = False
    """Whether its owner lets an oracle run its build scripts and macros."""

    @property
    def derived(self) -> tuple[str, ...] | None:
        return self.derivation and self.derivation.call

    @cached_property
    def digest(self) -> str:
        lines = (f"{hashlib.sha256(data).hexdigest()}  {p}\n" for p, data in self.files.items())
        return hashlib.sha256("".join(lines).encode()).hexdigest()


def pins() -> dict[str, Pin]:
    try:
        tables = tomllib.loads(_PINS.read_text(encoding="utf-8"))
        return {name: Pin(name, **table) for name, table in sorted(tables.items())}
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError(f"{_PINS}: {error}. Give each table the keys of the others.") from error


def pinned_corpus(name: str) -> Corpus:
    """A corpus of corpora.toml, fetched into the cache if need be."""
    known = pins()
    if name not in known:
        raise InputError(f"{name}: no such corpus. {suggest(name, known)}")
    pin = known[name]
    contents = [pin.sha256, *pin.include, *pin.adds, *pin.adds.values()]
    key = hashlib.sha256("\n".join(contents).encode()).hexdigest()[:12]
    folder = cached(f"corpora/{name}-{pin.version}-{key}", lambda target: _extract(pin, target))
    paths = [p.relative_to(folder).as_posix() for p in _included(pin, folder)]
    return Corpus(name, pin.language, folder, _read(folder, [*paths, *pin.adds]), pin)


def source_corpus(argument: str) -> Corpus:
    """What a transform's argument names: a pin, or a user's folder by its absolute path."""
    from groundtruth.corpora.checkout import folder_corpus

    if Path(argument).is_absolute():
        return folder_corpus(Path(argument), "python")
    return pinned_corpus(argument)


def derived_corpus(
    name: str,
    derived: Sequence[str],
    files: Mapping[str, bytes],
    *,
    language: str = "python",
    version: str | None = None,
    sha256: str | None = None,
    licence: str | None = None,
) -> Corpus:
    """A corpus of these files, which are also written to the cache for oracles to read."""
    derivation = Derivation(tuple(derived), version, sha256, licence)
    corpus = Corpus(name, language, cache_dir(), dict(sorted(files.items())), None, derivation)
    # The folder bears the corpus's name, as a user's does: it may be a package itself.
    entry = f"corpora/derived-{corpus.digest[:12]}/{name}"
    return replace(corpus, folder=cached(entry, lambda target: write_files(corpus.files, target)))


def open_corpus(record: CorpusRecord) -> Corpus:
    """The corpus that a dataset was built from, provided that it is still the same."""
    from groundtruth.corpora.checkout import folder_corpus

    if record.derived:
        corpus = _derive(*record.derived)
        remedy = "Put its sources back as they were, or build the dataset again."
    elif record.folder is None:
        corpus = pinned_corpus(record.name)
        remedy = "Delete that folder to have it unpacked again, or else build the dataset again."
    else:
        remedy = "Put the code back as it was, or build the dataset again with --repo."
        if not Path(record.folder).is_dir():
            raise InputError(f"{record.folder}: the dataset's code is no longer here. {remedy}")
        corpus = folder_corpus(Path(record.folder), record.language)
    if corpus.digest != record.digest:
        raise InputError(f"{corpus.folder}: has changed since the dataset was built. {remedy}")
    return corpus


def copy_corpus(record: CorpusRecord, destination: Path) -> list[str]:
    """Write a copy of the corpus's files into a new folder, and return their relative paths."""
    corpus = open_corpus(record)
    write_files(corpus.files, destination)
    return list(corpus.files)


def _derive(transform: str, *arguments: str) -> Corpus:
    if transform not in {module.name for module in pkgutil.iter_modules(transforms.__path__)}:
        raise InputError(
            f"{transform}: the dataset's corpus is made by this transform, which this plumbrank "
            "lacks. Upgrade plumbrank."
        )
    return import_module(f"{transforms.__name__}.{transform}").derive(*arguments)


def _extract(pin: Pin, target: Path) -> None:
    whole = target.with_name("archive")
    project = pin.project or pin.name
    if pin.registry == "npm":
        unpack(download_npm(project, pin.version, pin.archive, pin.sha256), whole)
    else:
        unpack(download_release(project, pin.archive, pin.sha256), whole)
    tops = list(whole.iterdir())
    root = tops[0] if len(tops) == 1 and tops[0].is_dir() else whole
    if not (files := _included(pin, root)):
        raise InputError(
            f"{_PINS}: [{pin.name}] includes no file of {pin.archive}. "
            "Write its globs from below the archive's top folder."
        )
    for file in files:
        copy = target / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        copy.chmod(0o444)
    write_files({path: text.encode() for path, text in pin.adds.items()}, target)


def _included(pin: Pin, root: Path) -> set[Path]:
    found = {path for pattern in pin.include for path in root.glob(pattern)}
    return {path for path in found if path.is_file() and not path.is_symlink()}


def _read(folder: Path, paths: list[str]) -> dict[str, bytes]:
    return {path: (folder / path).read_bytes() for path in sorted(paths)}
