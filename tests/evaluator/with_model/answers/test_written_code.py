"""From a reply to a body, and from a body to a verdict and its likeness to the original."""

import math

import pytest

from evaluator.with_model.answers.codegen import graded_on
from evaluator.with_model.answers.similarity import ast_similarity, codebleu, context_utilisation
from evaluator.with_model.answers.verdicts import AnswerToGrade
from evaluator.with_model.answers.written import body_in
from groundtruth.builders.with_model.proving import refusal
from groundtruth.builders.with_model.suite_runner import SuiteRunner
from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.languages.python.bodies import STUB, with_body
from groundtruth.languages.python.suites import installed, suite_of
from submissions.with_model.generation.arms import ModelAnswer
from tests.groundtruth.samples import write_folder

pytestmark = [pytest.mark.slow, pytest.mark.network]

PROJECT = {
    "sums.py": '''\
        class Sums:
            def double(self, n):
                """Twice the number."""
                # By adding.
                return n + n

            def log(self, n):
                """Print it."""
                print(n)
        ''',
    "test_sums.py": """\
        import pytest
        from sums import Sums

        @pytest.mark.parametrize("n, twice", [(2, 4), (3, 6)])
        def test_double(n, twice):
            assert Sums().double(n) == twice

        def test_log():
            Sums().log(1)
        """,
}
DOUBLE, TESTS = "sums.py::Sums.double", {"test_sums.py::test_double": 2}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    if not confined.available():
        pytest.skip("needs bubblewrap")
    project = write_folder(tmp_path_factory.mktemp("project"), PROJECT)
    return SuiteRunner(project, [installed(suite_of("requests")["requires"].split())])


@pytest.mark.parametrize(
    ("reply", "body"),
    [
        ('Here:\n```python\ndef f(x):\n    """Doc."""\n    return x\n```\nDone.', "return x"),
        ("def f(x):\n    return x", "return x"),
        ("```py\nclass A:\n    async def f(self):\n        return 1\n```", "return 1"),
        ('```\n    def f(self):\n        """A\nb"""\n        return 1\n```', "return 1"),
        ("```python\ndef f():\n    return 1\n```\n```python\nprint(f())\n```", "return 1"),
        ("```python\ndef f():\n    return 1", "return 1"),
        ("```python\n    y = x\n    return y\n```", "y = x\nreturn y"),
        ("import os, unused\ndef f():\n    return os.sep\nf()", "import os\nreturn os.sep"),
        (
            "N = 2\ndef f(): return g()\ndef g(): return N",
            "N = 2\n\ndef g():\n    return N\nreturn g()",
        ),
        ("def f(x):\n    return x\nx = 3", "return x"),
        ('```\ndef f():\n    """Use:\n    ```\n    f()\n    ```"""\n    return 1\n```', "return 1"),
        ("```python\ndef f(:\n```", None),
        ("def other():\n    return 1", None),
        ("Sorry", None),
        ("I cannot write that.", None),
        ("", None),
    ],
)
def test_the_body_is_taken_with_what_it_needs_of_the_reply(reply, body):
    assert body_in(reply, "f") == body


def test_a_hollowed_function_keeps_its_docstring_and_loses_its_comments():
    source = b'class A:\n    def f(self):\n        """Doc."""\n        # Why.\n        g()\nx = 1\n'
    assert with_body(source, "A.f", STUB) == (
        b'class A:\n    def f(self):\n        """Doc."""\n'
        b"        raise NotImplementedError\nx = 1\n"
    )


def test_codebleu_on_paper():
    # Of 5 tokens 4 match, as do 3 of 4 pairs, 2 of 3 triples and 1 of 2 fours. No keyword weighs.
    bleu = math.prod([4 / 5, 3 / 4, 2 / 3, 1 / 2]) ** 0.25
    # Every shape is the same, and so are both flows once their names are numbered.
    assert codebleu("x = a + c", "x = a + b") == pytest.approx((2 * bleu + 1 + 1) / 4)


def test_codebleu_weighs_keywords_and_leaves_out_a_flow_that_is_not_there():
    # 1 of 2 tokens, or 1 of 1.2 by weight; the one pair misses, and is smoothed to 0.1.
    plain, weighted = math.sqrt(0.1 / 2), math.sqrt(0.1 / 1.2)
    assert codebleu("return a", "return b") == pytest.approx((plain + weighted + 1) / 3)
    assert (codebleu("return a", "return a"), codebleu("pass", "x = f(y)")) == (1, 0)


def test_ast_similarity_sees_shapes_and_not_names():
    assert ast_similarity("return a + b", "return x + y") == 1
    # Return and Name, of Return, Name against Return, Call, Name.
    assert ast_similarity("return a", "return f()") == 2 * 2 / 5


def test_context_utilisation_counts_needed_names_that_only_the_context_gave():
    original = "y = clean(len(x))\nreturn self.store.put(y)"
    context, task = ["clean", "put", "len", "x", "y", "spare"], "def f(self, x):"
    assert context_utilisation("return clean(spare)", original, context, task) == 1 / 2
    assert context_utilisation("return clean(x)", original, [], task) is None


def test_the_bench_finds_the_tests_that_call_a_function(bench):
    assert bench.trace([], ["sums.py:2"]) == {
        "test_sums.py::test_double": {"passed": 2, "failed": 0, "called": ["sums.py:2"]},
        "test_sums.py::test_log": {"passed": 1, "failed": 0, "called": []},
    }


def test_a_function_whose_tests_pass_when_it_is_empty_is_no_task(bench):
    why = refusal(bench, "sums.py::Sums.log", {"test_sums.py::test_log": 1})
    assert why == "its tests do not fail with the body `pass`"
    assert refusal(bench, DOUBLE, TESTS) is None


def verdicts(bench, tests, *replies):
    cases = [
        AnswerToGrade(ModelAnswer(query_id="q", text=reply), "", DOUBLE, "") for reply in replies
    ]
    return [(v.name, v.measures["pass_rate"]) for v in graded_on(bench, {DOUBLE: tests}, cases)]


def test_only_code_that_passes_every_case_passes(bench):
    replies = {
        "def double(self, n):\n    return 2 * n": ("passed", 1),
        "return n * n": ("failed", 0),
        "import pytest\npytest.skip()": ("failed", 0),
        "import os\nos._exit(0)": ("failed", 0),
        "No.": ("unreadable", 0),
        None: ("refused", 0),
    }
    assert verdicts(bench, TESTS, *replies) == list(replies.values())


def test_code_that_never_ends_is_stopped(bench):
    brief = SuiteRunner(**vars(bench) | {"seconds": 1})
    assert brief.attempt(DOUBLE, "import time\ntime.sleep(600)", TESTS) == "timeout"


def test_tests_that_the_original_fails_here_score_nobody(bench):
    with pytest.raises(InputError, match="fail here even with the original body"):
        verdicts(bench, {"test_sums.py::test_double": 3}, "return 2 * n")
