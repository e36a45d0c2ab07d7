import json

import pytest

from submissions.registry.folder import open_system
from submissions.runner import polling
from submissions.runner.asking import ask_query


@pytest.mark.slow
@pytest.mark.network
def test_a_script_is_played_up_to_the_query_that_is_asked(memory, monkeypatch, capfd):
    monkeypatch.setattr(polling, "HOLD_SECONDS", 0)
    query_id = memory.queries["query_id"].to_pylist()[1]
    assert ask_query(open_system("notes-file"), query_id, str(memory.folder), "json") == 0
    [told] = json.loads(capfd.readouterr().out)
    assert (told["query_id"], told["status"], told["failure"]) == (query_id, "ok", None)
    assert told["calls"][0]["request"]["name"] == "recall"
