"""What the runner does for `search`: its text, its probes, and a cache that outlives a run."""

import json
import random
from contextlib import closing, contextmanager

import pytest

from groundtruth.errors import InputError
from groundtruth.host import sandbox
from submissions import Request
from submissions.formats.config import SystemConfig
from submissions.formats.system import System
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner.plan import default_datasets
from submissions.runner.query_text import text_values, words_of
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace

ECHO = """\
import argparse, json
parser = argparse.ArgumentParser()
parser.add_argument("text")
print("You asked:", parser.parse_args().text)
print("shop/store.py:18")
"""
SEARCH = """\
[server]
transport = "command"
[operations.search]
command = ["python", "{system}/echo.py", "{text}"]
"""
CACHED = """\
[[index]]
command = ["sh", "-c", 'cat "$0/mark" || echo reused > "$0/mark"', "{cache}"]
warm = 'reused'
"""
PROBES = [Request(operation="find", name="total"), Request(operation="search", text="total")]


def system_of(folder, text, *changes):
    (folder / "echo.py").write_text(ECHO)
    (folder / "system.toml").write_text(f'format = 1\nversion = "1"\n{text}')
    return open_system(folder, changes)


@contextmanager
def session_of(system, shop):
    (corpus,) = shop.manifest.corpora
    with (
        open_workspace(system, install(system), corpus, sandbox.strongest(), []) as workspace,
        closing(Session(system, System, workspace, PROBES)) as session,
    ):
        yield session


@pytest.mark.slow
@pytest.mark.network
def test_any_text_reaches_a_command_as_text_and_its_echo_is_no_hit(tmp_path, shop):
    texts = {
        "--help me": " --help me",
        'say "$(date)" `id` {name}; ünï 😀\nnext': 'say "$(date)" `id` {name}; ünï 😀\nnext',
        "a\0b": "a b",
        "é" * 80_000: "é" * 50_000,
        'File "shop/reports.py", line 5, in total': 'File "shop/reports.py", line 5, in total',
    }
    with session_of(system_of(tmp_path, SEARCH), shop) as session:
        assert session.prepare().outcome == "ok"
        for text, received in texts.items():
            answer = session.answer(Request(operation="search", text=text))
            assert answer.calls[0]["reply"] == f"You asked: {received}\nshop/store.py:18\n"
            assert [(hit.path, hit.start_line) for hit in answer.hits] == [("shop/store.py", 18)]


@pytest.mark.slow
@pytest.mark.network
def test_a_tool_with_no_find_is_probed_by_search(tmp_path, shop):
    system = system_of(tmp_path, f"{SEARCH}[limits]\nready_seconds = 0.1")
    (tmp_path / "echo.py").write_text(f"print({json.dumps({'hits': []})!r})")
    with session_of(system, shop) as session:
        assert session.prepare().outcome == "empty"


@pytest.mark.parametrize(("name", "warm"), [("marks", [False, True]), ("", [False, False])])
@pytest.mark.slow
@pytest.mark.network
def test_only_a_cold_build_has_an_index_time(tmp_path, shop, monkeypatch, name, warm):
    monkeypatch.setenv("PLUMBRANK_CACHE", str(tmp_path / "cache"))
    system = system_of(tmp_path, f'cache = "marks"\n{CACHED}{SEARCH}', f"cache={name}")
    for expected in warm:
        with session_of(system, shop) as session:
            run = session.prepare()
        assert (run.outcome, run.warm, run.index_seconds is None) == ("ok", expected, expected)


def test_words_hold_no_syntax():
    assert words_of('path:a.py AND NOT "b*" -(c_d)') == "path a py and not b c_d"


def test_a_cut_text_is_a_start_of_the_whole_and_within_its_limit():
    assert text_values("one two three", 9, in_command=False)["text"] == "one two"
    chance = random.Random(0)
    for _ in range(500):
        text, most = "".join(chance.choices("ab \n-", k=12)), chance.randint(1, 14)
        cut = text_values(text, most, in_command=False)["text"]
        assert text.startswith(cut)
        assert 0 < len(cut) <= most


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SEARCH.replace('"python", "{system}/echo.py", "', '"sh", "-c", "echo '), "would run it"),
        (f'{SEARCH}[unavailable]\nsearch = "No model."', "Remove one of them"),
        (f'{SEARCH}[unavailable]\nserach = "No model."', "cannot be 'serach'"),
    ],
)
def test_a_search_that_cannot_be_meant_is_refused(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        system_of(tmp_path, text)


def test_by_default_only_datasets_that_a_system_can_answer_are_run():
    config = SystemConfig(format=1, version="1", operations={"callers": {}, "read": {}})
    assert {dataset.task.name for dataset in default_datasets(config)} == {"callers", "read"}
