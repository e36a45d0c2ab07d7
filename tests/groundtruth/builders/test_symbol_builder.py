import pytest

from groundtruth.builders.lookup import symbol
from groundtruth.builders.lookup.invented_names import inventions, restylings, typos
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.members import class_scopes, module_scopes
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.samples import SHOP, parse_corpus

RNG = SeededRandom("0")
RIVAL = "class Rival:\n    def save(self): ...\n"
BASE = "class Base:\n    def save(self): ...\n"


def asked(files, stratum):
    """Every question that a stratum could ask, before the quotas and shares."""
    files = {"a.py": files} if isinstance(files, str) else files
    questions = getattr(symbol.Strata(parse_corpus(files)), stratum)(RNG)
    return {(q.scope, q.name): {g.symbol_id: g.label for g in q.labels} for q in questions}


def test_a_class_and_its_constructor_are_one_answer_and_dunders_are_not_asked():
    [question] = questions_of(
        symbol, parse_corpus({"a.py": "class Cart:\n    def __init__(self): ..."})
    )
    assert [(g.symbol_id, g.label, g.answer) for g in question.labels] == [
        ("a.py::Cart", "right", 1),
        ("a.py::Cart.__init__", "right", 1),
    ]


def test_any_definition_of_an_ambiguous_name_is_right():
    assert asked(BASE + RIVAL, "ambiguous") == {
        (None, "save"): {"a.py::Base.save": "right", "a.py::Rival.save": "right"}
    }


@pytest.mark.parametrize(
    "other",
    [
        {"b.py": "total = 1"},
        {"b.py": "first, (total, *rest) = values"},
        {"b.py": "class B:\n    total: int"},
        {"b.py": "class B:\n    def f(self): self.total = 1"},
        {"b.py": "with open(f) as total: ..."},
        {"b.py": "from math import fsum as total"},
        {"b.py": "setattr(thing, 'total', 1)"},
        {"total.py": ""},
        {"b.py": "def total(:"},
    ],
)
def test_a_bare_name_that_could_mean_something_else_is_not_asked(other):
    assert (None, "total") not in asked({"a.py": "def total(): ..."} | other, "unique")


def test_a_name_that_is_merely_imported_or_a_parameter_is_asked():
    files = {"a.py": "def total(): ...", "b.py": "from a import total\ndef f(total): ..."}
    assert asked(files, "unique")[None, "total"] == {"a.py::total": "right"}


def test_in_a_module_scope_a_method_of_the_same_name_is_neutral():
    assert asked(SHOP, "qualified")["shop.tills", "checkout"] == {
        "shop/tills.py::checkout": "right",
        "shop/tills.py::Till.checkout": "neutral",
        "shop/stock.py::checkout": "decoy",
    }


def test_in_a_class_scope_all_that_lies_outside_the_class_is_a_decoy():
    assert asked(SHOP, "qualified")["Till", "checkout"] == {
        "shop/tills.py::Till.checkout": "right",
        "shop/tills.py::checkout": "decoy",
        "shop/stock.py::checkout": "decoy",
    }


def test_a_name_that_its_scope_binds_again_is_not_asked():
    assert set(asked(BASE + "    save = wrap(save)\n" + RIVAL, "qualified")) == {("Rival", "save")}


def test_in_a_package_scope_a_submodules_function_is_neutral_and_its_method_a_decoy():
    assert asked(SHOP, "reexported") == {
        ("shop", "checkout"): {
            "shop/tills.py::checkout": "right",
            "shop/stock.py::checkout": "neutral",
            "shop/tills.py::Till.checkout": "decoy",
        }
    }


def test_a_reexport_from_outside_the_package_is_not_asked():
    files = {"shop/__init__.py": "from till import save", "till.py": "def save(): ...\n" + RIVAL}
    assert asked(files, "reexported") == {}


def test_a_name_defined_once_is_put_in_a_stratum_by_where_it_stands():
    source = BASE + "def outer():\n    def inner(): ...\n    class Local:\n        def ring(s): ..."
    assert {name for _, name in asked(source, "unique")} == {"Base", "save", "outer"}
    assert {name for _, name in asked(source, "nested")} == {"inner", "Local", "ring"}


@pytest.mark.parametrize(("classes", "qualified", "crowded"), [(5, 5, 0), (6, 0, 5)])
def test_a_name_with_six_definitions_is_crowded_and_is_asked_five_times(
    classes, qualified, crowded
):
    source = "".join(BASE.replace("Base", f"Base{number}") for number in range(classes))
    assert (len(asked(source, "qualified")), len(asked(source, "crowded"))) == (qualified, crowded)


@pytest.mark.parametrize(
    ("source", "restyled"),
    [
        ("def print_receipt(): ...", ["printReceipt"]),
        ("class CardReader: ...", ["card_reader"]),
        ("def checkout(): ...", []),
        ("class CardReader: ...\n# CARD_READER", []),
        ("class CardReader: ...\ncard_readers = []", []),
    ],
)
def test_a_restyled_name_has_the_words_of_one_name_alone(source, restyled):
    parsed = parse_corpus({"a.py": source})
    assert [name for name, _ in restylings(parsed, parsed.definitions)] == restyled


