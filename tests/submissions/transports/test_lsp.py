"""The lsp transport and its adapter, against a server whose replies are written here."""

import json
import time

import pytest

from submissions import Hit, Request, System, ToolError
from submissions.formats.config import SystemConfig
from submissions.formats.system import Unsupported
from submissions.replies.places import CorpusPaths
from submissions.runner.adapters import for_transport
from submissions.runner.connection import Connection
from submissions.runner.listing import listing_of
from submissions.transports.lsp_activity import Activity

pytestmark = pytest.mark.slow

SHOP = """\
def total():
    pass
class Cart(
    Base,
):
    def __init__(self):
        total(Base)
def buy():
    Cart()
class Base:
    pass
"""
URI = "ROOT/my%20shop.py"
BY_REFERENCES = {"referencesProvider": True, "documentSymbolProvider": {}}


def span(line, column, last=None):
    end = {"line": line if last is None else last, "character": 40}
    return {"start": {"line": line, "character": column}, "end": end}


def place(line, column, uri=URI):
    return {"uri": uri, "range": span(line, column)}


def item(name, kind, line, last, column=0, **more):
    ranges = {"range": span(line, column, last), "selectionRange": span(line, column + 4)}
    return {"name": name, "kind": kind, "uri": URI, **ranges, **more}


TOTAL, INIT, BUY = item("total", 12, 0, 1), item("__init__", 6, 5, 6, 4), item("buy", 12, 7, 8)
OUTLINE = {"my shop.py": [TOTAL, item("Cart", 5, 2, 6, children=[INIT]), BUY]}


def about(operation, name, line, **more):
    return Request(operation=operation, name=name, path="my shop.py", line=line, **more)


def heard(server):
    return json.loads(server.call("heard", {}, 30).text)


@pytest.fixture
def adapted(mock, corpus):
    def start(capabilities, replies, adapter=System, **operations):
        (corpus / "my shop.py").write_text(SHOP)
        server = mock("lsp", script={"capabilities": capabilities, **replies})
        table = {"format": 1, "version": "1", "server": {"transport": "lsp", "command": "mock"}}
        config = SystemConfig.model_validate(table | {"operations": operations})
        paths = CorpusPaths(str(corpus), ["my shop.py"])
        connection = Connection(server, config, {"corpus": str(corpus)}, paths)
        return for_transport(adapter, config)(connection)

    return start


@pytest.mark.parametrize(
    ("encoding", "column"), [(None, 10), ("utf-16", 10), ("utf-8", 13), ("utf-32", 9)]
)
def test_a_column_is_counted_as_the_server_counts(mock, corpus, encoding, column):
    (corpus / "a b.py").write_bytes('\ufeff# \f\u2028\r\né = "😀"; größe()\r\n'.encode())
    capabilities = {"definitionProvider": True, "positionEncoding": encoding}
    server = mock("lsp", script={"capabilities": capabilities, "textDocument/definition": []})
    server.call(
        "textDocument/definition", {"at": {"path": "a b.py", "line": 2, "name": "größe"}}, 30
    )
    opened, asked = heard(server)[-2:]
    assert opened["params"]["textDocument"]["languageId"] == "python"
    assert asked["params"]["position"] == {"line": 1, "character": column}
    assert asked["params"]["textDocument"]["uri"].endswith("/my%20caf%C3%A9/a%20b.py")


def test_the_servers_own_requests_are_answered(mock):
    server = mock("lsp", "asks", configuration={"mock": {"depth": 2}})
    heard(server)
    replies = [message for message in heard(server) if "method" not in message]
    assert [reply.get("result", "error") for reply in replies] == [[2, None], None, "error"]


@pytest.mark.parametrize(("habit", "ready"), [("progress", None), ("ready", "ServiceReady")])
def test_nothing_is_asked_until_the_server_has_loaded(mock, corpus, habit, ready):
    mock("lsp", habit, ready=ready)
    assert (corpus / "loaded").exists()


def test_a_server_that_loads_without_a_word_is_waited_for(mock, corpus):
    server = mock("lsp", "silent")
    server.wait_until_loaded(time.monotonic() + 60)
    assert (corpus / "loaded").exists()


@pytest.mark.parametrize(
    ("now", "rested"),
    [(Activity(5.01, False), True), (Activity(5.04, False), False), (Activity(5, True), False)],
    ids=["a timer", "work", "waiting for a core"],
)
def test_a_server_rests_only_if_it_neither_works_nor_waits_to(now, rested):
    assert now.rested_since(Activity(5, False)) is rested


