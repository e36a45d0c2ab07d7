"""An oracle is the program that says which definition each call in a language means."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata

from groundtruth.languages.calls.links import Linker
from groundtruth.languages.calls.resolutions import Resolutions
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.protocol import Language

TIME_LIMIT = 3600
"""The seconds for which an oracle's program may run."""


@dataclass(frozen=True)
class Oracle:
    version: Callable[[], str]
    """It gives the program's version, or raises an InputError that says how to install it."""
    resolve: Callable[[ParsedCorpus], Resolutions]
    """It runs the program on a corpus. `IndexResolutions` takes any list of where symbols occur."""
    linker: type[Linker] = Linker
    """The rules that turn the program's answers into labels."""


def oracle_of(language: Language) -> Oracle:
    module = language.module("oracle")
    return getattr(module, "FIRST_ORACLE" if language.edition == 1 else "ORACLE", module.ORACLE)


def tool_versions(language: Language, with_oracle: bool) -> dict[str, str]:
    """Return the versions of a language's parser and, if gold rests on it, of its oracle."""
    versions = {package: metadata.version(package) for package in language.reader.packages}
    if with_oracle:
        versions[language.oracle] = oracle_of(language).version()
    return versions
