"""The search, multihop and nearmiss builders, on one small project and on the dev corpus."""

import pytest

import groundtruth
from groundtruth.builders.question import BuildPlan, Label
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.builders.search.overlap import overlap_stratum
from groundtruth.builders.search.text_questions import ask, checked_and_shuffled
from groundtruth.building.build import build_from_folder
from groundtruth.building.verify import differences
from groundtruth.corpora.opening import open_corpus
from groundtruth.corpora.quoting.quotes import fill
from groundtruth.errors import InputError
from tests.groundtruth.samples import write_folder

SHOP = {
    "shop/__init__.py": "",
    "shop/money.py": '''\
        def levy(price):
            """Work out the sales tax on {one} amount."""
            return price * 0.2
        def refund(price):
            """Give the customer a refund in cash."""
            return -price
        def halve(price):
            """Split a bill between two diners."""
            # split a bill, between
            # two diners
            return price / 2
        def up(price):
            """Round a sum to whole coins."""
            return price + 1
        def down(price):
            """Round a sum to whole coins."""
            return price - 1
        def later():
            """Book tomorrow's delivery from the depot."""
            raise NotImplementedError
        def trim(name):
            """Remove stray spaces around a label."""
            return name.strip()
        class Device:
            def start(self):
                """Switch the mains power back on."""
                self.on = True
        ''',
    "shop/tills.py": '''\
        from .money import Device, levy
        def trim(name):
            return name.strip()
        def total(prices):
            """Add up everything in the basket."""
            def each(price):
                return price + levy(price)
            return levy(sum(prices))
        class Till(Device):
            """Where shoppers queue and hand over money."""
            def __init__(self):
                self.cash = 0
            def start(self):
                self.cash = 50
            def ring(self):
                """Record one sale on the paper roll."""
                return 1
            def read(self):
                """Fetch the next scanned bar code."""
                return 2
            async def aread(self):
                return 2
        class Bell:
            def ring(self):
                return 3
        ''',
    "tests/test_money.py": '''\
        from shop.money import levy
        def fake_levy(price):
            return 0
        def test_levy_is_a_fifth():
            """Check that twenty parts in a hundred go to the state."""
            assert levy(10) == 2
        def test_something_else():
            assert levy(0) == 0
        ''',
}
LEVY = "Work out the sales tax on {one} amount."
TOTAL = "Add up everything in the basket."
TILL = "Where shoppers queue and hand over money."


