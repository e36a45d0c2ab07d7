"""Each real product runs in the mode that its makers advise, and does not fall back in silence."""

import json
import shutil
from contextlib import closing, contextmanager

import pytest

import groundtruth
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from groundtruth.errors import InputError
from groundtruth.host import sandbox
from submissions import Request
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner.adapters import load_adapter
from submissions.runner.plan import warm_up_requests
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace

pytestmark = [pytest.mark.heavy, pytest.mark.slow, pytest.mark.network]

# Only a type checker can tell which `open` the last line calls.
KEYS = """\
class Drawer:
    def open(self):
        return 1


def evict():
    return Drawer()
"""
DOORS = """\
from shop.cache.keys import evict


class Door:
    def open(self):
        return 2


def unlock():
    return [evict()][0].open()
"""


@pytest.fixture(scope="module")
def dataset(code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("advised")
    shop = shutil.copytree(code, folder / "market") / "shop"
    (shop / "cache").mkdir()
    (shop / "cache/keys.py").write_text(KEYS)
    (shop / "doors.py").write_text(DOORS)
    write_contents(build_from_folder("symbol", shop.parent), folder / "dataset")
    return groundtruth.load(folder / "dataset")


@contextmanager
def session_of(name, dataset, *changes):
    system, (corpus,) = open_system(name, changes), dataset.manifest.corpora
    try:
        environment = install(system)
    except InputError as error:
        if "is not on the PATH" in str(error) or "cannot use" in str(error):
            pytest.skip(str(error))
        raise
    adapter, probes = load_adapter(system.path), warm_up_requests([dataset], corpus)
    with (
        open_workspace(system, environment, corpus, sandbox.strongest(), []) as workspace,
        closing(Session(system, adapter, workspace, probes)) as session,
    ):
        yield session


def places(session, **asked):
    return [(hit.path, hit.start_line) for hit in session.answer(Request(**asked)).hits]


def test_gitnexus_indexes_a_folder_named_cache_and_gives_a_method_s_return_type(dataset):
    with session_of("gitnexus", dataset) as session:
        assert session.prepare().reason is None
        assert places(session, operation="find", name="evict") == [("shop/cache/keys.py", 6)]
        method = {"name": "invoice", "scope": "Hamper", "path": "shop/store.py", "line": 23}
        assert places(session, operation="returns", **method) == [("shop/store.py", 13)]


def test_code_review_graph_finds_code_that_shares_no_word_with_the_text(dataset):
    with session_of("code-review-graph", dataset) as session:
        assert session.prepare().reason is None
        answer = session.answer(Request(operation="search", text="billing receipt"))
        assert json.loads(answer.calls[0]["reply"])["search_mode"] == "semantic"
        assert "nvoice" in answer.hits[0].symbol
        assert session.refresh() is None


def test_codegraphcontext_s_second_entry_has_call_edges_from_scip(dataset):
    edges = """MATCH (f {name: 'unlock'})-[:CALLS {source: 'scip'}]->(d {name: 'open'})
    RETURN d.path AS path, d.line_number AS line"""
    asking = "operations.search={tool='execute_cypher_query', arguments.cypher_query='{text}'}"
    with session_of("codegraphcontext-scip", dataset, asking) as session:
        assert session.prepare().reason is None
        assert places(session, operation="search", text=edges) == [("shop/cache/keys.py", 2)]
        in_class = {"name": "total", "scope": "Invoice"}
        assert places(session, operation="find", **in_class) == [("shop/store.py", 14)]
