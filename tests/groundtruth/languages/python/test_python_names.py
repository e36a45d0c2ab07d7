import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtruth.languages.python.layout import module_of
from groundtruth.languages.source import Definition
from tests.groundtruth.samples import parse_corpus


def member(files, path, name):
    found = parse_corpus(files).resolver.member(module_of(path), name)
    return found.symbol_id if isinstance(found, Definition) else found


def mro(files, name):
    parsed = parse_corpus(files)
    order = parsed.resolver.mro(parsed.by_name[name][-1])
    return order and [ancestor.name for ancestor in order]


@pytest.mark.parametrize(
    "header",
    [
        "from lib.base import Base as B\nclass C(B)",
        "from .base import Base\nclass C(Base)",
        "from . import base\nclass C(base.Base)",
        "import lib.base\nclass C(lib.base.Base)",
        "import lib.base as b\nclass C(b.Base[int])",
        "import lib\nclass C(lib.Base)",
        "from lib import *\nclass C(Base, object)",
        "import typing as t\nfrom lib import Base\nclass C(t.Generic[T], Base)",
    ],
)
def test_a_base_is_followed_through_any_form_of_import(header):
    files = {
        "src/lib/__init__.py": "from .base import *",
        "src/lib/base.py": "class Base: ...",
        "src/lib/user.py": f"{header}: ...",
    }
    assert mro(files, "C") == ["C", "Base"]


@pytest.mark.parametrize(
    "source",
    [
        "class C(make()): ...",
        "class B: ...\nB = wrap(B)\nclass C(B): ...",
        "try:\n    from x import B\nexcept E:\n    class B: ...\nclass C(B): ...",
        "if x:\n    class B: ...\nelse:\n    class B: ...\nclass C(B): ...",
        "class B: ...\ndef make(B):\n    class C(B): ...",
        "class B: ...\ndef make(*, B: type = int):\n    class C(B): ...",
        "class B: ...\nfor B in bases:\n    class C(B): ...",
        "class B: ...\ndef swap():\n    global B\nclass C(B): ...",
        "class B: ...\nfrom outside import *\nclass C(B): ...",
        "class C(C): ...",
    ],
)
def test_a_base_that_is_not_certain_gives_no_order(source):
    assert mro({"a.py": source}, "C") is None


@st.composite
def hierarchies(draw):
    bases = [[]]
    for count in range(1, draw(st.integers(2, 7))):
        bases.append(draw(st.lists(st.integers(0, count - 1), unique=True, max_size=3)))
    return bases


@pytest.mark.slow
@given(hierarchies())
@settings(derandomize=True, deadline=None, max_examples=150)
def test_the_order_of_bases_is_pythons_own(hierarchy):
    source, classes = "", []
    for number, bases in enumerate(hierarchy):
        name = f"C{number}"
        source += f"class {name}({', '.join(f'C{base}' for base in bases)}): ...\n"
        try:
            classes.append(type(name, tuple(classes[base] for base in bases), {}))
        except TypeError:
            assert mro({"a.py": source}, name) is None
            return
        assert mro({"a.py": source}, name) == [cls.__name__ for cls in classes[-1].__mro__[:-1]]


@pytest.mark.parametrize(
    ("exports", "name", "expected"),
    [
        ("", "f", "b.py::f"),
        ("", "_g", None),
        ("__all__ = ['_g']", "_g", "b.py::_g"),
        ("__all__ = ['_g']", "f", None),
        ("__all__ = ['f']\n__all__.remove('f')", "f", None),
        ("__all__ = compute()", "f", None),
    ],
)
def test_a_star_import_brings_only_what_is_surely_exported(exports, name, expected):
    files = {"a.py": "from b import *", "b.py": f"def f(): ...\ndef _g(): ...\n{exports}"}
    assert member(files, "a.py", name) == expected


def test_modules_that_all_star_import_each_other_are_resolved():
    imports = "".join(f"from m{number} import *\n" for number in range(30))
    files = {f"m{number}.py": f"{imports}def f{number}(): ..." for number in range(30)}
    assert member(files, "m0.py", "f29") == "m29.py::f29"


def test_imports_in_a_circle_lead_nowhere():
    assert member({"a.py": "from b import f", "b.py": "from a import f"}, "a.py", "f") is None


def test_an_import_name_starts_at_the_outermost_package_and_has_no_src():
    names = {
        "src/web/__init__.py": "web",
        "src/web/sansio/app.py": "web.sansio.app",
        "tests/test_x.py": "tests.test_x",
        "packages/core/__init__.py": "core",
        "my-scripts/run.py": "run",
        "run-me.py": "",
    }
    resolver = parse_corpus(dict.fromkeys(names, "")).resolver
    assert {path: resolver.import_name(path) for path in names} == names
