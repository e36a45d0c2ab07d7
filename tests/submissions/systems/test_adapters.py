"""The products' adapters, on hand-written replies in the shapes that the real tools give."""

import json

import pytest

from submissions import Request, ToolError
from submissions.chains import impact_through_callers
from submissions.formats.runfiles import SYSTEMS
from submissions.registry.folder import open_system
from submissions.runner.adapters import load_adapter

NO_ROWS = {"success": True, "results": []}


class Replies:
    """Stands in for a tool: `reply` is given the arguments of each call, and returns JSON."""

    def __init__(self, name, language, reply):
        settings = open_system(name).config.in_language(language).settings
        self.settings = settings | {"language": language, "corpus": "/corpus"}
        self._reply = reply

    def ask(self, request, **more):
        return json.dumps(self._reply({"name": request.name} | more))

    def call(self, name, arguments):
        return json.dumps(self._reply(arguments))

    def hits_in(self, request, reply):
        return json.loads(reply)["results"]


def adapter_of(name, language, reply):
    return load_adapter(SYSTEMS / name)(Replies(name, language, reply))


def reference(kind, name_path, text, line=10, start=10):
    """One of Serena's references, whose lines count from 0."""
    found = {
        "name_path": name_path,
        "body_location": {"start_line": start, "end_line": line},
        "content_around_reference": f"... {line - 1:3}:\n  > {line:3}:{text}\n... {line + 1:3}:",
    }
    return {"shop": {kind: [found]}}


@pytest.mark.parametrize(
    ("language", "references", "holder"),
    [
        ("python", reference("Method", "Till/ring[1]", "pay()"), "Till.ring"),
        ("python", reference("Variable", "Till/ring/paid", "paid = pay()"), "Till.ring"),
        ("python", reference("Variable", "ring/paid", "pay(),", start=5), "ring"),
        ("python", reference("Variable", "paid", "paid = pay()"), None),
        ("python", reference("File", "shop", "pay()"), None),
        (
            "typescript",
            reference("Function", "Till/#ring/all.map() callback", "pay()"),
            "Till.#ring",
        ),
        ("typescript", reference("Constant", "ring/paid", "const paid = pay()"), "ring"),
        ("typescript", reference("Constant", "ring/go[0]", "const go = () => pay()"), "ring.go"),
        ("typescript", reference("Constant", "ring", "pay()", start=5), "ring"),
        ("rust", reference("Method", "impl Bell for Till<'a>/ring", "pay();"), "Till.ring"),
    ],
)
def test_serena_names_the_definition_around_a_call(language, references, holder):
    serena = adapter_of("serena", language, lambda _: references)
    (hit,) = serena.callers(Request(operation="callers", name="pay", path="shop", line=1))
    assert (hit.start_line, hit.symbol) == (11, holder)


@pytest.mark.parametrize(
    ("path", "text", "is_call"),
    [
        ("shop.tsx", "  <Pay", True),
        ("shop.jsx", "return <till.Pay sum={1} />", True),
        ("shop.ts", "const bill = Pay`12`", True),
        ("shop.tsx", "</Pay>", False),
        ("shop.tsx", "let all: Array<Pay>", False),
        ("shop.ts", "const one = <Pay>other", False),
    ],
)
def test_serena_keeps_jsx_elements_and_tagged_templates(path, text, is_call):
    references = {path: reference("Function", "ring", text)["shop"]}
    serena = adapter_of("serena", "typescript", lambda _: references)
    hits = serena.callers(Request(operation="callers", name="Pay", path="shop.ts", line=1))
    assert len(hits) == is_call


def test_serena_s_impact_follows_a_call_in_a_local_variable_and_a_private_method():
    replies = {
        "/pay": reference("Constant", "Till/#ring/paid", "const paid = pay()"),
        "/Till/#ring": reference("Method", "Till/close", "this.#ring()", line=20),
    }
    serena = adapter_of("serena", "typescript", lambda asked: replies[asked["name_path"]])
    asked = Request(operation="impact", name="pay", path="shop", line=1, depth=2)
    assert [hit.start_line for hit in impact_through_callers(serena, asked)] == [11, 21]


def test_serena_tells_a_caller_from_its_namesake_by_its_line():
    def reply(asked):
        if asked.get("name_path") == "/Till/sum":
            raise ToolError("the tool reported an error", "Found multiple 2 symbols")
        if "name_path_pattern" in asked:
            return [
                {"name_path": f"Till/sum[{n}]", "body_location": {"start_line": at, "end_line": at}}
                for n, at in enumerate([3, 6])
            ]
        return {"/Till/sum[0]": reference("Function", "ring", "till.sum()")}[asked["name_path"]]

    asked = Request(operation="callers", name="sum", scope="Till", path="shop", line=4)
    assert [hit.symbol for hit in adapter_of("serena", "python", reply).callers(asked)] == ["ring"]


