"""A repository of two releases, with instances in SWE-bench's shape, and scripts that fix them."""

import difflib
import io
import json
import tarfile

from click.testing import CliRunner

from evaluator.cli import app as evaluator
from submissions.cli import app as submissions
from tests.submissions.with_model.models.scripted import Call

RUNTESTS = """\
import os, sys, unittest
sys.path.insert(0, os.path.dirname(__file__))
unittest.main(None, argv=["", "-v", *sys.argv[6:]])
"""
CODE = """\
def price(items):
    return sum(items) + 1


def tax(amount):
    return amount // 5


def label(name):
    return name
"""
TESTS = '''\
import unittest
import shop


class Shop(unittest.TestCase):
    def test_label(self):
        """A label is the name."""
        self.assertEqual(shop.label("a"), "a")

    def test_broken_here(self):
        self.fail()
'''
ONE = {"shop.py": CODE, "old.py": "", "tests/runtests.py": RUNTESTS, "tests/test_shop.py": TESTS}
TWO = {path: text for path, text in ONE.items() if path != "old.py"}
TWO |= {"shop.py": CODE.replace(" + 1", ""), "new.py": ""}
RELEASES = {"1.0": ONE, "2.0": TWO}

PRICE, TAX, LATER = "toy__shop-7", "toy__shop-3", "toy__shop-9"
SUBMIT = Call("bash", {"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff"})


def diff(path, old, new, files=ONE):
    before = files[path]
    lines = before.splitlines(True), before.replace(old, new).splitlines(True)
    return "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}", n=1))


def row(id, version, day, fix, claim):
    test = f"    def test_new(self):\n        assert {claim}\n\n    def test_broken_here"
    return {
        "instance_id": id,
        "repo": "toy/shop",
        "version": version,
        "created_at": f"2020-01-{day:02}",
        "problem_statement": f"Issue {day}: the shop's {{{{ sums }}}} are wrong.",
        "patch": fix,
        "test_patch": diff("tests/test_shop.py", "    def test_broken_here", test),
        "eval_script": ": '>>>>> Start Test Output'\n./tests/runtests.py --parallel 1 test_shop\n",
        "FAIL_TO_PASS": json.dumps(["test_new (test_shop.Shop)"]),
        "PASS_TO_PASS": json.dumps(["test_broken_here (test_shop.Shop)", "A label is the name."]),
    }


ROWS = [
    row(PRICE, "2.0", 1, diff("shop.py", " + 1", ""), "shop.price([2]) == 2"),
    row(TAX, "2.0", 2, diff("shop.py", "// 5", "// 4"), "shop.tax(8) == 2"),
    row(LATER, "3.0", 3, diff("shop.py", "// 5", "// 2", TWO), "shop.tax(8) == 4"),
]
FIXES = {row["instance_id"]: row["patch"] for row in ROWS}


def write_archive(file, files):
    with tarfile.open(file, "w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"shop/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


def bash(command):
    return Call("bash", {"command": command})


def applying(patch):
    return bash(f"git apply <<'END_OF_PATCH'\n{patch}END_OF_PATCH")


def agent(server, *words):
    """What `submissions agent` says. An InputError comes through."""
    words = ["agent", *map(str, words), *server.options]
    done = CliRunner().invoke(submissions, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def patches(*words):
    done = CliRunner().invoke(evaluator, ["patches", *map(str, words)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def scored(*words):
    (arm,) = json.loads(patches("score", *words, "--format", "json"))
    return arm


def predictions(out):
    return [json.loads(line) for line in (out / "predictions.jsonl").read_text().splitlines()]


def opening(request):
    return request["messages"][1]["content"]


def last(request):
    return request["messages"][-1]["content"]