@pytest.fixture(scope="class")
def shop(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield write_folder(tmp_path_factory.mktemp("code") / "shop", SHOP)


def asked(contents):
    """By text: the stratum, and each symbol's answer number or else its label."""
    return {
        q.text: (
            q.stratum,
            {
                g.symbol_id.rpartition("/")[2]: g.answer or g.label
                for g in contents.gold
                if g.query_id == q.query_id
            },
        )
        for q in contents.queries
    }


class TestOnAFolder:
    def test_search_asks_only_what_singles_out_its_target_unseen(self, shop):
        gold = {
            text: labels for text, (_, labels) in asked(build_from_folder("search", shop)).items()
        }
        members = {
            f"tills.py::Till.{name}": "neutral" for name in ["start", "ring", "read", "aread"]
        }
        assert gold == {
            LEVY: {"money.py::levy": 1},
            "Remove stray spaces around a label.": {"money.py::trim": 1, "tills.py::trim": 1},
            TOTAL: {"tills.py::total": 1, "tills.py::total.each": "neutral"},
            TILL: {"tills.py::Till": 1, "tills.py::Till.__init__": 1, **members},
            "Record one sale on the paper roll.": {
                "tills.py::Till.ring": 1,
                "tills.py::Bell.ring": "neutral",
            },
            "Fetch the next scanned bar code.": {
                "tills.py::Till.read": 1,
                "tills.py::Till.aread": "neutral",
            },
        }

    def test_nearmiss_labels_each_kind_of_look_alike(self, shop):
        assert asked(build_from_folder("nearmiss", shop)) == {
            LEVY: (
                "test_or_mock",
                {
                    "money.py::levy": 1,
                    "test_money.py::fake_levy": "decoy",
                    "test_money.py::test_levy_is_a_fifth": "decoy",
                },
            ),
            "Record one sale on the paper roll. In class Till.": (
                "other_class",
                {"tills.py::Till.ring": 1, "tills.py::Bell.ring": "decoy"},
            ),
            "Switch the mains power back on. In class Device.": (
                "other_class",
                {"money.py::Device.start": 1, "tills.py::Till.start": "decoy"},
            ),
            "Fetch the next scanned bar code. The sync version.": (
                "sync_async",
                {"tills.py::Till.read": 1, "tills.py::Till.aread": "decoy"},
            ),
        }

    @pytest.mark.slow
    @pytest.mark.network
    def test_multihop_needs_an_answer_in_each_file(self, shop):
        contents = build_from_folder("multihop", shop)
        answers = {
            text: (stratum, {symbol: n for symbol, n in labels.items() if n != "neutral"})
            for text, (stratum, labels) in asked(contents).items()
        }
        call = {"tills.py::total": 1, "money.py::levy": 2}
        assert answers == {
            f"{TOTAL} Find that code, and what it calls in another file of the project.": (
                "calls",
                call,
            ),
            f"{TOTAL} Find that code, and this code that it calls: {LEVY}": (
                "both_described",
                call,
            ),
            f"{TILL} Find that class, and its base class in another file of the project.": (
                "inherits",
                {"tills.py::Till": 1, "tills.py::Till.__init__": 1, "money.py::Device": 2},
            ),
        }
        quotes = [q.quote for q in contents.queries]
        assert fill(contents.manifest.corpora[0], quotes) == [q.text for q in contents.queries]

    def test_the_systems_see_no_docstring(self, shop):
        corpus = open_corpus(build_from_folder("search", shop).manifest.corpora[0])
        assert corpus.name == "shop-blanked"
        assert corpus.files["shop/money.py"].startswith(b"def levy(price):\n\n    return price")
        assert b'"""' not in b"".join(corpus.files.values())

    def test_the_build_fails_on_a_query_that_its_corpus_holds(self, shop):
        gold = [Label("shop/money.py::halve", "shop/money.py", "right", 1, "described")]
        question = ask("low_overlap", "Split a bill between two diners.", [], gold)
        with pytest.raises(InputError, match=r"shop/money\.py holds the text of the query"):
            checked_and_shuffled(
                DescribedCorpus(str(shop)), [question], BuildPlan("search", [], {})
            )


@pytest.mark.parametrize("task", ["search", "nearmiss"])
def test_code_without_docstrings_is_refused(task, tmp_path, cache):
    folder = write_folder(tmp_path / "bare", {"a.py": "def f():\n    return 1\n", "b.py": "def (:"})
    with pytest.raises(InputError, match=f"the {task} task asks with docstrings"):
        build_from_folder(task, folder)


@pytest.mark.parametrize(
    ("source", "stratum"),
    [
        ("def go(): ...", "low_overlap"),
        ("def parse(): ...", "some_overlap"),
        ("class HTTPHeaderParser: ...", "high_overlap"),
    ],
)
def test_overlap_sees_through_case_and_endings(source, stratum):
    assert overlap_stratum("Parses the cookie headers.", source) == stratum


@pytest.mark.parametrize("name", ["search-python-dev", "nearmiss-python-dev"])
@pytest.mark.slow
@pytest.mark.network
def test_a_dev_twin_is_filled_in_and_rebuilt_as_released(name):
    assert differences(groundtruth.load(name)) == []


def gold_by_query(name):
    dataset = groundtruth.load(name)
    gold = {query_id: [] for query_id in dataset.stored_queries["query_id"].to_pylist()}
    for row in dataset.gold.to_pylist():
        gold[row["query_id"]].append(row)
    return zip(dataset.stored_queries.to_pylist(), gold.values(), strict=True)


@pytest.mark.parametrize("name", ["multihop-python@1", "multihop-python"])
def test_each_released_multihop_query_spans_two_files_or_packages(name):
    for query, gold in gold_by_query(name):
        paths = {row["path"] for row in gold if row["label"] == "right"}
        assert len(paths) >= 2
        if query["stratum"] == "cross_package":
            assert {path.partition("/")[0] for path in paths} == {"httpx", "httpcore"}


def test_each_released_nearmiss_query_has_a_decoy_and_names_the_right_release():
    for query, gold in gold_by_query("nearmiss-python"):
        assert {"right", "decoy"} <= {row["label"] for row in gold}
        if query["stratum"] == "other_release":
            for row in gold:
                release = row["path"].partition("/")[0].replace("-", " ")
                assert (f"In {release}." in query["quote"]) == (row["label"] != "decoy")
