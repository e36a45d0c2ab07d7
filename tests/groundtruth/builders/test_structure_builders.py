"""The builders of subclasses, importers, returns and read."""

from collections import Counter
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtruth.builders.lookup import read
from groundtruth.builders.structure import importers, returns, subclasses
from groundtruth.dataset.declarations import declared
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.samples import parse_corpus

CART = "class Cart: ...\n"


def asked(builder, files):
    """Every question that could be asked, before the quotas: its stratum and labels, by name."""
    files = {"a.py": files} if isinstance(files, str) else files
    return {
        q.name: (q.stratum, {g.symbol_id.removesuffix("::<module>"): g.label for g in q.labels})
        for q in builder.candidates(parse_corpus(files))
    }


def test_direct_subclasses_are_right_and_indirect_ones_neutral():
    files = {
        "a.py": CART + "class Trolley(Cart): ...",
        "b.py": "from a import Cart as C, Trolley\nclass Bag(C[int]): ...\nclass Big(Trolley): ...",
    }
    found = asked(subclasses, files)
    assert found["Cart"] == (
        "other_files",
        {
            "a.py::Cart": "neutral",
            "a.py::Trolley": "right",
            "b.py::Bag": "right",
            "b.py::Big": "neutral",
        },
    )
    assert found["Big"] == ("none", {"b.py::Big": "neutral"})


def test_a_base_of_the_same_name_from_elsewhere_is_a_decoy_and_a_type_argument_is_nothing():
    files = {
        "a.py": CART + "class Trolley(Cart): ...\nclass Fleet(list[Cart]): ...",
        "b.py": "import golf\nclass Buggy(golf.Cart): ...",
    }
    assert asked(subclasses, files)["Cart"] == (
        "same_file",
        {"a.py::Cart": "neutral", "a.py::Trolley": "right", "b.py::Buggy": "decoy"},
    )


def test_a_subclass_of_a_namesake_is_a_decoy_under_an_alias_too():
    files = {
        "golf.py": CART,
        "b.py": "from golf import Cart as GolfCart\nclass Buggy(GolfCart): ...",
        "shop.py": CART + "class Trolley(Cart): ...",
    }
    found = subclasses.candidates(parse_corpus(files))
    [question] = [q for q in found if (q.path, q.name) == ("shop.py", "Cart")]
    assert {g.symbol_id: g.label for g in question.labels} == {
        "shop.py::Cart": "neutral",
        "shop.py::Trolley": "right",
        "b.py::Buggy": "decoy",
    }


@pytest.mark.parametrize(
    "doubt",
    [
        "Base = Cart\nclass Odd(Base): ...",
        "class Odd(wrap(Cart)): ...",
        "shop = load()\nclass Odd(shop.Cart): ...",
    ],
)
def test_a_base_that_may_be_the_class_is_neutral_and_rules_out_an_empty_answer(doubt):
    assert "Cart" not in asked(subclasses, CART + doubt)
    _, gold = asked(subclasses, f"{CART}class Trolley(Cart): ...\n{doubt}")["Cart"]
    assert gold["a.py::Odd"] == "neutral"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "from typing import Protocol\nclass Cart(Protocol): ..."},
        {"a.py": CART + CART},
        {"a.py": CART, "b.py": "class Bag(Cart:"},
    ],
)
def test_protocols_redefinitions_and_names_in_broken_files_are_not_asked(files):
    assert "Cart" not in asked(subclasses, files)


def test_a_pinned_corpus_with_hardly_any_subclasses_is_left_out_but_a_users_is_not():
    files = {"a.py": CART + "class Trolley(Cart): ..."}
    assert [q.name for q in questions_of(subclasses, parse_corpus(files))] == ["Cart"]
    pinned = declared("subclasses-python").quotas
    assert questions_of(subclasses, parse_corpus(files), **pinned) == []


