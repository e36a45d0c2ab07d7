import json
import os
import subprocess
import sys
from datetime import datetime
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import pytest

from groundtruth.errors import InputError
from submissions.with_model.models import provider
from submissions.with_model.models.cache import cache_file, cache_reply
from submissions.with_model.models.client import BudgetSpent, Model, ModelReply, Refused
from tests.submissions.with_model.models.scripted import Call, Fail, Raw

KEY = "sk-test-0123456789abcdef"
HELLO = [{"role": "user", "content": "hello world"}]
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
TOOL = {"type": "function", "function": {"name": "count", "description": "", "parameters": SCHEMA}}
PROVIDERS = ["openai/gpt-4.1", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"]


def said(text):
    return [{"role": "user", "content": text}]


def at(server, name):
    return Model(name, server.root if name.startswith("anthropic") else server.url)


def kept():
    return list(Path(os.environ["PLUMBRANK_REPLIES"]).rglob("*.json"))


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=waited.append))
    monkeypatch.delenv("PLUMBRANK_API_KEY", raising=False)
    return waited


@pytest.mark.parametrize(
    ("name", "path", "header"),
    [
        (PROVIDERS[0], "/v1/chat/completions", "authorization"),
        (PROVIDERS[1], "/v1/messages", "x-api-key"),
        (PROVIDERS[2], "/v1/models/gemini-2.5-flash:generateContent", "x-goog-api-key"),
    ],
)
@pytest.mark.slow
@pytest.mark.network
def test_each_provider_is_asked_in_its_own_format(scripted, monkeypatch, name, path, header):
    monkeypatch.setenv("PLUMBRANK_API_KEY", KEY)
    server = scripted(["hi"])
    reply = at(server, name).ask(HELLO)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("hi", 100, 10)
    assert server.paths == [path]
    assert server.headers[0][header].endswith(KEY)
    assert '"temperature": 0' in json.dumps(server.requests[0])


@pytest.mark.parametrize(
    ("name", "result"),
    list(zip(PROVIDERS, ["tool_call_id", "tool_result", "function_response"], strict=True)),
)
@pytest.mark.slow
@pytest.mark.network
def test_a_tool_call_and_its_result_make_the_round_trip(scripted, name, result):
    server = scripted([Call("count", {"n": 3}), "done"])
    model = at(server, name)
    first = model.ask(HELLO, tools=[TOOL])
    (call,) = first.tool_calls
    assert (call.name, json.loads(call.arguments)) == ("count", {"n": 3})
    answer = {"role": "tool", "tool_call_id": call.id, "content": "three"}
    assert model.ask([*HELLO, first.message(), answer], tools=[TOOL]).text == "done"
    assert result in json.dumps(server.requests[1])
    assert model.ask(HELLO, tools=[TOOL]).message() == first.message()


@pytest.mark.parametrize("name", PROVIDERS)
@pytest.mark.slow
@pytest.mark.network
def test_a_schema_reaches_each_provider(scripted, name):
    server = scripted(['{"n": 3}'])
    assert at(server, name).ask(HELLO, schema=SCHEMA).json() == {"n": 3}
    assert '"required": ["n"]' in json.dumps(server.requests[0])


@pytest.mark.parametrize(
    ("text", "parsed"),
    [('```json\n{"n": 1}\n```', {"n": 1}), ('{"n": ', None), ("", None), ("[" * 10**5, None)],
    ids=["fenced", "cut", "empty", "deep"],
)
def test_json_is_read_through_a_fence_and_never_raises(text, parsed):
    assert ModelReply(text).json() == parsed


@pytest.mark.slow
@pytest.mark.network
def test_a_reply_is_paid_for_once_and_any_change_asks_again(scripted):
    server = scripted(list("abcdef"))
    assert server.model().ask(HELLO).text == "a"
    model = server.model(budget=0)
    again = model.ask(HELLO)
    assert (again.text, again.cached, again.input_tokens, model.usage.calls) == ("a", True, 100, 0)
    changes = [{"max_tokens": 9}, {"schema": SCHEMA}, {"tools": [TOOL]}, {"sample": "2"}]
    assert [server.model().ask(HELLO, **change).text for change in changes] == list("bcde")
    assert Model("other", server.url).ask(HELLO).text == "f"
    assert scripted(["g"]).model().ask(HELLO).text == "g"


@pytest.mark.parametrize("damage", [b"", b'{"text": "a', b"[]", b"{}", b"\xff"])
@pytest.mark.slow
@pytest.mark.network
def test_a_damaged_entry_is_asked_for_again(scripted, damage):
    model = scripted(["a", "b"]).model()
    model.ask(HELLO)
    kept()[0].write_bytes(damage)
    assert [model.ask(HELLO).text, model.ask(HELLO).text] == ["b", "b"]


@pytest.mark.parametrize("name", PROVIDERS[:2])
@pytest.mark.slow
@pytest.mark.network
def test_a_rate_limit_is_waited_out_for_as_long_as_it_asks(scripted, waits, name):
    server = scripted([Fail(429, "slow down", 17), "hi"])
    assert at(server, name).ask(HELLO).text == "hi"
    assert (waits, len(server.requests)) == ([17], 2)


