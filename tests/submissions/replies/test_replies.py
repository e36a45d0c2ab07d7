import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from submissions import Hit, ToolError
from submissions.formats.config import Operation
from submissions.replies.places import CorpusPaths, IdHit
from submissions.replies.reader import read_either, read_reply

PATHS = CorpusPaths("/work/corpus", ["shop/a.py", "a.py", "my shop/é.py", "src/de.rs", "lib/c.ts"])


def read(reply, **rules):
    text = reply if isinstance(reply, str) else json.dumps(reply, indent=1)
    return read_reply(text, Operation(**rules), PATHS)


def spans(reply, **rules):
    return [(hit.path, hit.start_line, hit.end_line) for hit in read(reply, **rules)]


@pytest.mark.parametrize(
    "reply",
    [
        "./shop/a.py:12:def get(self):  # as in a.py:3",
        "Found in `shop/a.py:12`.",
        "- **get** (method) - /work/corpus/shop/a.py:12:5",
        "[get](file:///work/corpus/shop/a.py#L12)",
        "shop/a.py (line 12)",
        "shop/a.py L12",
        "shop/a.py::Client.get:12",
        "shop/a.py#get (line 12)",
        ["shop/a.py L12"],
        {"definition": "shop/a.py:12"},
        [{"id": "shop/a.py::get", "line": 12}],
        "get is in shop/a.py, at line 12",
        'File "shop/a.py", line 12',
        "corpus/shop/a.py:12",
        "## shop/a.py\n  12: def get():\n  13:     pass",
        "shop/a.py\nLine 12: def get():",
        "[info] searching\nshop\\a.py:12\r\n",
        "(no errors)\n[]\nshop/a.py:12",
        [{"file": "shop/a.py", "line": 12}],
        {"results": [{"filePath": "/work/corpus/shop/a.py", "lineNumber": "12"}], "notes": []},
        {"matches": [{"location": "shop/a.py:12"}]},
        {"matches": ["shop/a.py:12"]},
        {"shop/a.py": [{"line": 12}]},
        {"path": "shop/a.py", "matches": [{"line": 12, "text": "see a.py:3"}]},
        'Ranking...\n{"path": "shop/a.py", "line": 12}\n---\n**Next:** look at a.py:3',
    ],
)
def test_common_ways_to_give_a_line_are_read(reply):
    assert spans(reply) == [("shop/a.py", 12, None)]


@pytest.mark.parametrize(
    "reply",
    [
        "shop/a.py:12-20",
        "shop/a.py#L12-L20",
        "shop/a.py, lines 12 to 20",
        [{"path": "shop/a.py", "line_start": 12, "line_end": 20}],
        [{"path": "shop/a.py", "lines": [12, 20]}],
        [{"path": "shop/a.py", "lines": "12-20"}],
        [{"relative_path": "shop/a.py", "body_location": {"start_line": 12, "end_line": 20}}],
        [{"location": {"uri": "shop/a.py", "range": {"start": {"line": 12}, "end": {"line": 20}}}}],
    ],
)
def test_common_ways_to_give_a_span_are_read(reply):
    assert spans(reply) == [("shop/a.py", 12, 20)]


