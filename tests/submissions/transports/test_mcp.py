"""MCP servers of every age are read whole."""

import json

import pytest

from submissions.runner.listing import listing_of

pytestmark = pytest.mark.slow

ONE_PAGE = {"first": ["echo", None]}
HITS = {"hits": [{"path": "a.py", "line": 3}]}


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize(
    ("habit", "opening"),
    [
        ("exits", ["initialize", "notifications/initialized"]),
        ("ignores", ["initialize", "notifications/initialized"]),
        ("new", ["initialize", "server/discover"]),
        ("new-exits", ["initialize", "server/discover"]),
    ],
)
def test_a_server_that_knows_one_handshake_only_works(mock, corpus, habit, opening):
    server = mock("mcp", habit, ONE_PAGE)
    assert server.call("echo", {"content": [text("a.py:3")]}, 30).text == "a.py:3"
    assert (corpus / "heard").read_text().split() == [*opening, "tools/list", "tools/call"]


def test_structured_content_is_kept_unless_the_text_repeats_it(mock):
    server = mock("mcp", script=ONE_PAGE)

    def read(texts, structured):
        result = {"content": list(map(text, texts)), "structuredContent": structured}
        reply = server.call("echo", result, 30)
        return reply.text, reply.structured

    as_json = '{"hits": [{"path": "a.py", "line": 3}]}'
    assert read(["Found 1 result."], HITS) == ("Found 1 result.", as_json)
    assert read([], HITS) == (as_json, None)
    assert read([json.dumps(HITS, indent=2)], HITS)[1] is None
    assert read(["a.py:3"], {"result": "a.py:3"}) == ("a.py:3", None)
    assert read(['{"a": 1}', '{"a": 2}'], {"result": [{"a": 1}, {"a": 2}]})[1] is None


def test_a_resource_link_is_a_line_of_the_reply(mock):
    link = {"type": "resource_link", "uri": "file:///c/a.py#L3", "name": "total"}
    reply = mock("mcp", script=ONE_PAGE).call("echo", {"content": [text("Found:"), link]}, 30)
    assert reply.text == "Found:\nfile:///c/a.py#L3 total"


def test_the_corpus_is_the_root(mock, tmp_path):
    reply = mock("mcp", script=ONE_PAGE).call("roots", {}, 30)
    assert reply.text == f"file://{tmp_path}/my%20caf%C3%A9"


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ({"first": ["a", ""], "": ["b", "0"], "0": ["c", None]}, ["a", "b", "c"]),
        ({"first": ["a", ""], "": ["a", ""]}, ["a"]),
    ],
)
def test_an_empty_cursor_is_followed_but_not_for_ever(mock, pages, names):
    assert [tool["name"] for tool in json.loads(mock("mcp", script=pages).schemas())] == names


def test_the_listing_gives_each_tool_with_its_arguments(mock):
    assert listing_of(mock("mcp", script=ONE_PAGE)) == ["echo: Looks.", "    q (string, required)"]
