"""The labels of the call-graph tasks, on one small project, with real pyright and a real trace."""

from pathlib import Path

import pytest

from groundtruth.builders.call_gold import ask_with_edges
from groundtruth.builders.lookup import definition
from groundtruth.builders.structure import callees, callers, impact
from groundtruth.languages.calls import resolutions
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.python.suites import run_suite
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.samples import parse_corpus, write_folder

pytestmark = pytest.mark.slow

PROJECT = {
    "shop/__init__.py": "from .money import pay\n__all__ = ['pay']\n",
    "shop/money.py": """\
        def pay(): ...
        def rate(): ...
        def audit(): ...
        def countdown(n):
            return n and countdown(n - 1)
        def logged(function):
            return function
        def lonely():
            return len("")
        class Card:
            def pay(self): ...
        """,
    "shop/tills.py": """\
        from .money import Card, audit, countdown, logged, pay, rate
        from .money import pay as settle
        class Till:
            def __init__(self):
                audit()
            def __len__(self):
                return 0
            def ring(self): ...
            @property
            def total(self): ...
        class Express(Till):
            def ring(self): ...
        class Bell:
            volume = audit()
            def ring(self): ...
        def direct():
            return "🛒🛒🛒🛒", pay()
        def aliased():
            settle()
        def by_card(card: Card):
            card.pay()
        def unknown(thing):
            thing.pay()
        def callback():
            return [pay]
        def shadowed(pay):
            return pay
        def outer():
            def inner():
                pay()
            return inner
        def above_direct():
            direct()
        def far_above():
            above_direct()
        def above_callback():
            callback()
        def above_by_card():
            by_card(Card())
        def serve(till: Till):
            till.ring()
            return till.total
        def open_till():
            return Till()
        def open_express():
            return Express()
        def open_bell():
            return Bell()
        @logged
        def priced(tax=rate()):
            countdown(1)
        def strike(thing):
            thing.ring()
        def fire(hook):
            hook()
        def size(thing):
            return 1 + len(thing)
        """,
    "shop/unix.py": "def beep(): ...\n",
    "shop/windows.py": "def beep(): ...\n",
    "shop/alarm.py": """\
        import sys
        if sys.platform == "win32":
            from .windows import beep
        else:
            from .unix import beep
        def alarm():
            beep()
        """,
    "tests/test_shop.py": """\
        from shop import tills
        def test_shop(monkeypatch):
            tills.strike(tills.Bell())
            tills.fire(tills.direct)
            tills.size(tills.Till())
            monkeypatch.setattr(tills, "countdown", lambda n: tills.audit())
            monkeypatch.setattr(tills, "settle", tills.rate)
            tills.aliased()
        """,
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    parsed = parse_corpus(PROJECT)
    project = write_folder(tmp_path_factory.mktemp("home") / "project", PROJECT)
    packages = Path(pytest.__file__).parent.parent
    trace = run_suite(parsed, project, ["--disable-plugin-autoload"], [packages])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(resolutions, "stored_trace", lambda corpus: trace)
        call_graph(parsed)
    return parsed


def short(symbol_id):
    return symbol_id.removeprefix("shop/").replace(".py::", ":").removeprefix("tills:")


def labels(question):
    return {short(row.symbol_id): row.label for row in question.labels}


@pytest.fixture(scope="module")
def gold(parsed):
    graph = call_graph(parsed)
    symbols = {short(d.symbol_id): d for d in parsed.definitions}
    edges = {
        "callers": graph.callers.__getitem__,
        "callees": graph.callees.__getitem__,
        "impact": lambda target: impact.reach(graph, target),
    }
    return lambda task, name: labels(
        ask_with_edges(parsed, symbols[name], "", edges[task](symbols[name]), {})
    )


def test_each_user_of_a_name_gets_the_label_of_its_use(gold):
    assert gold("callers", "money:pay") == {
        "direct": "right",
        "aliased": "right",
        "outer.inner": "right",
        "outer": "neutral",
        "callback": "neutral",
        "unknown": "neutral",
        "<module>": "neutral",
        "__init__:<module>": "neutral",
        "money:pay": "neutral",
        "by_card": "decoy",
    }


def test_a_target_is_its_own_caller_only_if_it_recurses(gold):
    assert gold("callers", "money:countdown")["money:countdown"] == "right"
    assert gold("callers", "money:rate")["money:rate"] == "neutral"


def test_an_override_is_neutral_and_an_unrelated_method_is_a_decoy(gold):
    found = gold("callees", "serve")
    assert [found[f"{cls}.ring"] for cls in ("Till", "Express", "Bell")] == [
        "right",
        "neutral",
        "decoy",
    ]


def test_properties_and_implicit_dunders_are_neutral(gold):
    found = gold("callees", "serve")
    assert (found["Till.total"], found["Till.__len__"]) == ("neutral", "neutral")


def test_a_class_and_its_constructor_are_one_answer_as_callee_and_as_caller(parsed):
    graph = call_graph(parsed)
    for name, edges in [("open_till", graph.callees), ("audit", graph.callers)]:
        (target,) = parsed.by_name[name]
        answers = {
            short(r.symbol_id): r.answer
            for r in ask_with_edges(parsed, target, "", edges[target], {}).labels
        }
        assert answers["Till"] == answers["Till.__init__"] is not None


def test_an_inherited_constructor_is_neutral(gold):
    found = gold("callees", "open_express")
    assert (found["Express"], found["Till.__init__"]) == ("right", "neutral")


def test_a_call_in_a_header_belongs_to_the_function_and_a_decorator_is_neutral(gold):
    found = gold("callees", "priced")
    assert (found["money:rate"], found["money:logged"]) == ("right", "neutral")


def test_the_other_platforms_definition_is_no_decoy(gold):
    found = gold("callees", "alarm:alarm")
    assert (found["unix:beep"], found["windows:beep"]) == ("right", "neutral")


def test_a_traced_call_by_name_is_right_where_pyright_cannot_tell(gold):
    found = gold("callees", "strike")
    assert (found["Bell.ring"], found["Till.ring"]) == ("right", "neutral")


def test_any_other_traced_call_is_neutral(gold):
    assert gold("callees", "fire") == {"direct": "neutral", "fire": "neutral"}
    assert gold("callees", "size") == {"Till.__len__": "neutral", "size": "neutral"}


def test_the_figures_count_what_the_trace_confirms_and_contradicts(parsed):
    # Five calls of the test enter code, as do audit() twice, pay(), rate() and settle(), which is
    # patched to be another function.
    expected = {"tests_passed": 1, "ran": 10, "confirmed": 9, "contradicted": 1, "trace_only": 1}
    assert expected.items() <= call_graph(parsed).figures().items()


def test_impact_is_right_only_through_right_edges_and_stops_at_two(gold):
    found = gold("impact", "money:pay")
    assert (found["above_direct"], found["above_callback"]) == ("right", "neutral")
    assert found.keys().isdisjoint(["far_above", "above_by_card"])


def test_impact_passes_through_a_constructor_but_not_through_a_class_body(gold):
    found = gold("impact", "money:audit")
    assert (found["open_till"], found["Bell"], found["open_bell"]) == ("right", "right", "neutral")


def test_callers_are_put_in_strata_by_their_decoys(parsed):
    strata = {(q.scope, q.name): q.stratum for q in questions_of(callers, parsed)}
    assert [strata[None, name] for name in ("pay", "direct")] == ["unresolved", "plain"]
    assert strata.keys().isdisjoint([("Till", "total"), ("Till", "__init__"), ("Express", "ring")])


def test_a_target_with_a_caller_that_only_the_trace_saw_is_asked_as_traced(parsed):
    traced = [q for q in questions_of(callers, parsed, traced=10) if q.stratum == "traced"]
    assert [(q.scope, q.name, labels(q)["strike"]) for q in traced] == [("Bell", "ring", "right")]


def test_a_function_that_calls_only_builtins_has_no_callees(parsed):
    empty = [q.name for q in questions_of(callees, parsed) if q.has_no_answer]
    assert empty == ["lonely"]


def test_a_definition_request_points_at_the_call_and_at_its_function(parsed):
    asked = {q.scope: q for q in questions_of(definition, parsed)}
    q = asked["by_card"]
    assert (q.stratum, q.name, q.line, q.scope_line) == ("receiver", "pay", 21, 20)
    assert labels(q) == {"money:Card.pay": "right", "money:pay": "decoy"}
    assert asked.keys().isdisjoint(["unknown", "aliased", "alarm", "strike"])


@pytest.mark.parametrize("builder", [callers, callees, impact, definition])
@pytest.mark.parametrize("seed", "123")
def test_under_any_seed_a_symbol_has_one_label_in_a_query(parsed, builder, seed):
    questions = questions_of(builder, parsed, seed)
    assert questions
    for question in questions:
        assert len(labels(question)) == len(question.labels)
