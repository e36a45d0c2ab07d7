import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_command_refuses_a_corpus_without_a_server_before_it_is_fetched(cache, tmp_path):
    command = [sys.executable, "-m", "groundtruth.oracles.routers", "flask", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == "flask: has no server. Use one of: chromadb, prefect.\n"
    assert not cache.exists()