def test_a_long_file_reaches_a_server_that_is_busy_writing(mock, corpus):
    (corpus / "a.py").write_text("a = 1\n" * 50_000)
    opened = heard(mock("lsp", "chatty", open=["a.py"]))[-1]
    assert len(opened["params"]["textDocument"]["text"]) == 300_000


@pytest.mark.parametrize("code", [-32800, -32801])
def test_a_request_that_the_server_cancels_is_made_again(mock, code):
    server = mock("lsp", "busy", {"mock/count": [1, 2], "code": code})
    assert server.call("mock/count", {}, 30).text == "[1,2]"


def test_a_server_that_dies_is_quoted(mock):
    with pytest.raises(ToolError, match="exited with code 1") as raised:
        mock("lsp", "crashes").call("mock/count", {}, 30)
    assert "out of memory" in raised.value.detail


def test_the_server_is_told_of_edits(mock, corpus):
    for name in ("a.py", "b.py"):
        (corpus / name).write_text("old")
    server = mock("lsp", open=["a.py", "b.py"])
    (corpus / "a.py").write_text("new")
    server.report({"a.py": "changed", "b.py": "deleted", "c.py": "created"}, 30)
    changed, saved, closed, watched = heard(server)[-4:]
    assert changed["params"]["contentChanges"] == [{"text": "new"}]
    assert (saved["method"], closed["method"]) == ("textDocument/didSave", "textDocument/didClose")
    events = [(event["uri"][-4:], event["type"]) for event in watched["params"]["changes"]]
    assert events == [("a.py", 2), ("b.py", 3), ("c.py", 1)]


def test_find_keeps_definitions_in_the_corpus_and_reads_their_owners(adapted):
    rows = [
        {"name": "add", "kind": 13, "location": place(0, 0)},
        {"name": "add", "kind": 12, "location": place(9, 0, "file:///usr/lib/operator.pyi")},
        {"name": "add_all", "kind": 12, "location": place(1, 0)},
        {"name": "add", "kind": 6, "location": place(2, 0), "containerName": "shop.Cart.add"},
        {"name": "(*Bag).add", "kind": 6, "location": place(3, 0), "containerName": "x.org/shop"},
        {"name": "add(int) : void", "kind": 6, "location": place(4, 0), "containerName": "Box<T>"},
        {"name": "add", "kind": 6, "location": place(5, 0), "containerName": "shop.Till$Drawer"},
    ]
    system = adapted({"workspaceSymbolProvider": True}, {"workspace/symbol": rows})
    hits = system.find(Request(operation="find", name="add"))
    owners = [(hit.start_line, hit.owner) for hit in hits]
    assert owners == [(3, "Cart"), (4, "Bag"), (5, "Box"), (6, "Drawer")]
    assert {(hit.path, hit.symbol) for hit in hits} == {("my shop.py", "add")}


def test_a_definition_may_come_as_a_link(adapted):
    link = {"targetUri": URI, "targetRange": span(1, 0), "targetSelectionRange": span(2, 6)}
    system = adapted({"definitionProvider": True}, {"textDocument/definition": [link]})
    assert system.definition(about("definition", "Cart", 9)) == [Hit("my shop.py", 3)]


def test_call_hierarchy_comes_before_references(adapted):
    replies = {
        "textDocument/prepareCallHierarchy": [TOTAL],
        "callHierarchy/incomingCalls": [{"from": INIT, "fromRanges": [span(6, 8)]}],
        "callHierarchy/outgoingCalls": [{"to": BUY, "fromRanges": []}],
    }
    system = adapted({"callHierarchyProvider": True, **BY_REFERENCES}, replies)
    assert system.callers(about("callers", "total", 1)) == [Hit("my shop.py", 7)]
    assert system.callees(about("callees", "total", 1)) == [Hit("my shop.py", 8, symbol="buy")]


def test_a_caller_that_is_placed_at_its_call_is_followed_once_by_its_own_item(adapted):
    places = [span(6, 8), span(6, 20)]
    calls = [{"from": BUY | {"selectionRange": one}, "fromRanges": places} for one in places]
    replies = {"textDocument/prepareCallHierarchy": [TOTAL], "callHierarchy/incomingCalls": calls}
    system = adapted({"callHierarchyProvider": True}, replies)
    system.impact(about("impact", "total", 1, depth=2))
    asked = [call["request"]["arguments"] for call in system._tool.calls]
    assert [one["item"]["name"] for one in asked[1:]] == ["total", "buy"]