@pytest.mark.parametrize(
    "reply",
    [
        "shop/a.py::Client.get",
        "shop/a.py::Client::get",
        "shop/a.py::Client/get",
        "shop/a.py#Client.get",
        "shop/a.py:Client.get",
        "shop/a.py:Client#get (method)",
        "1. `shop/a.py::Client.get()` calls it twice",
        "It is shop/a.py::Client.get.",
        "[get](file:///work/corpus/shop/a.py#Client.get)",
        "shop/a.py::Client.<locals>.get",
        ["shop/a.py::Client.get"],
        {"callers": ["/work/corpus/shop/a.py#Client.get"]},
        {"definition": "shop/a.py::Client.get"},
        {"symbol": "a.py::f", "callers": [{"caller": "shop/a.py::Client.get", "count": 2}]},
        [{"id": "shop/a.py::Client.get", "parent_id": "shop/a.py::Client", "decorators": []}],
        [{"file": "shop/a.py", "name": "get", "id": "shop/a.py::Client.get"}],
        [{"location": "shop/a.py::Client.get"}],
        {"shop/a.py::Client.get": {"kind": "method"}},
    ],
)
def test_common_ways_to_give_a_symbol_are_read(reply):
    assert read(reply) == [IdHit("shop/a.py", symbol="Client.get", owner="Client")]


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        ("src/de.rs::Reader<Vec<u8>>::next", "Reader.next"),
        ("src/de.rs::tests::parses", "tests.parses"),
        ("lib/c.ts::Cxt.fail$data", "Cxt.fail$data"),
        ("lib/c.ts::Cxt.#hidden", "Cxt.#hidden"),
        ("lib/c.ts::Cxt.[Symbol.iterator]", "Cxt.[Symbol.iterator]"),
        ("my shop/é.py::größe", "größe"),
        ("lib/c.ts#Loader", "Loader"),
        ("lib/c.ts::<module>", None),
    ],
)
def test_symbols_are_read_in_every_language(written, symbol):
    assert [hit.symbol for hit in read(written) + read([written])] == [symbol, symbol]


@pytest.mark.parametrize("code", ["def get(self):", "import os", "x = 1", "get(url)", " get"])
def test_the_code_after_a_path_in_greps_output_is_no_symbol(code):
    assert read(f"shop/a.py:{code}") == [Hit("shop/a.py")]


def test_an_id_without_a_class_is_in_none_only_if_the_tool_writes_classes():
    assert [hit.owner for hit in read("a.py::get\na.py::Client.get")] == ["", "Client"]
    assert [hit.owner for hit in read("a.py::get")] == [None]


def test_a_whole_name_beside_its_path_is_an_id_and_a_plain_name_is_not():
    rows = [{"name": "Client.get"}, {"name": "get", "class_name": "Client"}, {"name": "get"}]
    hits = read([{"file": "a.py"} | row for row in rows])
    assert [getattr(h, "symbol_id", None) for h in hits] == [*["a.py::Client.get"] * 2, None]


def test_a_link_to_a_file_is_read_with_or_without_a_line():
    link = "file:///work/corpus/my%20shop/%C3%A9.py"
    assert spans(f"{link}#L12 get\n{link} get") == [
        ("my shop/é.py", 12, None),
        ("my shop/é.py", None, None),
    ]


def test_an_id_that_repeats_the_question_is_no_hit():
    assert read({"symbol": "a.py::get", "callers": []}) == []
    assert read({"target": {"id": "a.py::get"}, "callers": []}) == []
    assert read("No callers of a.py::get", empty="^No callers") == []


@pytest.mark.parametrize(
    ("reply", "rules", "path"),
    [
        ("other/a.py:12", {}, "other/a.py"),
        ("- `/usr/lib/os.py:12`", {}, "../../usr/lib/os.py"),
        ([{"path": "/usr/lib/os.pyi", "line": 12}], {}, "../../usr/lib/os.pyi"),
        ([{"location": {"uri": "file:///work/b.py"}, "line": 12}], {}, "../b.py"),
        ({"file": "C:\\lib\\os.py", "matches": [{"line": 12}]}, {}, "../../C:/lib/os.py"),
        (["other/a.py:12"], {}, "other/a.py"),
        ("at gone.py@12", {"pattern": r"at (?P<path>\S+)@(?P<line>\d+)"}, "gone.py"),
    ],
)
def test_a_well_formed_hit_outside_the_corpus_is_a_hit(reply, rules, path):
    assert spans(reply, **rules) == [(path, 12, None)]