def test_gitnexus_looks_up_the_classes_in_a_method_s_return_type():
    def reply(asked):
        if "statement" not in asked:
            symbol = {"uid": f"Class:shop.py:{asked['name']}", "filePath": "shop.py"}
            return {"status": "found", "symbol": symbol | {"startLine": 13}}
        if asked["params"] != {"name": "invoice", "path": "shop.py", "line": 22}:
            return []
        return {"markdown": "| m.returnType |\n| --- |\n| Invoice | None |", "row_count": 1}

    gitnexus = adapter_of("gitnexus", "python", reply)
    (hit,) = gitnexus.returns(Request(operation="returns", name="invoice", path="shop.py", line=23))
    assert (hit.symbol, hit.start_line) == ("Invoice", 13)
    assert gitnexus.returns(Request(operation="returns", name="pay", path="shop.py", line=1)) == []


def test_the_scip_entry_differs_from_the_first_only_in_asking_for_a_method():
    def queries(name, scope):
        asked = []
        adapter = adapter_of(name, "python", lambda call: asked.append(call) or NO_ROWS)
        adapter.find(Request(operation="find", name="total", **scope))
        adapter.callers(Request(operation="callers", name="total", path="shop.py", line=5))
        return [call["cypher_query"] for call in asked]

    in_module = {"scope": "shop", "scope_path": "shop.py"}
    assert queries("codegraphcontext-scip", in_module) == queries("codegraphcontext", in_module)
    method, _ = queries("codegraphcontext-scip", {"scope": "Basket"})
    assert method.startswith("MATCH (o {name: 'Basket'}), (d:Function {name: 'total'})")


def test_only_the_scip_entry_is_marked_as_sharing_an_oracle_and_only_where_it_runs():
    plain, scip = (open_system(f"codegraphcontext{end}").config for end in ("", "-scip"))
    languages = ["python", "typescript", "rust"]
    assert [scip.shares_oracle_in(language) for language in languages] == [True, True, False]
    assert [scip.takes(language) for language in languages] == [True, True, False]
    assert not plain.shares_oracle


@pytest.mark.parametrize(("mode", "found"), [("hybrid", 1), ("fts", 1), ("semantic", 0)])
def test_code_review_graph_finds_no_name_by_embeddings_alone(mode, found):
    reply = {"status": "ok", "search_mode": mode, "results": [{"name": "pay"}]}
    adapter = adapter_of("code-review-graph", "python", lambda _: reply)
    assert len(adapter.find(Request(operation="find", name="pay"))) == found


def symbol(name_path, line, **more):
    at = {"start_line": line, "end_line": line}
    return {"name_path": name_path, "kind": "", "relative_path": "a", "body_location": at, **more}


def test_serena_reads_a_go_method_s_receiver_from_its_body():
    def reply(arguments):
        bodies = ["func (c *Cart[T]) Add() {}", "func (Bag) Add() {}", "func Add() {}"]
        assert arguments["include_body"]
        return [symbol("Add", line, body=body) for line, body in enumerate(bodies)]

    request = Request(operation="find", name="Add", scope="Cart")
    hits = adapter_of("serena", "go", reply).find(request)
    assert [hit.owner for hit in hits] == ["Cart", "Bag", ""]


@pytest.mark.parametrize(("name", "found"), [("Box", [(1, "")]), ("add", [(2, "Box")]), ("Bo", [])])
def test_serena_finds_a_generic_java_class_and_its_members(name, found):
    def reply(arguments):
        near = [symbol("Box<T>", 0), symbol("Box<T>/add[1]", 1), symbol("Boxes/addAll", 2)]
        return near if arguments.get("substring_matching") else []

    hits = adapter_of("serena", "java", reply).find(Request(operation="find", name=name))
    assert [(hit.start_line, hit.owner) for hit in hits] == found


@pytest.mark.parametrize(("language", "lines"), [("java", [10, 5]), ("go", [None, None])])
def test_gitnexus_is_asked_for_lines_where_overloads_share_a_name(language, lines):
    def reply(arguments):
        if "statement" in arguments:
            return {"markdown": "| place | line |\n| --- | --- |\n| 2 | 4 |\n| 1 | 9 |"}
        return {"byDepth": {"1": [{"id": f"Method:a:A.add#{n}", "filePath": "a"} for n in (1, 2)]}}

    hits = adapter_of("gitnexus", language, reply).callers(Request(operation="callers", name="pay"))
    assert [(hit.symbol, hit.start_line) for hit in hits] == [("A.add", line) for line in lines]


@pytest.mark.parametrize(("language", "text"), [("java", "second"), ("go", "")])
def test_codegraphcontext_places_a_java_method_at_its_annotation(language, text):
    sources = {3: "first", 7: "second", 12: "third"}
    rows = [{"line_number": line, "source": source} for line, source in sources.items()]
    reply = {"success": True, "results": {"functions_by_name": rows}}
    adapter = adapter_of("codegraphcontext", language, lambda arguments: reply)
    assert adapter.read(Request(operation="read", name="add", path="a", line=8)) == text