def test_references_and_outlines_stand_in_for_the_hierarchies(adapted):
    references = {
        "my shop.py:0": [place(0, 4), place(6, 8)],
        "my shop.py:2": [place(8, 4)],
        "my shop.py:9": [place(3, 4), place(6, 14), place(9, 6)],
    }
    replies = {"textDocument/references": references, "textDocument/documentSymbol": OUTLINE}
    system = adapted(BY_REFERENCES, replies)
    assert system.callers(about("callers", "total", 1)) == [Hit("my shop.py", 7)]
    reached = system.impact(about("impact", "total", 1, depth=2))
    assert [hit.start_line for hit in reached] == [7, 9]
    assert [hit.symbol for hit in system.subclasses(about("subclasses", "Base", 10))] == ["Cart"]


def test_an_import_that_an_outline_lists_as_a_class_is_no_subclass(adapted):
    imported = [item("Cart", 5, 0, 1), item("Base", 5, 0, 1, selectionRange=span(1, 4))]
    replies = {"textDocument/references": [place(1, 4)], "textDocument/documentSymbol": imported}
    assert adapted(BY_REFERENCES, replies).subclasses(about("subclasses", "Base", 10)) == []


@pytest.mark.parametrize("capabilities", [{}, {"callHierarchyProvider": True}])
def test_what_a_server_lacks_or_refuses_is_unsupported(adapted, capabilities):
    with pytest.raises(Unsupported):
        adapted(capabilities, {}).callees(about("callees", "buy", 8))


def test_an_adapter_or_a_table_may_replace_one_operation(adapted):
    class Mine(System):
        def definition(self, request):
            return super().definition(request)[1:]

    replies = {"textDocument/definition": [place(0, 0), place(2, 0)], "mock/find": [place(7, 0)]}
    system = adapted({"definitionProvider": True}, replies, Mine, find={"tool": "mock/find"})
    assert system.definition(about("definition", "Cart", 9)) == [Hit("my shop.py", 3)]
    assert system.find(Request(operation="find", name="buy")) == [Hit("my shop.py", 8, 8)]


def test_the_listing_says_how_each_operation_is_answered(mock):
    assert listing_of(mock("lsp", script={"capabilities": BY_REFERENCES}))[2:5] == [
        "callers: textDocument/references",
        "callees: unsupported, since the server lacks textDocument/prepareCallHierarchy",
        "impact: textDocument/references and textDocument/documentSymbol",
    ]


def test_a_lone_namesake_is_given_its_owner_when_a_scope_is_asked(adapted):
    rows = [{"name": "__init__", "kind": 6, "location": place(5, 8)}]
    replies = {"workspace/symbol": rows, "textDocument/documentSymbol": OUTLINE}
    system = adapted({"workspaceSymbolProvider": True, **BY_REFERENCES}, replies)
    (hit,) = system.find(Request(operation="find", name="__init__", scope="Cart"))
    assert hit.owner == "Cart"
    assert system.find(Request(operation="find", name="__init__", scope="Base")) == []


@pytest.mark.parametrize(
    ("contents", "lines"),
    [
        ({"kind": "markdown", "value": "```python\ndef buy(\n  a: Base\n) -> Cart: ...\n```"}, [3]),
        ({"kind": "markdown", "value": "```python\ndef buy(f: () -> Base) -> Cart\n```"}, [3]),
        ({"kind": "markdown", "value": "```python\ndef buy()\n```\nIt maps a -> Cart."}, []),
        ([{"language": "python", "value": "def buy() -> Cart"}, "See Base."], [3]),
    ],
    ids=["long", "callback", "prose", "list"],
)
def test_returns_looks_up_the_class_after_a_hovers_arrow(adapted, contents, lines):
    rows = [{"name": "Cart", "kind": 5, "location": place(2, 6)}]
    rows += [{"name": "Base", "kind": 5, "location": place(9, 6)}]
    replies = {"textDocument/hover": {"my shop.py:7": {"contents": contents}}}
    at = {"path": "{path}", "line": "{line}", "name": "{name}"}
    system = adapted(
        {"hoverProvider": True, "workspaceSymbolProvider": True},
        replies | {"workspace/symbol": rows},
        returns={"tool": "textDocument/hover", "arguments": {"at": at}},
    )
    assert [hit.start_line for hit in system.returns(about("returns", "buy", 8))] == lines


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("a/b.py", "a/b.py", "a/b_renamed.py"), ("a/b/__init__.py", "a/b", "a/b_renamed")],
)
def test_importers_may_be_the_files_that_a_renaming_would_edit(adapted, corpus, path, old, new):
    replies = {"workspace/willRenameFiles": [{"changes": {URI: [], "file:///usr/c.py": []}}]}
    system = adapted({}, replies, importers={"tool": "workspace/willRenameFiles"})
    hits = system.importers(Request(operation="importers", name="a.b", path=path))
    assert hits == [Hit("my shop.py")]
    (asked,) = json.loads(system.call("heard", {}))[-1]["params"]["files"]
    assert asked == {"oldUri": (corpus / old).as_uri(), "newUri": (corpus / new).as_uri()}


