"""This module loads a system's adapter.py by its path."""

import importlib.util
import sys
import traceback
from pathlib import Path
from typing import Any

from groundtruth.errors import InputError
from submissions.formats.config import SystemConfig
from submissions.formats.system import System
from submissions.runner.language_server import LanguageServer


def load_adapter(folder: Path) -> type[System]:
    """Return the subclass of System in the folder's adapter.py, or System if there is none."""
    file = folder / "adapter.py"
    if not file.exists():
        return System
    spec = importlib.util.spec_from_file_location(f"adapter_of_{folder.name}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(f"{describe(error, file)}. Correct the adapter.") from error
    adapters = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, System) and value.__module__ == spec.name
    ]
    if len(adapters) != 1:
        raise InputError(
            f"{file}: defines {len(adapters)} subclasses of submissions.System. Define exactly one."
        )
    return adapters[0]


def for_transport(adapter: type[System], config: SystemConfig) -> type[System]:
    """With a language server, what an adapter does not answer itself is asked in the usual way."""
    if not config.server or config.server.transport != "lsp" or issubclass(adapter, LanguageServer):
        return adapter
    bases: list[Any] = [LanguageServer] if adapter is System else [adapter, LanguageServer]
    return type(adapter.__name__, tuple(bases), {})


def describe(error: Exception, file: Path) -> str:
    """Describe an exception in one line, which names the adapter's line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(file)]
    line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), 1)
    return f"{file}:{line}: {type(error).__name__}: {error}"