@pytest.mark.parametrize(
    ("builder", "dataset"), [(subclasses, "subclasses-python"), (returns, "returns-python")]
)
def test_a_crowded_file_gives_one_query_while_other_files_have_some_left(builder, dataset):
    source = "class A{0}: ...\nclass B{0}(A{0}): ...\ndef f{0}(): return A{0}()\n".format
    files = {f"m{n}.py": source(n) for n in range(39)}
    files["crowded.py"] = "".join(map(source, range(39, 99)))
    quotas = declared(dataset).quotas | {"none": 0}
    questions = questions_of(builder, parse_corpus(files), **quotas)
    assert sorted(q.path for q in questions) == sorted(files)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=8))
@pytest.mark.slow
def test_right_subclasses_are_those_that_python_reports(choices):
    source = "class C0: ...\n" + "".join(
        f"class C{n}(C{choice % n}): ...\n" for n, choice in enumerate(choices, 1)
    )
    classes = {}
    exec(source, {}, classes)
    found = asked(subclasses, source)
    for name, cls in classes.items():
        right = {symbol for symbol, label in found[name][1].items() if label == "right"}
        assert right == {f"a.py::{child.__name__}" for child in cls.__subclasses__()}


def importers_of(name, user, package=""):
    files = {"shop/__init__.py": package, "shop/tills.py": "def pay(): ...", "shop/user.py": user}
    return asked(importers, files | {"main.py": "import shop.tills\nimport shop"})[name]


@pytest.mark.parametrize(
    ("statement", "stratum"),
    [
        ("import shop.tills", "absolute"),
        ("from shop import tills as tills", "absolute"),
        ("from shop.tills import pay as charge", "absolute"),
        ("from . import tills", "relative"),
        ("from .tills import *", "relative"),
        ("import shop.tills as t", "aliased"),
        ("from . import tills as t", "aliased"),
        ("def f():\n    from .tills import pay", "in_function"),
    ],
)
def test_each_form_of_import_is_right(statement, stratum):
    assert importers_of("shop.tills", statement) == (
        stratum,
        {"main.py": "right", "shop/tills.py": "neutral", "shop/user.py": "right"},
    )


@pytest.mark.parametrize("package", ["from .tills import pay", "from .tills import *"])
@pytest.mark.parametrize(
    "user",
    [
        "from shop import pay",
        "from shop import *",
        "import shop\nshop.pay()",
        "import shop\nshop.tills.pay()",
        "load('shop.tills')",
        "patch('shop.tills.pay')",
        "load(f'shop.{name}')",
    ],
)
def test_getting_a_module_through_a_package_or_a_string_is_neutral(user, package):
    _, gold = importers_of("shop.tills", user, package)
    assert (gold["shop/user.py"], gold["shop/__init__.py"]) == ("neutral", "right")


def test_a_name_that_a_star_import_does_not_export_is_not_passed_on():
    files = {
        "shop/__init__.py": "from .tills import *\ndef total(): ...",
        "shop/tills.py": "__all__ = ['pay']\ndef pay(): ...\ndef total(): ...",
        "main.py": "from shop import total",
    }
    assert "main.py" not in asked(importers, files)["shop.tills"][1]


def test_another_module_of_the_same_name_is_a_decoy_and_a_comment_is_nothing():
    assert importers_of("shop.tills", "import tills")[1]["shop/user.py"] == "decoy"
    assert "shop/user.py" not in importers_of("shop.tills", "# import shop.tills")[1]


def test_a_package_is_neutral_for_a_file_that_imports_only_a_module_within_it():
    _, gold = importers_of("shop", "from shop import tills")
    assert (gold["main.py"], gold["shop/user.py"]) == ("right", "neutral")


def test_a_name_that_hides_a_submodule_is_neutral():
    _, gold = importers_of("shop.tills", "from shop import tills", package="tills = []")
    assert gold["shop/user.py"] == "neutral"


def test_a_folder_that_is_itself_a_package_gives_its_name_to_its_modules():
    files = {"__init__.py": "", "tills.py": "", "user.py": "from sample.tills import pay"}
    assert asked(importers, files) == {
        "sample.tills": ("absolute", {"tills.py": "neutral", "user.py": "right"})
    }


