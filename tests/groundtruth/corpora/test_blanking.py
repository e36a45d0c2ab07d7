"""Blanking removes docstrings and moves no definition."""

import ast
import random

import pytest

from groundtruth.corpora.derived.blanked import derive
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.languages.python.blanking import blank

CASES = {
    "first of several": ('def f():\n    """A\n    b."""\n    go()\n', "def f():\n\n\n    go()\n"),
    "the whole body": ('def f():\n    """A\n    b."""\n', "def f():\n\n    ...\n"),
    "on the def line": ('def f(): "A"\n', "def f(): ...\n"),
    "from the def line on": ('def f(): """A\nb"""\n', "def f(): (\n...)\n"),
    "before a semicolon": ('def f():\n    "A"; go()\n', "def f():\n    ...; go()\n"),
    "after a backslash": ('def f(): \\\n    """A\nb"""\n', "def f(): \\\n    (\n...)\n"),
    "of an attribute": ('class C:\n    x = 1\n    "A"\n', "class C:\n    x = 1\n    ...\n"),
    "two in a row": ('def f():\n    "A"\n    "B"\n    go()\n', "def f():\n\n\n    go()\n"),
    "of a module": ('"""A"""\nimport os\n', "\nimport os\n"),
    "with no last newline": ('x = 1\n"""A"""', "x = 1\n..."),
    "with a comment": ('"A"  # noqa\nx = 1\n', "  # noqa\nx = 1\n"),
    "with CRLF": (
        'def f():\r\n    """A\r\n    b"""\r\n    go()\r\n',
        "def f():\r\n\r\n\r\n    go()\r\n",
    ),
    "with a BOM": ('\ufeff"""Ä"""\nx = "é"\n', '\ufeff\nx = "é"\n'),
    "after wide letters": ('def größe(): "Ä"  # ß\n', "def größe(): ...  # ß\n"),
    "a string in use": ('x = """A"""\nf"{x}"\n', 'x = """A"""\nf"{x}"\n'),
    "broken code": ('def f(:\n    "A"\n', 'def f(:\n    "A"\n'),
}


def spans(data):
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    nodes = (node for node in ast.walk(ast.parse(data)) if isinstance(node, kinds))
    return [(node.name, node.lineno, node.end_lineno) for node in nodes]


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_a_docstring_leaves_its_lines_behind(source, expected):
    assert blank(source.encode()) == expected.encode()


def test_a_file_keeps_its_encoding():
    source = '# coding: latin-1\ndef é(): "à"\n'
    assert blank(source.encode("latin-1")) == b"# coding: latin-1\ndef \xe9(): ...\n"


def random_block(draw, depth):
    lines = []
    for _ in range(draw.randint(1, 3)):
        if depth < 3 and draw.random() < 0.5:
            lines.append("    " * depth + draw.choice(["def f():", "class C:", "if x:"]))
            lines += random_block(draw, depth + 1)
        else:
            statements = ['"secret"', 'r"""é\nsecret\n"""', '("secret"\n"secret")', "x = 'é'"]
            lines.append("    " * depth + "; ".join(draw.choices(statements, k=draw.randint(1, 2))))
    return lines


def test_any_code_keeps_its_spans_and_loses_its_strings():
    draw = random.Random(0)
    for _ in range(300):
        source = "\n".join([*random_block(draw, 0), ""]).encode()
        blanked = blank(source)
        assert spans(blanked) == spans(source)
        assert blanked.count(b"\n") == source.count(b"\n")
        assert b"secret" not in blanked


@pytest.mark.slow
@pytest.mark.network
def test_a_real_corpus_keeps_its_spans():
    written, blanked = pinned_corpus("requests").files, derive("requests").files
    assert list(blanked) == list(written)
    assert blanked != written
    assert [spans(data) for data in blanked.values()] == [spans(data) for data in written.values()]
