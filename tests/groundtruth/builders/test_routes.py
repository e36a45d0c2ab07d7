import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from groundtruth import InputError
from groundtruth.builders.structure import routes
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.python import router_probe, routers
from groundtruth.languages.python.http_calls import http_calls
from groundtruth.languages.python.trees import Trees
from tests.groundtruth.samples import parse_corpus

PROJECT = {
    "client.py": """\
        class Client:
            def list_carts(self):
                return self._client.get("/carts")
            def empty(self, id):
                self._client.delete(
                    f"/carts/{id}")
            def act(self, verb):
                self._client.post(f"/carts/{verb}")
        """,
    "server.py": """\
        class Server:
            def setup(self):
                self.router.add_api_route("/carts/{id}", self.delete_cart)
            def list_carts(self): ...
            def delete_cart(self):
                def work(): ...
        """,
    "store.py": "def delete_cart(): ...",
}
ANSWERS = [
    {"method": "GET", "path": "/carts", "handler": "server.py::Server.list_carts"},
    {"method": "DELETE", "path": "/carts/{id}", "handler": "server.py::Server.delete_cart"},
    {"method": "POST", "path": "/carts/{verb}", "handler": None},
]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def questions(answers):
        (tmp_path / "sample.jsonl").write_text("".join(json.dumps(a) + "\n" for a in answers))
        return {q.name: q for q in routes.questions(parse_corpus(PROJECT), SeededRandom("0"), {})}

    monkeypatch.setattr(routers, "_ANSWERS", tmp_path)
    return questions


@pytest.mark.parametrize(
    ("call", "found"),
    [
        ("self._client.post('carts/filter', json=x)", ["POST /carts/filter"]),
        ("client.get(f'/carts/{quote(cart.id)}?full={x}')", ["GET /carts/{cart.id}"]),
        ("self._request('put', '/carts/' + name)", ["PUT /carts/{name}"]),
        ("self._client.get(url)", []),
        ("self._client.get(f'{base}/carts')", []),
        ("router.get('/carts')", []),
    ],
)
def test_a_call_is_found_where_its_method_and_path_are_written_out(call, found):
    calls = http_calls(Trees(parse_corpus({"a.py": f"def f(): {call}"})))
    assert [f"{c.method} {c.path}" for c in calls] == found


def test_a_request_points_at_the_call_and_the_routers_choice_is_right(ask):
    q = ask(ANSWERS)["empty"]
    assert (q.scope, q.scope_line, q.path, q.line) == ("Client.empty", 4, "client.py", 5)
    assert q.text == "DELETE /carts/{id}"
    assert {g.symbol_id: g.label for g in q.labels} == {
        "server.py::Server.delete_cart": "right",
        "server.py::Server.delete_cart.work": "neutral",
        "server.py::Server.setup": "neutral",
        "client.py::Client.empty": "neutral",
        "store.py::delete_cart": "decoy",
    }


def test_strata_follow_the_names_and_a_call_with_no_handler_is_not_asked(ask):
    strata = {name: q.stratum for name, q in ask(ANSWERS).items()}
    assert strata == {"list_carts": "same_name", "empty": "other_name"}


def test_a_call_that_the_router_was_never_asked_about_stops_the_build(ask):
    with pytest.raises(InputError, match=r"no answer for GET /carts \(client.py:3\)\. Run:"):
        ask(ANSWERS[1:])


def by_id(): ...
def by_name(): ...


def route(accepts, **fields):
    def matches(scope):
        return SimpleNamespace(name="FULL" if accepts(scope["path"]) else "NONE"), {}

    return SimpleNamespace(matches=matches, **fields)


def test_the_probe_follows_mounts_and_names_no_handler_that_depends_on_a_value():
    inner = [
        route(lambda path: path[-1].isdigit(), endpoint=by_id),
        route(lambda path: path.startswith("/carts/"), endpoint=by_name),
    ]
    app = SimpleNamespace(routes=[route(lambda path: True, routes=inner)])
    paths = ["/tills/{id}", "/carts/all", "/carts/{id}", "/tills"]
    assert [router_probe.handler(app, "GET", path, Path(__file__).parent) for path in paths] == [
        "test_routes.py::by_id",
        "test_routes.py::by_name",
        None,
        None,
    ]
