import json
import sys
from pathlib import Path

import pytest

from submissions.transports.base import Launch
from submissions.transports.connect import connector
from submissions.transports.process import Process


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "my café").mkdir()
    return folder


@pytest.fixture
def mock(corpus):
    """Start one of mock_servers.py, and return the transport to it."""
    started = []

    def start(protocol, habit="none", script=None, **keys):
        program = [sys.executable, "-IS", str(Path(__file__).with_name("mock_servers.py"))]
        launch = Launch(
            start=lambda command: Process(command, corpus, {}, 1_000_000),
            command=[*program, protocol, habit, json.dumps(script or {})],
            url="",
            headers={},
            exit_codes=[0],
            scratch=corpus.parent,
            reply_bytes=1_000_000,
            seconds=30,
            corpus=corpus,
            **keys,
        )
        started.append(connector(protocol)(launch))
        return started[-1]

    yield start
    for transport in started:
        transport.close()
