from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    """Imports a script of .github by its name."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / ".github")
    return import_module