def test_a_reexport_under_another_name_is_not_asked():
    renamed = {"shop/__init__.py": "from .tills import print_receipt as checkout"}
    assert asked(SHOP | renamed, "reexported") == {}


def test_an_inherited_method_follows_c3_and_not_depth_first_order():
    source = (
        BASE + "class L(Base): ...\nclass R(Base):\n    def save(self): ...\nclass D(L, R): ..."
    )
    assert asked(source, "inherited") == {
        ("L", "save"): {"a.py::Base.save": "right", "a.py::R.save": "decoy"},
        ("D", "save"): {"a.py::R.save": "right", "a.py::Base.save": "decoy"},
    }


@pytest.mark.parametrize(
    ("heir", "is_asked"),
    [
        ("class Heir(Base): ...", True),
        ("class Heir(Base, dict): ...", True),
        ("class Heir(dict, Base): ...", False),
        ("class Heir(Base, make()): ...", False),
        ("class Heir(Base):\n    save = None", False),
        ("class Heir(Base):\n    def __init__(self): self.save = print", False),
        ("class Heir(Base):\n    def __getattr__(self, name): ...", False),
        ("class Heir(Base): ...\nHeir.save = print", False),
    ],
)
def test_inheritance_is_asked_only_where_nothing_else_could_supply_the_name(heir, is_asked):
    assert (("Heir", "save") in asked(BASE + RIVAL + heir, "inherited")) is is_asked


def test_an_inherited_query_needs_a_decoy():
    assert asked(BASE + "class Heir(Base): ...", "inherited") == {}


@pytest.mark.parametrize(
    ("header", "body", "is_asked"),
    [
        ("class Lamp:", "pass", True),
        ("from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Lamp:", "pass", True),
        ("class Lamp(Rival):", "pass", False),
        ("class Lamp(dict):", "pass", False),
        ("class Lamp(metaclass=Magic):", "pass", False),
        ("@magic\nclass Lamp:", "pass", False),
        ("class Lamp:", "__slots__ = ['save']", False),
        ("class Lamp:", "def __getattr__(self, name): ...", False),
        ("class Lamp:", "def __init__(self, name): setattr(self, name, 1)", False),
        ("class Lamp:", "asave = None", False),
    ],
)
def test_a_method_is_absent_only_from_a_class_that_surely_lacks_it(header, body, is_asked):
    source = f"{RIVAL}{header}\n    def switch_on(self): ...\n    {body}\n"
    expected = {"a.py::Rival.save": "decoy"} if is_asked else None
    assert asked(source, "absent_method").get(("Lamp", "save")) == expected


def test_a_method_is_not_absent_from_a_class_whose_subclass_has_it():
    source = "class Lamp:\n    def switch_on(self): ...\nclass Big(Lamp):\n    def save(self): ..."
    assert asked(source, "absent_method") == {}


def test_a_class_scope_names_one_class_and_no_path_or_variable():
    files = {
        "a.py": "class Fine: ...\nclass Twice: ...\nclass views: ...\nclass Alias: ...",
        "views/b.py": "class Twice: ...\nAlias = int",
    }
    assert [cls.name for cls in class_scopes(parse_corpus(files))] == ["Fine"]


def test_a_module_scope_matches_in_one_place():
    paths = ["web/__init__.py", "web/backends/web.py", "web/db.py", "tests/web/db.py"]
    assert sorted(module_scopes(parse_corpus(dict.fromkeys(paths, ""))).values()) == [
        "tests.web.db",
        "web.backends.web",
    ]


def test_a_typo_is_never_as_near_to_another_word():
    def slips(extra):
        parsed = parse_corpus({"a.py": f"def print_receipt(): ...\n{extra}"})
        return [typo for typo, _ in typos(parsed, parsed.definitions, RNG)]

    [typo] = slips("")
    assert slips(f"{typo}s = 1") == slips(f"# {typo.upper()}") == []


def test_an_invented_name_is_new_to_the_corpus():
    def invented(extra):
        parsed = parse_corpus({"a.py": f"def load_basket(): ...\ndef send_invoice(): ...\n{extra}"})
        return {name for seed in "012345" for name, _ in inventions(parsed, SeededRandom(seed))}

    assert invented("") == {"load_invoice", "send_basket"}
    assert invented("loadInvoices = 1") == {"send_basket"}


def test_a_folder_that_is_mostly_tests_still_keeps_to_the_shares():
    tests = "".join(f"def test_case_{number}(): ...\n" for number in range(100))
    questions = questions_of(symbol, parse_corpus(SHOP | {"tests/test_all.py": tests}))
    assert 0 < sum(q.about_tests for q in questions) <= 0.15 * len(questions)
    assert 0 < sum(q.has_no_answer for q in questions) <= 0.15 * len(questions)
