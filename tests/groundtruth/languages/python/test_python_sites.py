import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtruth.languages.python.reader import read_file
from groundtruth.languages.python.sites import read_sites


def sites(source):
    return read_sites(read_file("a.py", source.encode()), {"f"})


@pytest.mark.parametrize(
    ("source", "roles"),
    [
        ("x.f()", ["call"]),
        ("(f)()", ["call"]),
        ("{*f()}", ["call"]),
        ("f'{f()}'", ["call"]),
        ("g(f, f=1)", ["reference"]),
        ("@f(f())\ndef f(f): ...", ["decorator", "call"]),
        ("from a import f as g", ["import"]),
        ("__all__ = ['f']", ["import"]),
        ("x: 'f' = getattr(x, 'f')", ["reference", "reference"]),
        ("print('f')  # f()", []),
    ],
)
def test_a_mention_has_the_role_of_its_place(source, roles):
    assert [site.role for site in sites(source) if site.name == "f"] == roles


def test_a_call_belongs_to_the_definition_that_owns_its_line():
    found = sites("f()\nclass A:\n  @d(f())\n  def m(x=f()): f()\n  f()\n")
    assert [(s.owner.qualname, s.in_header) for s in found if s.name == "f"] == [
        ("<module>", False),
        ("A.m", True),
        ("A.m", True),
        ("A.m", False),
        ("A", False),
    ]


def test_a_site_is_where_its_name_is_in_utf_16_units():
    (site,) = sites("(x\n ['é🛒'].f())")
    assert (site.line, site.column) == (2, 9)


FORMS = [
    "{}({})",
    "{}.f({})",
    "{}[{}]",
    "[*{}, {}]",
    "({} + {})",
    "({}\n.f(k={}))",
    "(await {}({}))",
]
EXPRESSIONS = st.recursive(
    st.sampled_from(["f", "é"]),
    lambda part: st.builds(str.format, st.sampled_from(FORMS), part, part),
    max_leaves=8,
)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None)
@given(EXPRESSIONS)
def test_the_calls_are_those_that_python_finds(source):
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    ends = sorted(site.span[1] for site in sites(source) if site.role == "call")
    assert ends == sorted((call.end_lineno, call.end_col_offset) for call in calls)
