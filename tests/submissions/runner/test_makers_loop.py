"""A tool's maker changes system.toml or the tool, runs again, and is told the truth."""

import json
import subprocess
import sys

import pytest

import evaluator
from groundtruth.host.tokens import count_tokens
from submissions.formats.record import Selection
from submissions.registry.folder import open_system
from submissions.runner.loop import run_system
from tests.submissions.fakes import fake_system, lines, record, run

pytestmark = [pytest.mark.slow, pytest.mark.network]

ID_TOOL = """\
import ast, json, pathlib, sys

def ids(node, file, around=()):
    for child in getattr(node, "body", ()):
        if hasattr(child, "name"):
            yield child.name, f"{file}{sys.argv[1]}{'.'.join([*around, child.name])}"
            yield from ids(child, file, (*around, child.name))

files = sorted(pathlib.Path.cwd().rglob("*.py"))
known = [pair for file in files for pair in ids(ast.parse(file.read_text()), file)]
for line in sys.stdin:
    name = json.loads(line)["name"]
    print(json.dumps([found for own, found in known if own == name]), flush=True)
"""
BRIEF_SERVER = """\
import json, sys, fake_tool
for message in map(json.loads, sys.stdin):
    if reply := fake_tool.mcp_reply(message, fake_tool.find):
        for block in reply.get("result", {}).get("content", ()):
            reply["result"]["structuredContent"] = json.loads(block["text"])
            block["text"] = "Done."
        print(json.dumps(reply), flush=True)
"""
ASKS_TWICE = """\
from submissions import System
class Mine(System):
    def find(self, request):
        hits = super().find(request)
        if request.name == {twice!r}:
            self.ask(request)
        return hits
"""


def id_system(parent, separator="::"):
    folder = parent / "ids"
    folder.mkdir(exist_ok=True)
    (folder / "tool.py").write_text(ID_TOOL)
    (folder / "system.toml").write_text(
        'format = 1\nversion = "1"\n[server]\ntransport = "jsonl"\n'
        f'command = ["python", "{{system}}/tool.py", "{separator}"]\n[operations.find]\n'
    )
    return folder


def summary(folder, shop, changes=(), limit=3, **options):
    system, out = open_system(folder, changes), folder.parent / "out"
    done = run_system(system, [shop], Selection(limit=limit), out, **options)
    return done.written.total(), done.reread, done.kept


def costs(out):
    return [(line["tokens"], pytest.approx(line["latency_ms"], abs=0.002)) for line in lines(out)]


def submissions(*words):
    program = [sys.executable, "-c", "from submissions.cli import main; main()"]
    return subprocess.run([*program, *map(str, words)], capture_output=True, text=True)


def test_ids_score_as_lines_do(tmp_path, shop, capsys):
    with_ids = run(id_system(tmp_path), shop)
    assert "misread" not in capsys.readouterr().err
    (score,) = evaluator.score(with_ids, dataset=shop.folder)
    unique = {q["query_id"] for q in shop.queries.to_pylist() if q["stratum"] == "unique"}
    assert all("symbol_id" in q["hits"][0] for q in lines(with_ids) if q["query_id"] in unique)
    with_lines = run(fake_system(tmp_path), shop, out=tmp_path / "lines")
    (plain,) = evaluator.score(with_lines, dataset=shop.folder)
    assert score.measures["success@1"].value >= plain.measures["success@1"].value > 0.3


@pytest.mark.parametrize(
    ("separator", "said"), [(",", "are bare paths"), (".old.py:999#", "match nothing")]
)
def test_a_misread_run_says_so_and_shows_a_reply(tmp_path, shop, capsys, separator, said):
    folder = id_system(tmp_path, separator)
    for _ in ("asked", "resumed"):
        run(folder, shop, limit=5)
        warning = capsys.readouterr().err.partition("warning: symbol")[2]
        assert said in warning
        assert f".py{separator}" in warning.partition("The raw reply:")[2]


@pytest.mark.parametrize("path", ["/usr/lib/os.py", "", "./"])
def test_a_hit_outside_the_corpus_is_wrong_and_no_error(tmp_path, shop, path):
    folder = fake_system(tmp_path)
    (folder / "adapter.py").write_text(
        "from submissions import Hit, System\nclass Mine(System):\n"
        f"    def find(self, request):\n        return [Hit({path!r}, 3)]\n"
    )
    (score,) = evaluator.score(run(folder, shop, limit=3), dataset=shop.folder)
    assert (score.status["ok"], score.measures["success@1"].value) == (3, 0)