def test_importers_may_be_the_references_to_a_drafts_import(adapted, corpus):
    found = {"draft.py:0": [place(0, 7, "ROOT/draft.py"), place(1, 0)]}
    at = {"path": "draft.py", "text": "import {name}"}
    table = {"tool": "textDocument/references", "arguments": {"at": at}}
    system = adapted(BY_REFERENCES, {"textDocument/references": found}, importers=table)
    for name in ("till", "shop.cart"):
        assert system.importers(Request(operation="importers", name=name)) == [Hit("my shop.py", 2)]
    opened, asked = json.loads(system.call("heard", {}))[-2:]
    assert opened["params"]["textDocument"]["text"] == "import shop.cart"
    assert asked["params"]["position"] == {"line": 0, "character": 15}
    assert not (corpus / "draft.py").exists()


def test_a_scope_may_be_passed_in_the_query_for_symbols(adapted):
    rows = [{"name": "add", "kind": 6, "location": place(2, 0), "containerName": "shop.Cart.add"}]
    table = {"tool": "workspace/symbol", "in_class": {"arguments": {"query": "{scope}.{name}"}}}
    system = adapted({"workspaceSymbolProvider": True}, {"workspace/symbol": rows}, find=table)
    hits = system.find(Request(operation="find", name="add", scope="Cart"))
    assert hits == [Hit("my shop.py", 3, symbol="add", owner="Cart")]
    assert json.loads(system.call("heard", {}))[-1]["params"] == {"query": "Cart.add"}


def test_a_variable_in_the_scope_is_not_hidden_by_a_function_outside_it(adapted):
    rows = [{"name": "add", "kind": 6, "location": place(2, 0), "containerName": "Bag"}]
    rows += [{"name": "add", "kind": 7, "location": place(4, 0), "containerName": "Cart"}]
    system = adapted({"workspaceSymbolProvider": True}, {"workspace/symbol": rows})
    for scope, lines in [("Cart", [5]), ("Bag", [3]), (None, [3]), ("Box", [])]:
        hits = system.find(Request(operation="find", name="add", scope=scope))
        assert [hit.start_line for hit in hits] == lines


@pytest.mark.parametrize(
    ("line", "defined", "column"),
    [("f = () => a.f()", True, 0), ("f = () => a.f()", False, 12), ("f f() {", True, 2)],
)
def test_a_name_is_pointed_at_where_it_is_defined_or_called(mock, corpus, line, defined, column):
    (corpus / "a.ts").write_text(line)
    server = mock("lsp", script={"mock/at": []})
    server.call("mock/at", {"at": {"path": "a.ts", "name": "f", "defined": defined}}, 30)
    assert heard(server)[-1]["params"]["position"]["character"] == column


def test_references_stand_in_where_a_function_has_no_hierarchy(adapted):
    replies = {"textDocument/prepareCallHierarchy": [], "textDocument/references": [place(6, 8)]}
    system = adapted({"callHierarchyProvider": True, **BY_REFERENCES}, replies)
    assert system.callers(about("callers", "total", 1)) == [Hit("my shop.py", 7)]


def test_impact_goes_on_from_the_function_around_a_lambda(adapted):
    replies = {
        "textDocument/prepareCallHierarchy": {"my shop.py:0": [TOTAL]},
        "callHierarchy/incomingCalls": [{"from": item("(lambda)", 12, 8, 8), "fromRanges": []}],
        "textDocument/documentSymbol": OUTLINE,
        "textDocument/references": {"my shop.py:7": [place(10, 4)]},
    }
    system = adapted({"callHierarchyProvider": True, **BY_REFERENCES}, replies)
    assert [hit.start_line for hit in system.impact(about("impact", "total", 1, depth=2))] == [
        9,
        11,
    ]


def test_impact_stops_at_a_caller_that_the_server_made_up(adapted):
    replies = {
        "textDocument/prepareCallHierarchy": [TOTAL],
        "callHierarchy/incomingCalls": [{"from": item("init", 12, 8, 8), "fromRanges": []}],
    }
    system = adapted({"callHierarchyProvider": True}, replies)
    assert system.impact(about("impact", "total", 1, depth=2)) == [Hit("my shop.py", 9)]
    with pytest.raises(ToolError, match="does not hold the name"):
        system.impact(about("impact", "init", 9, depth=2))
