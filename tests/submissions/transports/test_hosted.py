"""Hosted tools, played by a server on loopback: keys stay secret and rate limits are obeyed."""

import json
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import ThreadingHTTPServer

import pytest

from groundtruth.errors import InputError
from submissions.transports.rate_limit import RateLimited, obeying_rate_limits, raise_if_refusal
from tests.submissions.fake_tool import McpHandler
from tests.submissions.fakes import CALL, fake_system, lines, record, run

KEY = 'sk-"very"-secret'


class Service(McpHandler):
    def admits(self, message):
        name = message.get("params", {}).get("arguments", {}).get("name")
        self.server.arrivals.append((name, time.monotonic()))
        if self.headers["Authorization"] != f"Bearer {KEY}":
            self.send_error(401)
        elif retry_after := self.server.refusals.pop(name, None):
            self.send_response(429)
            self.send_header("Retry-After", retry_after)
            self.end_headers()
        else:
            return True
        return False

    def answer(self, name):
        return f"For the key {KEY}: shop/store.py:4"


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.arrivals, server.refusals, server.folder = [], {}, tmp_path / "service"
        server.folder.mkdir()
        (server.folder / "system.toml").write_text(
            'format = 1\nversion = "1"\nhosted = true\nkeys = ["SERVICE_KEY"]\n'
            "[limits]\nquery_seconds = 1\n"
            f'[server]\ntransport = "mcp-http"\nurl = "http://127.0.0.1:{server.server_port}/mcp"\n'
            f'headers = {{ Authorization = "Bearer {{SERVICE_KEY}}" }}\n{CALL}\n'
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
@pytest.mark.network
def test_a_key_reaches_the_service_and_no_file(service, shop):
    argument = 'operations.find.arguments={name = "{name}", key = "{SERVICE_KEY}"}'
    out = run(service.folder, shop, limit=1, changes=[argument, f"settings.copy={KEY}"])
    assert lines(out, "trace.jsonl")[0]["calls"][0]["reply"] == "For the key [key]: shop/store.py:4"
    assert not [file for file in out.iterdir() if "-secret" in file.read_text()]


@pytest.mark.slow
@pytest.mark.network
def test_a_missing_key_is_named(service, shop, monkeypatch):
    monkeypatch.delenv("SERVICE_KEY")
    with pytest.raises(InputError, match="needs SERVICE_KEY in the environment"):
        run(service.folder, shop)


@pytest.mark.slow
@pytest.mark.network
def test_a_wrong_key_is_the_reason_that_no_index_was_made(service, shop, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "expired")
    assert "HTTP 401" in record(run(service.folder, shop, limit=1))["corpora"]["market"]["reason"]


@pytest.mark.slow
@pytest.mark.network
def test_retry_after_is_obeyed_and_is_not_charged_to_the_tool(service, shop, second_name):
    service.refusals[second_name] = "2"
    answered = lines(run(service.folder, shop, limit=2))[1]
    refused, retried = (at for name, at in service.arrivals if name == second_name)
    assert retried - refused >= 2
    assert "hits" in answered  # though the wait was twice its time limit


@pytest.mark.slow
@pytest.mark.network
def test_a_spent_quota_stops_the_run_and_scores_nothing(service, shop, second_name):
    service.refusals[second_name] = "86400"
    with pytest.raises(InputError, match="later to resume"):
        run(service.folder, shop, limit=3)
    assert ["hits" in line for line in lines(run(service.folder, shop, limit=3))] == [True] * 3


@pytest.mark.slow
@pytest.mark.network
def test_a_429_passed_on_as_text_is_waited_out(tmp_path, shop, second_name):
    out = run(fake_system(tmp_path, "mcp", "limited", second_name, "hosted = true"), shop, limit=2)
    (call,) = lines(out, "trace.jsonl")[1]["calls"]
    assert "hits" in json.loads(call["reply"])


def test_pauses_follow_the_header_or_else_double_and_the_seventh_refusal_stops(monkeypatch):
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    headers, pauses = iter(["7", None, in_a_minute, "soon", None, None, None]), []
    monkeypatch.setattr(time, "sleep", pauses.append)

    def refuse():
        raise RateLimited(next(headers))

    with pytest.raises(RateLimited):
        obeying_rate_limits(refuse)()
    assert pauses == [7, 2, pytest.approx(60, abs=10), 8, 16, 32]


def test_a_line_number_429_is_no_refusal():
    raise_if_refusal("Error: not found in a.py:429")
    with pytest.raises(RateLimited):
        raise_if_refusal("Error 429")