def test_a_hit_outside_the_corpus_keeps_its_rank():
    rows = [{"path": "gone.py", "line": 1}, {"path": "a.py", "line": 2}]
    expected = [("gone.py", 1, None), ("a.py", 2, None)]
    assert spans(rows) == spans("gone.py:1\na.py:2") == expected


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        ("Found 2 results.", [1, 2], ([1, 2], True)),
        ("Found 0 results.", [], ([], True)),
        ("Found 2. The best is a.py:1", [1, 2], ([1, 2], True)),
        ("Found in a.py", [1], ([1], True)),
        ("a.py:3", [1], ([3], False)),
        ("a.py:3", ["unreadable"], ([3], False)),
    ],
)
def test_of_text_and_structured_content_the_one_that_tells_more_is_read(text, lines, expected):
    structured = json.dumps({"hits": [{"file": "a.py", "line": line} for line in lines]})
    hits, is_structured = read_either(text, structured, Operation(), PATHS)
    assert ([hit.start_line for hit in hits], is_structured) == expected


def test_lines_from_0_are_raised_by_one():
    assert spans([{"path": "a.py", "line": 0, "end_line": 3}], line_base=0) == [("a.py", 1, 4)]


def test_paths_may_hold_spaces_and_accents():
    assert spans("my shop/é.py:3:def f():") == [("my shop/é.py", 3, None)]
    assert spans([{"uri": "file:///work/corpus/my%20shop/%C3%A9.py"}]) == [
        ("my shop/é.py", None, None)
    ]


def test_a_qualified_name_tells_the_owner_and_a_plain_name_does_not():
    rows = [
        {"path": "a.py", "line": 1, "name_path": "Client/get[1]"},
        {"path": "a.py", "line": 2, "qualified_name": "/work/corpus/a.py::get"},
        {"path": "a.py", "line": 3, "name": "get"},
    ]
    assert [hit.owner for hit in read(rows)] == ["Client", "", None]


def test_results_and_skip_kinds_narrow_a_reply():
    reply = {
        "found": [{"path": "a.py", "line": 1, "kind": "Variable"}, {"path": "a.py", "line": 2}],
        "callers": [{"path": "a.py", "line": 3}],
    }
    assert spans(reply, results=["found"], skip_kinds=["variable"]) == [("a.py", 2, None)]


def test_a_pattern_reads_names_from_prose():
    pattern = r"^(?P<symbol>\w+) in (?P<path>\S+) @(?P<line>\d+)"
    assert read("get in a.py @7", pattern=pattern) == [Hit("a.py", 7, symbol="get")]


@pytest.mark.parametrize("reply", ["", "\n", [], {"results": [], "count": 0}, "No match in a.py"])
def test_nothing_found_is_an_empty_answer(reply):
    assert read(reply, empty="^No match") == []


@pytest.mark.parametrize(
    "reply",
    [
        "Something went wrong",
        'Traceback:\n  File "/opt/tool/main.py", line 12, in run',
        "shop/a.pyc:12",
        "example.com:443 refused the connection",
        {"path": "/home/me/index.db", "status": "locked"},
        {"error": "locked", "results": []},
        {"results": [{"where": 12}], "warnings": []},
        {"status": "indexing"},
        '[{"path": "a.py", "line": 1},\n{"path": "a.py", "line": 2}\n,{"pa',
        "[" * 100_000,
        "FATAL near a.py:1",
    ],
    ids=range(11),
)
def test_what_cannot_be_read_is_an_error_and_never_an_empty_answer(reply):
    with pytest.raises(ToolError):
        read(reply, error="^FATAL")


WORDS = st.sampled_from(
    ["path", "line", "lines", "location", "score", "name_path", "id", "a.py", "a.py:1", "a.py::f"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(JSON)
@pytest.mark.slow
def test_any_reply_gives_corpus_paths_or_a_tool_error(reply):
    try:
        hits = read(reply)
    except ToolError:
        return
    assert {hit.path for hit in hits} <= {"a.py"}
    assert all(type(hit.start_line) in (int, type(None)) for hit in hits)