@pytest.mark.slow
@pytest.mark.network
def test_gemini_gives_its_wait_in_the_body(scripted, waits):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "23s"}]
    error = {"code": 429, "message": "quota", "status": "RESOURCE_EXHAUSTED", "details": details}
    assert at(scripted([Raw({"error": error}, 429), "hi"]), PROVIDERS[2]).ask(HELLO).text == "hi"
    assert waits == [23]


@pytest.mark.slow
@pytest.mark.network
def test_a_wait_may_be_a_date(scripted, waits, monkeypatch):
    clock = SimpleNamespace(now=lambda zone: datetime.fromtimestamp(1000, zone))
    monkeypatch.setattr("groundtruth.host.retry.datetime", clock)
    scripted([Fail(429, "later", formatdate(1040, usegmt=True)), "hi"]).model().ask(HELLO)
    assert waits == [40]


@pytest.mark.slow
@pytest.mark.network
def test_a_failing_server_gets_seven_tries_with_doubling_waits(scripted, waits):
    server = scripted(lambda _: Fail(503, "down"))
    with pytest.raises(InputError, match="run the same command to resume"):
        server.model().ask(HELLO)
    assert (len(server.requests), kept()) == (7, [])
    assert all(
        1 <= wait / low <= 1.25 for wait, low in zip(waits, [1, 2, 4, 8, 16, 32], strict=True)
    )


@pytest.mark.slow
@pytest.mark.network
def test_a_wait_of_hours_stops_the_run(scripted, waits):
    with pytest.raises(InputError, match="quota"):
        scripted([Fail(429, "tomorrow", 86400)]).model().ask(HELLO)
    assert waits == []


@pytest.mark.parametrize("body", [b"<html>", b"{}", b"[]"])
@pytest.mark.slow
@pytest.mark.network
def test_a_server_that_is_no_model_is_an_error_and_is_not_cached(scripted, body):
    with pytest.raises(InputError):
        scripted(lambda _: Raw(body)).model().ask(HELLO)
    assert kept() == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (PROVIDERS[0], "This model's maximum context length is 8192 tokens."),
        (PROVIDERS[1], "prompt is too long: 300000 tokens > 200000 maximum"),
        ("local", "request (5000 tokens) exceeds the available context size (4096 tokens)"),
    ],
)
@pytest.mark.slow
@pytest.mark.network
def test_a_request_that_is_too_long_is_refused_alone(scripted, name, message):
    with pytest.raises(Refused):
        at(scripted([Fail(400, message)]), name).ask(HELLO)


@pytest.mark.slow
@pytest.mark.network
def test_a_model_that_takes_no_temperature_is_asked_without(scripted):
    server = scripted([Fail(400, "Unsupported value: 'temperature'"), "a", "b"])
    model = server.model()
    assert [model.ask(said(text)).text for text in "12"] == ["a", "b"]
    assert ["temperature" in request for request in server.requests] == [True, False, False]


@pytest.mark.slow
@pytest.mark.network
def test_a_chosen_temperature_is_sent_or_refused_and_has_replies_of_its_own(scripted):
    server = scripted(["cold", "warm", "own", Fail(400, "Unsupported value: 'temperature'")])
    texts = [server.model(temperature=t).ask(HELLO).text for t in (None, 0.0, 0.7, "own", 0.7)]
    assert texts == ["cold", "cold", "warm", "own", "warm"]
    assert [request.get("temperature") for request in server.requests] == [0, 0.7, None]
    with pytest.raises(InputError, match=r"--temperature: .* refuses it"):
        server.model(temperature=1.5).ask(HELLO)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gemini/gemini-3-pro-preview", "own"),
        ("gemini/gemini-flash-latest", "own"),
        ("openai/Qwen/Qwen3-32B", "own"),
        ("openai/DeepSeek-R1", "own"),
        ("gemini/gemini-2.5-flash", 0),
        ("openai/Qwen2.5-3B", 0),
        ("openai/gpt-4.1", 0),
    ],
)
def test_a_model_keeps_its_own_temperature_if_its_maker_warns_against_0(name, expected):
    assert Model(name).temperature == expected


def test_a_reply_that_was_cached_with_no_temperature_is_found_at_0(tmp_path, monkeypatch):
    monkeypatch.setenv("PLUMBRANK_REPLIES", str(tmp_path))
    request = {"model": "gemini/gemini-3-pro", "base_url": None, "messages": HELLO}
    cache_reply(cache_file(request | {"max_tokens": 512, "sample": ""}), ModelReply("kept"))
    assert Model("gemini/gemini-3-pro", dry_run=True, temperature=0.0).ask(HELLO).text == "kept"


