"""The constructs that indexers get wrong, in one workspace, with the real pyright."""

import pytest

from groundtruth.builders.call_gold import call_targets
from groundtruth.builders.structure import callees, impact, importers, subclasses
from groundtruth.host.sampling import SeededRandom
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.languages.edges import callers
from tests.groundtruth.samples import parse_corpus


def project(name, *needs):
    return f'[project]\nname = "{name}"\ndependencies = {list(needs)}\n'


WORKSPACE = {
    "libs/money/pyproject.toml": project("acme-money"),
    "libs/money/src/acme/money/__init__.py": "from .sums import add as plus\n",
    "libs/money/src/acme/money/sums.py": """\
        import functools
        def add(): ...
        def starred(): ...
        @functools.cache
        def remembered(): ...
        async def fetch(): ...
        def passed(): ...
        def registered(): ...
        def modern(): ...
        class Purse:
            def spend(self): ...
            @classmethod
            def empty(cls):
                return cls()
            def close(self):
                self.spend()
            def __enter__(self):
                return self
            def __exit__(self, *failure): ...
        class Wallet(Purse):
            def close(self):
                super().spend()
        class Time:
            def spend(self): ...
        """,
    "libs/text/pyproject.toml": project("text"),
    "libs/text/words/__init__.py": "def shout(): ...\n",
    "libs/old/pyproject.toml": project("old"),
    "libs/old/words/__init__.py": "def shout(): ...\n",
    "libs/old/tests/__init__.py": "",
    "libs/old/tests/kit.py": "def make(): ...\n",
    "libs/old/settings.py": "def load(): ...\n",
    "apps/admin/pyproject.toml": project("admin"),
    "apps/admin/src/app/__init__.py": "",
    "apps/admin/src/app/views.py": "class Page: ...\ndef render(): ...\n",
    "apps/admin/src/app/main.py": """\
        from app.views import Page, render
        from words import shout as yell
        class AdminPage(Page): ...
        def admin_page():
            render()
        def undeclared():
            yell()
        """,
    "apps/shop/pyproject.toml": project("shop", "Acme_Money>=1", "text"),
    "apps/shop/src/app/__init__.py": "",
    "apps/shop/src/app/views.py": "class Page: ...\ndef render(): ...\n",
    "apps/shop/src/app/main.py": """\
        from app.views import Page, render
        from settings import load
        from words import shout
        class ShopPage(Page): ...
        def shop_page():
            render()
        def declared():
            shout()
        def generated_settings():
            load()
        """,
    "apps/shop/tests/kit.py": "def make(): ...\n",
    "apps/shop/tests/test_shop.py": "from tests.kit import make\ndef test_shop():\n    make()\n",
    "apps/shop/src/app/starry.py": """\
        from acme.money.sums import *
        def by_star():
            starred()
        """,
    "apps/shop/src/app/forms.py": """\
        import asyncio, functools
        import acme.money.sums
        import acme.money.sums as arithmetic
        from acme.money import plus, sums
        from acme.money.sums import Purse, Time, Wallet, fetch, passed, remembered
        from missing import add as lost
        again = lost
        def by_module():
            sums.add()
        def by_module_alias():
            arithmetic.add()
        def by_full_name():
            acme.money.sums.add()
        def by_renamed_export():
            plus()
        def by_local_import():
            from acme.money.sums import add as local
            return [local() for _ in "ab"]
        def in_lambda():
            return lambda: sums.add()
        def in_string():
            return f"{sums.add()}"
        def in_guard(x):
            match x:
                case 1 if (y := sums.add()): return y
        def shadowing():
            def add(): ...
            add()
        def unresolved():
            lost()
        def unresolved_twice():
            again()
        def only_text():
            return "add()"  # add()
        def decorated():
            remembered()
        async def awaiting():
            await fetch()
        def threaded():
            asyncio.to_thread(passed)
        def by_partial():
            later = functools.partial(passed)
            later()
        def by_computed_name():
            getattr(sums, "regis" + "tered")()
        def inherited():
            Wallet().spend()
        def chained():
            Purse.empty().spend()
        def managed():
            with Purse() as purse:
                purse.spend()
        def untyped(thing):
            thing.spend()
        def other_class(time: "Time | None"):
            time and time.spend()
        class Till:
            def __init__(self):
                self.purse = Purse()
            def by_field(self):
                self.purse.spend()
        """,
    "apps/shop/src/app/recent.py": """\
        from acme.money.sums import Purse, modern
        type Purses[T = Purse] = list[T]
        def bounded[T: Purse = Purse](purse: T):
            purse.spend()
        def nested(row):
            return f"{row["id"]} {f"{modern()}"}"
        def template():
            return t"{modern()!r}"
        def handler():
            try: ...
            except KeyError, ValueError:
                modern()
        """,
    "scripts/tools.py": "def run(): ...\n",
    "scripts/nightly.py": "import tools\ndef nightly():\n    tools.run()\n",
}
SUMS = "libs/money/src/acme/money/sums.py::"
EDGES = {
    SUMS + "add": {
        "right": "by_full_name by_local_import by_module by_module_alias by_renamed_export "
        "in_guard in_lambda in_string",
        "neutral": "unresolved unresolved_twice",
        "decoy": "shadowing",
    },
    SUMS + "starred": {"right": "by_star"},
    SUMS + "remembered": {"right": "decorated"},
    SUMS + "fetch": {"right": "awaiting"},
    SUMS + "passed": {"neutral": "by_partial threaded"},
    SUMS + "registered": {},
    SUMS + "modern": {"right": "handler nested template"},
    SUMS + "Purse.spend": {
        "right": "Purse.close Till.by_field Wallet.close bounded chained inherited managed",
        "neutral": "untyped",
        "decoy": "other_class",
    },
    "apps/shop/src/app/views.py::render": {"right": "shop_page", "decoy": "admin_page"},
    "apps/admin/src/app/views.py::render": {"right": "admin_page", "decoy": "shop_page"},
    "libs/text/words/__init__.py::shout": {"right": "declared", "neutral": "undeclared"},
    "libs/old/words/__init__.py::shout": {"decoy": "declared", "neutral": "undeclared"},
    "apps/shop/tests/kit.py::make": {"right": "test_shop"},
    "libs/old/tests/kit.py::make": {"decoy": "test_shop"},
    "libs/old/settings.py::load": {"neutral": "generated_settings"},
    "scripts/tools.py::run": {"right": "nightly"},
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield parse_corpus(WORKSPACE)


@pytest.mark.slow
@pytest.mark.parametrize("symbol_id", EDGES)
def test_each_construct_gives_its_edges(parsed, symbol_id):
    assert callers(parsed, symbol_id) == EDGES[symbol_id]


def right(question):
    return [label.symbol_id for label in question.labels if label.label == "right"]


def test_a_base_class_is_that_of_the_importers_own_project(parsed):
    asked = {q.path: right(q) for q in subclasses.candidates(parsed) if q.name == "Page"}
    assert asked == {
        "apps/admin/src/app/views.py": ["apps/admin/src/app/main.py::AdminPage"],
        "apps/shop/src/app/views.py": ["apps/shop/src/app/main.py::ShopPage"],
    }


def test_a_namespace_package_is_asked_by_its_whole_name_and_a_shared_name_is_not(parsed):
    assert {q.name for q in importers.candidates(parsed)} == {"acme.money", "acme.money.sums"}


UNREAD = {
    "shop/__init__.py": "from .sums import add as plus\n",
    "shop/more.py": "from shop import plus as more\nmost = more\n",
    "shop/sums.py": """\
        def cents(): ...
        def add():
            cents()
        def total():
            add()
        def free(): ...
        def uses_free():
            free()
        def top():
            uses_free()
        """,
    "shop/user.py": """\
        from shop.broken import report as tell
        from shop.sums import free
        def half_known():
            tell(), free()
        """,
    "shop/broken.py": "from shop.more import most\ndef report(:\n    most()\n",
}


@pytest.mark.slow
def test_nothing_is_asked_whose_answer_an_unread_file_may_hold_under_any_name(cache):
    parsed = parse_corpus(UNREAD)
    targets = {d.name for d in call_targets(parsed, SeededRandom("0"))}
    assert targets == {"cents", "total", "free", "uses_free", "top", "half_known"}
    assert [q.name for q in questions_of(impact, parsed)] == ["free"]
    assert {q.name for q in questions_of(callees, parsed)} == {"top", "uses_free"}


def test_an_assignment_makes_an_alias_at_any_remove_but_a_constant_makes_none():
    source = "import sums\nplus = sums.add\nmore = plus\nclosed = False\n"
    assert parse_corpus({"a.py": source}).aliases == {"add": {"plus", "more"}, "plus": {"more"}}


def test_a_class_is_not_asked_if_an_unread_file_may_inherit_from_it():
    source = "class Base: ...\nclass Top: ...\nclass Middle(Top): ...\nclass Free: ...\n"
    files = {
        "a.py": source,
        "b.py": "from a import Base as Root\n",
        "broken.py": "from b import Root\nclass X(Root, Middle:\n",
    }
    assert [q.name for q in subclasses.candidates(parse_corpus(files))] == ["Free"]


ALIASES = {
    "shop/admin.py": """\
        def build(): ...
        def add(): ...
        plus = add
        class Base:
            def inherits(self):
                self.factory()
        class Admin(Base):
            factory = build
        class Other:
            def stranger(self):
                self.factory(), self.plus()
        def near(admin):
            admin.factory()
        def reads(row):
            return row.factory
        """,
    "shop/far.py": """\
        def far(row):
            row.factory(), row.plus()
        def parameters(factory, plus):
            factory(), plus()
        """,
    "shop/lost.py": """\
        import gone
        from gone import plus as more
        def renamed():
            more()
        def qualified():
            gone.plus(), gone.Admin.factory()
        class Heir(gone.Admin):
            def heir(self):
                self.factory()
        """,
}


@pytest.mark.slow
def test_an_alias_is_neutral_only_where_it_is_in_reach(cache):
    parsed = parse_corpus(ALIASES)
    assert callers(parsed, "shop/admin.py::build") == {
        "neutral": "Admin Base.inherits Heir.heir near qualified"
    }
    assert callers(parsed, "shop/admin.py::add") == {"neutral": "qualified renamed"}