def test_a_new_reading_uses_the_stored_replies_and_keeps_their_costs(tmp_path, shop, capsys):
    folder, out = id_system(tmp_path, "@"), tmp_path / "out"
    pattern = "operations.find.pattern='\"(?P<path>[^@\"]+)@{}'"
    empty = r"operations.find.empty='^\[]'"
    summary(folder, shop, [pattern.format(""), empty])
    before, indexed = costs(out), record(out)["corpora"]
    capsys.readouterr()
    better = [pattern.format(r"(?P<symbol>[\w.]+)"), empty]
    assert summary(folder, shop, better, limit=1) == (1, 1, 0)
    assert summary(folder, shop, better) == (2, 2, 1)
    assert "indexing" not in capsys.readouterr().err
    assert all("symbol_id" in hit for line in lines(out) for hit in line["hits"])
    assert any(line["hits"] for line in lines(out))
    assert (costs(out), record(out)["corpora"]) == (before, indexed)


def test_a_query_whose_calls_differ_is_asked_again(tmp_path, shop, second_name):
    folder, out = fake_system(tmp_path), tmp_path / "out"
    summary(folder, shop)
    tokens = {line["query_id"]: line["tokens"] for line in lines(out)}
    (folder / "adapter.py").write_text(ASKS_TWICE.format(twice=second_name))
    assert summary(folder, shop) == (3, 2, 0)
    ratios = sorted((q["query_id"], q["tokens"] / tokens[q["query_id"]]) for q in lines(out))
    assert [ratio for _, ratio in ratios] == [1, 2, 1]
    (folder / "adapter.py").unlink()
    assert summary(folder, shop) == (3, 2, 0)


def test_an_unreadable_reply_that_is_read_again_gets_its_own_time(tmp_path, shop, second_name):
    folder, out = fake_system(tmp_path, "mcp", "error-text", second_name), tmp_path / "out"
    summary(folder, shop)
    assert [line.get("status") for line in lines(out)] == [None, "error", None]
    (call,) = lines(out, "trace.jsonl")[1]["calls"]
    assert summary(folder, shop, ["operations.find.empty=locked"]) == (3, 3, 0)
    assert (lines(out)[1]["hits"], lines(out)[1]["latency_ms"]) == ([], call["ms"])
    assert call["ms"] > 0


def test_structured_content_is_counted_alone_and_can_be_read_again(tmp_path, shop):
    folder, out = fake_system(tmp_path, "mcp"), tmp_path / "out"
    (folder / "brief.py").write_text(BRIEF_SERVER)
    changes = ['server.command=["python", "{system}/brief.py"]']
    summary(folder, shop, changes, limit=1)
    [before], [call] = lines(out), lines(out, "trace.jsonl")[0]["calls"]
    assert (call["text"], len(before["hits"])) == ("Done.", 1)
    assert before["tokens"] == count_tokens(call["structured"])
    assert summary(folder, shop, [*changes, "operations.find.results=['hits']"], 1) == (1, 1, 0)
    assert lines(out) == [before | {"latency_ms": call["ms"]}]


def test_a_changed_tool_is_asked_again_and_so_is_a_fresh_run(tmp_path, shop):
    folder = id_system(tmp_path)
    summary(folder, shop)
    (folder / "tool.py").write_text(ID_TOOL + "# rebuilt\n")
    assert summary(folder, shop) == (3, 0, 0)
    assert summary(folder, shop, limit=1, fresh=True) == (1, 0, 0)
    assert summary(folder, shop) == (2, 0, 1)


def test_a_run_that_reuses_answers_names_fresh(tmp_path, shop):
    folder = fake_system(tmp_path)
    words = ["run", folder, shop.folder, "--limit", 2, "--out", run(folder, shop, limit=2)]
    said = submissions(*words).stderr
    assert "Kept 2 earlier answers" in said
    assert "add --fresh" in said
    assert "Wrote 2 ok.\nScore it" in submissions(*words, "--fresh").stderr


def test_ask_shows_one_querys_call_reply_hits_and_verdict(tmp_path, shop):
    query = next(q for q in shop.queries.to_pylist() if q["stratum"] == "unique")
    words = ["--query", query["query_id"], "--dataset", shop.folder]
    done = submissions("ask", id_system(tmp_path), *words)
    assert done.returncode == 0, done.stderr
    for part in ("Answered rightly.", "right, rank 1", "Request: ", f'{query["name"]}"]'):
        assert part in done.stdout
    silent = fake_system(tmp_path, "mcp", "nothing", query["name"])
    [told] = json.loads(submissions("ask", silent, *words, "--format=json").stdout)
    assert (told["failure"]["class"], len(told["missed"])) == ("bad_retrieval", 1)
    assert told["calls"][0]["reply"] == '{"hits": []}'


def test_ask_lists_a_servers_tools(tmp_path, shop):
    done = submissions("ask", fake_system(tmp_path, "mcp"), "--dataset", shop.folder)
    assert (done.returncode, done.stdout[:4]) == (0, "find")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("17", "is not a whole id"),
        ("symbol-python-dev@1:requests:9999", "is not in symbol-python-dev@1"),
        ("callers-python-dev@1:requests:0001", "does not offer callers"),
    ],
)
def test_ask_refuses_a_query_that_it_cannot_ask(tmp_path, query, said):
    done = submissions("ask", fake_system(tmp_path), "--query", query)
    assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True)