@pytest.mark.slow
@pytest.mark.network
def test_a_budget_stops_before_the_call_and_the_next_run_goes_on(scripted):
    server = scripted(list("abc"))
    model = server.model(budget=230)
    with pytest.raises(BudgetSpent, match="Stopped at 220 of --budget 230 tokens"):
        for text in "123":
            model.ask(said(text), max_tokens=10)
    assert len(server.requests) == 2
    model = server.model(budget=230)
    assert [model.ask(said(text), max_tokens=10).text for text in "123"] == list("abc")


@pytest.mark.slow
@pytest.mark.network
def test_a_server_that_reports_no_usage_is_counted_all_the_same(scripted):
    choice = {
        "message": {"role": "assistant", "content": "one two three"},
        "finish_reason": "length",
    }
    reply = scripted([Raw({"choices": [choice]})]).model().ask(HELLO)
    assert (reply.input_tokens, reply.output_tokens, reply.truncated) == (6, 3, True)


@pytest.mark.slow
@pytest.mark.network
def test_a_dry_run_sends_nothing_and_counts_only_what_is_not_cached(scripted, capsys):
    server = scripted(["a"])
    server.model().ask(said("known"))
    with server.model(dry_run=True) as model:
        for messages in (said("known"), HELLO, HELLO):
            model.ask(messages, max_tokens=50)
        model.ask(said("known"))
    assert (len(server.requests), len(kept())) == (1, 1)
    assert capsys.readouterr().err == (
        "Dry run: 2 calls to scripted, about 11 tokens in and at most 100 out. "
        "1 more came from the cache.\n"
    )


@pytest.mark.slow
@pytest.mark.network
def test_a_key_reaches_no_file_and_no_message_even_if_the_server_repeats_it(
    scripted, monkeypatch, capfd
):
    monkeypatch.setenv("PLUMBRANK_API_KEY", KEY)
    model = scripted([Fail(500, KEY), f"it is {KEY}", Fail(401, f"bad key {KEY}")]).model()
    assert model.ask(HELLO).text == "it is [key]"
    with pytest.raises(InputError, match="Check PLUMBRANK_API_KEY") as error:
        model.ask(said("again"))
    assert KEY not in f"{error.value} {capfd.readouterr()} {kept()[0].read_text()}"


@pytest.mark.parametrize("name", PROVIDERS)
@pytest.mark.slow
@pytest.mark.network
def test_a_providers_key_is_not_sent_to_another_server(scripted, monkeypatch, name):
    monkeypatch.setenv(f"{name.partition('/')[0].upper()}_API_KEY", KEY)
    server = scripted(["hi"])
    at(server, name).ask(HELLO)
    assert KEY not in f"{server.headers} {server.paths}"


def test_a_missing_key_is_named():
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="GEMINI_API_KEY"):
        patch.delenv("GEMINI_API_KEY", raising=False)
        provider.Endpoint("gemini/x", None).key()


@pytest.mark.parametrize(
    ("name", "url", "problem"),
    [
        ("gpt-4.1", None, "names no provider's model"),
        ("openai/", None, "names no provider's model"),
        ("x", "127.0.0.1:8080", "is not an address"),
        ("x", "http://127.0.0.1:port", "is not an address"),
        ("x", f"http://me:{KEY}@127.0.0.1/v1", "put the key in PLUMBRANK_API_KEY"),
        ("x", f"http://127.0.0.1/v1?key={KEY}", "put the key in PLUMBRANK_API_KEY"),
    ],
)
def test_a_bad_name_or_address_is_refused_before_anything_is_sent(name, url, problem):
    with pytest.raises(InputError, match=problem) as error:
        Model(name, url)
    assert KEY not in str(error.value)


WATCHED = """
import os, sys
from submissions.with_model.models.cache import cache_file, cache_reply
from submissions.with_model.models.client import Model

assert "litellm" not in sys.modules
reached = set()

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[1][0] if event == "socket.connect" else arguments[0]
        reached.add(host)
        if host != "127.0.0.1":
            raise OSError("not the test's server")

sys.addaudithook(watch)
for name in sys.argv[2:]:
    url = sys.argv[1] + ("" if name.startswith("anthropic") else "/v1")
    Model(name, url).ask([{"role": "user", "content": "hi"}])
print(reached, os.environ.get("FROM_DOTENV"))
"""


@pytest.mark.slow
@pytest.mark.network
def test_only_the_chosen_server_is_reached_and_no_dotenv_is_read(scripted, tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=yes\n")
    own = {name: value for name, value in os.environ.items() if "LITELLM" not in name}
    command = [sys.executable, "-c", WATCHED, scripted(list("abc")).root, *PROVIDERS]
    done = subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, text=True)
    assert done.stdout == "{'127.0.0.1'} None\n", done.stderr


@pytest.mark.heavy
@pytest.mark.slow
@pytest.mark.network
def test_a_real_model_answers_keeps_to_a_schema_and_refuses_what_is_too_long(tiny):
    model = tiny.model()
    assert "Paris" in model.ask(said("What is the capital of France?"), max_tokens=16).text
    assert isinstance(model.ask(said("2 + 2?"), schema=SCHEMA).json()["n"], int)
    with pytest.raises(Refused):
        model.ask(said("word " * 5000))
