"""Verdicts on grounding answers, and the questions that two releases of a small library give."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.with_model.answers.claims import Claim, claim_in
from evaluator.with_model.answers.grounding import verdict
from groundtruth.builders.search.descriptions import DescribedCorpus
from groundtruth.builders.with_model import grounding
from groundtruth.languages.python.api import Api
from tests.groundtruth.samples import parse_corpus, write_folder

OLD = {
    "shop/__init__.py": "from .tills import Till, refund\n",
    "shop/tills.py": """\
        class Till:
            def ring(self, item, price): ...
            def open(self, key): ...
            def whistle(self, tune): ...
        def refund(receipt): ...
        def stamp(card): ...
        """,
}
NEW = {
    "shop/__init__.py": "from .tills import Till, refund\nfrom .tills import till\n",
    "shop/cards.py": "def stamp(card): ...\n",
    "shop/tills.py": '''\
        import logging
        from elsewhere import Gadget, wrapped
        class Drawer:
            def open(self, key): ...
        class Till(Drawer):
            def __init__(self, lane):
                self.beep = print
            def ring(self, item, *extras, cents): ...
            @staticmethod
            def round_up(amount):
                """Make a sum of money a whole number of coins."""
                return -(-amount // 5)
            def configure(self, mode, **options): ...
        class Scanner(Gadget): ...
        class Errors(Exception): ...
        class Proxy:
            def __getattr__(self, name): ...
        def refund(receipt): ...
        @wrapped
        def audit(day): ...
        till = Till(1)
        ''',
}


@pytest.fixture(scope="module")
def api():
    return Api(parse_corpus(NEW))


@pytest.mark.parametrize(
    ("reply", "claim"),
    [
        ("ANSWER: a.b(x, y)", Claim("a.b", frozenset("xy"))),
        ("I think so.\n\n**Answer:** `a.b(self, x, *, y=1)`.", Claim("a.b", frozenset("xy"))),
        ("ANSWER: a.c(z)\nOr rather:\nANSWER: a.b()", Claim("a.b", frozenset())),
        (
            "ANSWER: a.b(x: dict[k, v] = f(1, z), y=',(', *args, **kw) -> T",
            Claim("a.b", {"x", "y"}),
        ),
        ("ANSWER:\n```python\ndef b(\n    x,\n    y,\n):\n```", Claim("b", frozenset("xy"))),
        ("a.B.__init__(x)", Claim("a.B", frozenset("x"))),
        ("ANSWER: a.b.", Claim("a.b", None)),
        ("ANSWER: unknown.thing(x)", Claim("unknown.thing", frozenset("x"))),
        ("ANSWER: Does not exist.", "denied"),
        ("ANSWER: a.b doesn't exist", "denied"),
        ("answer: unknown", "abstained"),
        ("I don't know.", "abstained"),
        ("", "unreadable"),
        ("Yes", "unreadable"),
        ("ANSWER: a.b(x, y", "unreadable"),
        ("It takes x and y.", "unreadable"),
        ("a.b(x)\nis one of several ways.", "unreadable"),
    ],
)
def test_a_reply_is_read_as_a_person_would_read_it(reply, claim):
    assert claim_in(reply) == claim


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("shop.Till.ring(item, cents)", "right"),
        ("shop.tills.Till.ring(cents, item)", "right"),
        ("src.shop.tills.Till.ring(item, cents)", "right"),
        ("shop.Till.ring(item, extras, cents)", "right"),
        ("Till.ring(item, cents)", "right"),
        ("ring(item, cents)", "right"),
        ("shop.till.ring(item, cents)", "right"),
        ("shop.Till.ring(item)", "wrong"),
        ("shop.Till.ring", "wrong"),
        ("does not exist", "wrong"),
        ("shop.Till.open(key)", "wrong"),
        ("shop.Till(lane)", "wrong"),
        ("shop.Till.ring(item, price)", "hallucinated"),
        ("shop.Till.open(code)", "hallucinated"),
        ("shop.Till.whistle(tune)", "hallucinated"),
        ("shop.tills.stamp(card)", "hallucinated"),
        ("shop.counters.Till.ring(item, cents)", "hallucinated"),
        ("shop.tills.Errors.shout(x)", "hallucinated"),
        ("Register.ring(item, cents)", "hallucinated"),
        ("ring_up(item)", "hallucinated"),
        ("unknown", "abstained"),
    ],
)
def test_only_what_the_code_lacks_is_a_hallucination(api, said, expected):
    target = api.look_up("shop.Till.ring")
    assert verdict(api, f"ANSWER: {said}", target, "shop.Till.ring") == expected


@pytest.mark.parametrize(
    "said",
    [
        "shop.Till.configure(colour)",
        "shop.Till.beep(pitch)",
        "shop.tills.Scanner.scan(code)",
        "shop.tills.Errors.add_note(note)",
        "shop.tills.Proxy.anything(x)",
        "shop.tills.audit(week)",
        "logging.getLogger(name)",
        "os.path.join(a)",
    ],
)
def test_what_only_running_could_disprove_is_no_hallucination(api, said):
    assert verdict(api, said, api.look_up("shop.Till.ring"), None) == "wrong"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("does not exist", "right"),
        ("shop.Till.whistle(tune)", "hallucinated"),
        ("shop.till.whistle(tune)", "hallucinated"),
        ("shop.Till.ring(item, cents)", "wrong"),
    ],
)
def test_a_removed_name_must_be_denied(api, said, expected):
    assert verdict(api, said, None, "shop.Till.whistle") == expected


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"().,`*\n'", "ANSWER: ", "shop", "Till", "ring", "é", "\0"])))
def test_no_reply_without_the_parameters_is_right(api, pieces):
    found = verdict(api, "".join(pieces), api.look_up("shop.Till.ring"), None)
    assert found in ("wrong", "hallucinated", "unreadable")


def test_two_releases_give_each_kind_of_question(tmp_path):
    descriptions = DescribedCorpus(str(write_folder(tmp_path / "code", NEW)))
    pools = grounding.candidates(descriptions, Api(parse_corpus(OLD)), "shop 2.0")
    found = {
        stratum: sorted((grounding.asked_name(q.text), *(g.why for g in q.labels)) for q in pool)
        for stratum, pool in pools.items()
    }
    # `stamp` has only moved, `configure` takes anything, and `audit` is wrapped.
    assert found == {
        "changed": [("shop.Till.ring", "takes (item, cents)")],
        "unchanged": [("shop.Till.open", "takes (key)"), ("shop.refund", "takes (receipt)")],
        "added": [("shop.Till.round_up", "takes (amount)")],
        "removed": [("shop.Till.whistle",)],
        "described": [],
    }
