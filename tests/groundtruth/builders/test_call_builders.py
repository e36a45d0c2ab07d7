"""Which targets callers, callees and impact ask about, and the gold that only they add."""

import shutil

import pytest

from groundtruth.builders.structure import callees, callers, impact
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.languages.calls import resolutions
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.calls.trace import Trace, TracedCall
from groundtruth.languages.parsed import ParsedCorpus
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.languages.edges import callers as callers_by_label
from tests.groundtruth.languages.rust.test_rust_calls import need_rust_analyzer
from tests.groundtruth.samples import write_folder

pytestmark = pytest.mark.slow


def calling(name, resolved, unresolved):
    """A function, its callers, and one caller of the first of those."""
    return "\n".join(
        [
            f"def {name}(): ...",
            *(f"def {name}_sure{n}(): {name}()" for n in range(resolved)),
            *(f"def {name}_unsure{n}(thing): thing.{name}()" for n in range(unresolved)),
            f"def above_{name}(): {name}_sure0()\n",
        ]
    )


HOOKS = """\
class Bell:
    def ring(self): ...
    def hum(self): ...
    def buzz(self): ...
def wire(box):
    def fire(): ...
    box.fire = fire
def strike(thing): thing.ring()
def both(thing, bell: Bell): thing.hum(), bell.hum()
def run(buzz): buzz()
def pull(box): box.fire()
"""
TRACED = [
    TracedCall("hooks.py", 8, 25, "hooks.py::Bell.ring"),
    TracedCall("hooks.py", 9, 35, "hooks.py::Bell.hum"),
    TracedCall("hooks.py", 10, 15, "hooks.py::Bell.buzz"),
    TracedCall("hooks.py", 11, 19, "hooks.py::wire.fire"),
]
PYTHON = {
    "hooks.py": HOOKS,
    "names.py": "".join(
        calling(*row) for row in [("one", 1, 1), ("two", 1, 2), ("few", 7, 3), ("many", 6, 4)]
    ),
    "near.py": "def near(): ...\ndef far(): near()\n",
    "user.py": "from near import far\ndef user(): far()\n",
}


def parse(folder, files):
    return ParsedCorpus(folder_corpus(write_folder(folder / "shop", files)))


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(resolutions, "stored_trace", lambda corpus: Trace("", calls=TRACED))
        parsed = parse(tmp_path_factory.mktemp("home"), PYTHON)
        call_graph(parsed)
    return parsed


@pytest.mark.parametrize("builder", [callers, impact])
def test_one_call_of_a_name_and_a_fifth_of_them_all_may_be_neutral(python, builder):
    asked = {q.name for q in questions_of(builder, python)}
    assert asked & {"one", "two", "few", "many"} == {"one", "few"}


def test_a_target_without_decoys_is_plain_unless_another_file_calls_it(python):
    strata = {q.name: q.stratum for q in questions_of(callers, python)}
    assert (strata["near"], strata["far"]) == ("plain", "other_files")


def test_a_target_is_traced_only_if_the_oracle_misses_a_whole_caller(python):
    strata = {q.name: q.stratum for q in questions_of(callers, python, traced=10)}
    assert [name for name in strata if strata[name] == "traced"] == ["ring"]
    assert strata["hum"] == "plain"


def test_a_traced_callback_is_neutral_even_under_its_own_name(python):
    assert callers_by_label(python, "hooks.py::Bell.buzz") == {"neutral": "run"}
    assert callers_by_label(python, "hooks.py::wire.fire") == {"neutral": "pull wire"}


def callees_of(parsed, name):
    (question,) = (q for q in questions_of(callees, parsed) if q.name == name)
    return {row.symbol_id.partition("::")[2]: row.label for row in question.labels}


@pytest.mark.network
@pytest.mark.skipif(not shutil.which("npm"), reason="the compiler comes through npm")
def test_typescripts_callees_owe_neither_a_signature_nor_the_function_around_a_member(tmp_path):
    source = """\
        interface Till {
          ring(): void
        }
        function sum(a: string): void
        function sum(a: number): void
        function sum(a: any) {}
        class Desk {
          onDone!: () => void
        }
        export function outer() {
          const local = {
            go: () => 1,
          }
          function serve(till: Till, desk: Desk) {
            till.ring(), sum(1), local.go()
          }
          function finish(desk: Desk) {
            sum(2), desk.onDone()
          }
        }
        """
    parsed = parse(tmp_path, {"a.ts": source})
    found = callees_of(parsed, "serve")
    assert {name for name in found if found[name] == "right"} == {"sum", "outer.local.go"}
    assert found["Till.ring"] == "neutral"
    assert callees_of(parsed, "finish")["Desk"] == "neutral"


def test_rusts_callees_excuse_a_traits_signature_and_the_enum_of_a_variant(tmp_path, cache):
    need_rust_analyzer()
    source = """\
        use Coin::Gold;
        enum Coin {
            Gold(u8),
        }
        trait Till {
            fn ring(&self);
        }
        fn tax() {}
        fn serve(till: &dyn Till) {
            till.ring();
            tax();
            Gold(1);
        }
        """
    files = {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n', "src/lib.rs": source}
    assert callees_of(parse(tmp_path, files), "serve") == {
        "tax": "right",
        **dict.fromkeys(["Till", "Till.ring", "Coin", "serve"], "neutral"),
    }
