"""Models for tests. Import these fixtures into a conftest.py. Neither fills the user's replies."""

import shutil

import pytest

from tests.submissions.with_model.models.scripted import Scripted
from tests.submissions.with_model.models.tiny import serving


@pytest.fixture
def scripted(tmp_path_factory, monkeypatch):
    """Starts a server for a script."""
    monkeypatch.setenv("PLUMBRANK_REPLIES", str(tmp_path_factory.mktemp("replies")))
    servers = []

    def start(script):
        servers.append(Scripted(script))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def tiny(tmp_path_factory, monkeypatch):
    """A real model, too small to be right: SmolLM2-135M-Instruct under llama-server."""
    if not shutil.which("llama-server"):
        pytest.skip("needs llama-server, which conda-forge's llama.cpp has")
    monkeypatch.setenv("PLUMBRANK_REPLIES", str(tmp_path_factory.mktemp("replies")))
    with serving(tmp_path_factory.mktemp("llama")) as served:
        yield served
