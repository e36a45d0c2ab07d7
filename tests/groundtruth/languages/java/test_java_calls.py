"""The labels of Java's call graph, on one small Maven tree, with the real javac."""

import pytest

from groundtruth import InputError
from groundtruth.builders.call_gold import call_targets
from groundtruth.builders.structure.impact import reach
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.java import javac
from groundtruth.languages.parsed import ParsedCorpus
from tests.groundtruth.languages.edges import callers
from tests.groundtruth.samples import files_in, write_folder

MONEY, SHOP = "money/src/main/java/money", "shop/src/main/java/shop"
TREE = {
    "pom.xml": "<project><modules><module>money</module><module>shop</module></modules></project>",
    "money/src/main/java/module-info.java": "module money { requires absent; }\n",
    f"{MONEY}/Bank.java": """\
        package money;
        public class Bank {
            public static void pay(int cents) {}
            public static void pay(String words) {}
            public static void audit() {}
            public static void count() {}
            public static void open() {}
            public static void stamp() {}
        }
        """,
    f"{MONEY}/Bells.java": """\
        package money;
        public class Bells {
            public interface Ring { void ring(); }
            public static class Bell implements Ring {
                public void ring() {}
                public void ring(int times) {}
            }
            public static class Gong extends Bell {
                @Override public void ring() {
                    super.ring();
                }
            }
            public static class Chime extends Bell {}
            public static class Phone {
                public void ring() {}
            }
            public record Coin(int weight) {}
            public static class Sack implements AutoCloseable {
                public int weight() { return 1; }
                public void close() {}
            }
        }
        """,
    f"{SHOP}/Till.java": """\
        package shop;
        import static money.Bank.audit;
        import money.Bank;
        import money.Bells.*;
        import org.absent.Amount;
        class Till {
            Till() { Bank.open(); }
            Till(int cents) {}
            void byNumber() { String cart = "🛒🛒"; Bank.pay(1); }
            void byWords() { Bank.pay("one"); }
            void byMissingType(Amount amount) { Bank.pay(amount.value()); }
            void byStaticImport() { audit(); }
            void byLambda() { Runnable later = () -> Bank.count(); }
            void byReference() { Runnable later = Bank::count; }
            void byAnonymous() {
                new Runnable() {
                    public void run() { Bank.count(); }
                };
            }
            /** As {@link Bank#count()} does. */
            void byJavadoc() {}
            void inMissingCall() { Amount.check(() -> Bank.count()); }
            void onInterface(Ring any) { any.ring(); }
            void onBase(Bell bell) { bell.ring(); }
            void onSibling(Chime chime) { chime.ring(); }
            void onOverload(Bell bell) { bell.ring(2); }
            void onOther(Phone phone) { phone.ring(); }
            void onMissing(Amount amount) { amount.ring(); }
            void onRecord(Coin coin) { coin.weight(); }
            void inTry() { try (Sack sack = new Sack()) {} }
            Object make() { return new Till(2); }
            Object makeDrawer() { return new Drawer<String>(); }
            class Drawer<T> {
                Drawer() { Bank.stamp(); }
                void fromInner() { byWords(); }
            }
            class Tray extends Drawer<String> {
                Tray() { super(); }
            }
        }
        """,
    "a/Twice.java": "package twice;\nclass Twice {\n  static void go() {}\n}\n",
    "b/Twice.java": "package twice;\nclass Twice {\n  static void go() {}\n}\n",
    "a/User.java": "package twice;\nclass User {\n  void use() { Twice.go(); }\n}\n",
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    try:
        javac.installation()
    except InputError as error:
        pytest.skip(str(error))
    return ParsedCorpus(folder_corpus(write_folder(tmp_path_factory.mktemp("shop"), TREE)))


EDGES = {
    f"{MONEY}/Bank.java::Bank.pay(int)": {
        "right": "Till.byNumber",
        "decoy": "Till.byWords",
        "neutral": "Till.byMissingType",
    },
    f"{MONEY}/Bank.java::Bank.pay(String)": {
        "right": "Till.byWords",
        "decoy": "Till.byNumber",
        "neutral": "Till.byMissingType",
    },
    f"{MONEY}/Bank.java::Bank.audit": {"right": "Till.byStaticImport"},
    f"{MONEY}/Bank.java::Bank.count": {
        "right": "Till.byAnonymous.run Till.byLambda Till.inMissingCall",
        "neutral": "Till.byAnonymous Till.byJavadoc Till.byReference",
    },
    f"{MONEY}/Bank.java::Bank.open": {"right": "Till"},
    f"{MONEY}/Bells.java::Bells.Bell.ring()": {
        "right": "Bells.Gong.ring Till.onBase Till.onSibling",
        "neutral": "Till.onInterface Till.onMissing",
        "decoy": "Till.onOther Till.onOverload",
    },
    f"{MONEY}/Bells.java::Bells.Gong.ring": {
        "neutral": "Till.onBase Till.onInterface Till.onMissing",
        "decoy": "Bells.Gong.ring Till.onOther Till.onOverload Till.onSibling",
    },
    f"{MONEY}/Bells.java::Bells.Sack.weight": {"decoy": "Till.onRecord"},
    f"{MONEY}/Bells.java::Bells.Coin": {"neutral": "Till.onRecord"},
    f"{MONEY}/Bells.java::Bells.Sack.close": {"neutral": "Till.inTry"},
    f"{SHOP}/Till.java::Till.byWords": {"right": "Till.Drawer.fromInner"},
    f"{SHOP}/Till.java::Till.Drawer": {"right": "Till.Tray Till.makeDrawer", "neutral": "Till"},
    "a/Twice.java::Twice.go": {"neutral": "User.use"},
    "b/Twice.java::Twice.go": {"neutral": "User.use"},
}


@pytest.mark.parametrize("symbol_id", EDGES)
def test_each_caller_has_its_label(parsed, symbol_id):
    assert callers(parsed, symbol_id) == EDGES[symbol_id]


def test_impact_is_sure_through_a_constructor_only_if_its_class_has_no_other(parsed):
    def label(target, caller):
        edges = reach(call_graph(parsed), parsed.by_name[target][0])
        return edges[parsed.by_name[caller][0]].label

    assert (label("stamp", "makeDrawer"), label("open", "make")) == ("right", "neutral")


def test_no_request_points_at_an_overload_an_anonymous_method_or_what_the_jdk_calls(parsed):
    asked = {d.qualname for d in call_targets(parsed, SeededRandom("0"))}
    assert {"Bank.audit", "Bells.Gong.ring"} <= asked
    unfair = {"Bank.pay", "Bells.Bell.ring", "Till.byAnonymous.run", "Bells.Sack.close", "Twice.go"}
    assert asked.isdisjoint(unfair)


def test_calls_that_need_a_missing_dependency_are_counted_as_unresolved(parsed):
    calls = call_graph(parsed).resolutions.calls
    unresolved = [r.site.name for r in calls if r.outcome == "unresolved"]
    assert unresolved == ["go", "pay", "value", "check", "ring"]
    assert call_graph(parsed).figures()["unresolved"] == 5


def test_the_user_is_told_how_many_calls_are_unresolved(parsed, capsys):
    calls = call_graph(ParsedCorpus(parsed.corpus)).figures()["calls"]
    assert f"5 of {calls} calls are unresolved" in " ".join(capsys.readouterr().err.split())


def test_nothing_is_written_into_the_tree(parsed):
    call_graph(parsed)
    assert files_in(parsed.corpus.folder) == sorted(TREE)


@pytest.mark.parametrize("modules", ["jdk.compiler@11.0.2", "java.base@21.0.1"])
def test_an_old_jdk_or_a_bare_runtime_gets_a_message_on_how_to_install(
    tmp_path, monkeypatch, modules
):
    (tmp_path / "java").write_text(f"#!/bin/sh\necho {modules}\n")
    (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"no JDK 17 or later is on PATH\. Install one with `apt"):
        javac.installation.__wrapped__()
