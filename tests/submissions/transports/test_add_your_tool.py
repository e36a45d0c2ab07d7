"""The manual's system.toml files enter their real tools, as they are written."""

from contextlib import closing, contextmanager

import pytest

from groundtruth.host import sandbox
from submissions import Request, System
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace
from tests.groundtruth.examples import examples
from tests.submissions.conftest import dataset_of

pytestmark = [pytest.mark.slow, pytest.mark.network]

FILES = {
    "store.py": """\
def total():
    return 0


class Basket:
    def __init__(self):
        self.sum = total()
""",
    "gifts.py": "from store import Basket\n\n\nclass Hamper(Basket):\n    pass\n",
    "my café/till.py": """\
from store import total


def receipt():
    return "😀😀😀😀😀😀😀😀 é", total()


def buy():
    return receipt()
""",
}
TILL = "my café/till.py"


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    code = tmp_path_factory.mktemp("code") / "market"
    for path, text in FILES.items():
        (code / path).parent.mkdir(parents=True, exist_ok=True)
        (code / path).write_text(text, encoding="utf-8")
    return dataset_of(code, tmp_path_factory.mktemp("dataset"), 0).manifest.corpora[0]


@contextmanager
def entered(program, folder, record):
    shown = examples("add-your-tool.md", "toml") + examples("formats.md", "toml")
    (text,) = [one for one in shown if f'"{program}==' in one]
    (folder / "system.toml").write_text(text)
    system = open_system(folder)
    with (
        open_workspace(system, install(system), record, sandbox.strongest(), []) as workspace,
        closing(
            Session(system, System, workspace, [Request(operation="find", name="total")])
        ) as session,
    ):
        run = session.prepare()
        assert (run.outcome, run.reason) == ("ok", None)
        yield session, workspace.corpus


def places(session, operation, name, path=None, line=None, **more):
    answer = session.answer(Request(operation=operation, name=name, path=path, line=line, **more))
    return answer.status if answer.fault else {(hit.path, hit.start_line) for hit in answer.hits}


def test_an_mcp_server_enters_with_no_code(tmp_path, record):
    with entered("claude-graph", tmp_path, record) as (session, _):
        assert places(session, "find", "total") == {("store.py", 1)}
        assert any(line.startswith("search_nodes_tool") for line in session.listing())


@pytest.mark.parametrize(
    ("program", "imports", "callees"),
    [("ty", set(), {("store.py", 1)}), ("jedi-language-server", {(TILL, 1)}, "unsupported")],
)
def test_a_language_server_enters_with_no_code(tmp_path, record, program, imports, callees):
    with entered(program, tmp_path, record) as (session, corpus):
        callers = {("store.py", 7), (TILL, 5)} | imports
        assert places(session, "find", "receipt") == {(TILL, 4)}
        assert places(session, "definition", "total", TILL, 5) == {("store.py", 1)}
        assert places(session, "callers", "total", "store.py", 1) == callers
        assert places(session, "callees", "receipt", TILL, 4) == callees
        assert places(session, "impact", "total", "store.py", 1, depth=2) >= callers | {(TILL, 9)}
        assert places(session, "subclasses", "Basket", "store.py", 5) == {("gifts.py", 4)}

        (corpus / "store.py").write_text("\n\n" + FILES["store.py"])
        (corpus / "new.py").write_text("def refund():\n    pass\n")
        session.report({"store.py": "changed", "new.py": "created"})
        assert places(session, "definition", "total", TILL, 5) == {("store.py", 3)}
        assert places(session, "find", "refund") == {("new.py", 1)}
        assert session.restarts == 0
