"""This package holds the languages, one in each folder. protocol.py says what a folder declares."""

import pkgutil
from importlib import import_module

from groundtruth.languages.protocol import Language


def _discover() -> dict[str, Language]:
    folders = [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]
    declared = [import_module(f"{__name__}.{name}").LANGUAGE for name in folders if name != "calls"]
    return {language.name: language for language in sorted(declared, key=lambda one: one.position)}


LANGUAGES = _discover()
DEFAULT_LANGUAGE = next(iter(LANGUAGES))
"""The name of the language that is meant where none is given."""


def language_of(path: str) -> Language | None:
    """Return the language of a source file, by its suffix."""
    return next((one for one in LANGUAGES.values() if path.endswith(one.suffixes)), None)
