"""The baselines read every kind of file that a TypeScript corpus holds."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from submissions.formats.placeholders import fill_command
from submissions.formats.runfiles import SYSTEMS
from submissions.registry.folder import open_system

SUFFIXES = ["cjs", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"]
FIND = {"operation": "find", "name": "pay", "scope": None, "scope_path": None}


@pytest.fixture
def corpus(tmp_path):
    for suffix in SUFFIXES:
        (tmp_path / f"till.{suffix}").write_text("function pay() {\n  return 1\n}\n")
    return tmp_path


def places(system, argument, corpus, request):
    done = subprocess.run(
        [sys.executable, SYSTEMS / system / "tool.py", argument],
        input=json.dumps(request | {"limit": 10}),
        cwd=corpus,
        env=os.environ | {"CORPUS_LANGUAGE": "typescript"},
        capture_output=True,
        text=True,
        check=True,
    )
    return [(hit["path"], hit["start_line"]) for hit in json.loads(done.stdout)["hits"]]


@pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not installed")
def test_ripgrep_reads_all_eight_and_takes_a_jsx_element_for_a_call(corpus):
    assert places("ripgrep", "rg", corpus, FIND) == [(f"till.{s}", 1) for s in SUFFIXES]
    (corpus / "page.tsx").write_text("let all: Array<Badge>\nshow(<Badge />)\nshow(<Badges />)\n")
    (corpus / "cast.ts").write_text("const one = <Badge>other\n")
    callers = {"operation": "callers", "name": "Badge"}
    assert places("ripgrep", "rg", corpus, callers) == [("page.tsx", 2)]


@pytest.mark.skipif(not shutil.which("readtags"), reason="Universal Ctags is not installed")
def test_ctags_reads_all_eight(corpus):
    config = open_system("ctags").config.in_language("typescript")
    command = fill_command(config.index[0].command, config.settings | {"home": str(corpus)})
    subprocess.run(command, cwd=corpus, check=True)
    assert places("ctags", corpus / "tags", corpus, FIND) == [(f"till.{s}", 1) for s in SUFFIXES]