@pytest.mark.parametrize(
    "annotation", ["Cart", "'Cart'", "Cart | None", "t.Optional['Cart']", "Cart[int]"]
)
def test_an_annotation_gives_the_class_and_its_subclasses_are_neutral(annotation):
    source = f"import typing as t\n{CART}class Big(Cart): ...\ndef f() -> {annotation}: ..."
    assert asked(returns, source)["f"] == (
        "annotated",
        {"a.py::Big": "neutral", "a.py::Cart": "right", "a.py::f": "neutral"},
    )


@pytest.mark.parametrize(
    "body",
    [
        "return Cart()",
        "cart = Cart(); return cart",
        "return make()",
        "if x: return Cart()\n    else: raise Full",
    ],
)
def test_a_body_that_always_makes_the_class_gives_it(body):
    source = f"{CART}def make(): return Cart()\ndef f(x):\n    {body}"
    assert asked(returns, source)["f"] == (
        "inferred",
        {"a.py::Cart": "right", "a.py::f": "neutral"},
    )


@pytest.mark.parametrize(
    "function",
    [
        "def f() -> list[Cart]: ...",
        "def f() -> Cart | int: ...",
        "@wrapped\ndef f() -> Cart: ...",
        "def f(x):\n    if x: return Cart()",
        "def f(x):\n    if x: return x\n    return Cart()",
        "def f(Cart): return Cart()",
        "def f(x):\n    c = Cart()\n    c = x\n    return c",
        "def f():\n    yield\n    return Cart()",
        "def f(): return f()",
        "async def make(): return Cart()\ndef f(): return make()",
        "class Odd:\n    def __new__(cls): return 1\ndef f(): return Odd()",
    ],
)
def test_a_function_that_may_return_anything_else_is_not_asked(function):
    assert "f" not in asked(returns, CART + function)


def test_a_returned_class_and_its_constructor_are_one_answer_and_a_namesake_is_a_decoy():
    source = """\
        class Cart:
            def __init__(self): ...
        class Shop:
            def f(self): return Cart()
        """
    [question] = questions_of(returns, parse_corpus({"a.py": source, "b.py": CART}))
    request = (question.name, question.scope, question.path, question.line)
    assert request == ("f", "Shop", "a.py", 4)
    assert [(g.symbol_id, g.label, g.answer) for g in question.labels] == [
        ("a.py::Cart", "right", 1),
        ("a.py::Cart.__init__", "right", 1),
        ("a.py::Shop.f", "neutral", None),
        ("b.py::Cart", "decoy", None),
    ]


def functions(prefix, count, lines):
    return "".join(f"def {prefix}{n}():\n" + "    pass\n" * (lines - 1) for n in range(count))


def test_read_asks_half_by_name_and_each_length_as_often_as_it_occurs():
    source = functions("short", 40, 30) + functions("long", 10, 31)
    questions = questions_of(read, parse_corpus({"a.py": source}))
    words = Counter(word for q in questions for word in q.stratum.split("_"))
    assert words == {"name": 25, "location": 25, "short": 40, "long": 10}
    assert len({q.name for q in questions}) == 50
    for q in questions:
        assert [(g.symbol_id, g.label) for g in q.labels] == [(f"a.py::{q.name}", "right")]
        assert (q.path is None) == (q.line is None) == q.stratum.startswith("name")


def test_read_asks_a_shared_name_by_location_and_never_a_dunder_or_an_overload():
    source = dedent("""\
        class A:
            def __len__(self): ...
            @cached
            def save(self): ...
        def save(): ...
        def twice(): ...
        def twice(): ...
        """)
    questions = questions_of(read, parse_corpus({"a.py": source}))
    assert {(q.scope, q.name, q.line) for q in questions} == {("A", "save", 4), (None, "save", 5)}


def test_at_most_15_percent_of_targets_are_in_tests():
    files = {"a.py": functions("f", 60, 2), "tests/test_a.py": functions("test_", 600, 2)}
    questions = questions_of(read, parse_corpus(files))
    assert (len(questions), sum(q.name.startswith("test_") for q in questions)) == (50, 7)
