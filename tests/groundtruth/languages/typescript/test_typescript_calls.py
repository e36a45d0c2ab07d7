"""The labels of TypeScript's call graph, on one small workspace, with the real compiler."""

import shutil

import pytest

from groundtruth import InputError
from groundtruth.builders.call_gold import call_targets
from groundtruth.builders.lookup import definition
from groundtruth.building.build import build_from_folder
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import parse_corpus
from groundtruth.languages.typescript import compiler
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.languages.programs import hanging_program
from tests.groundtruth.samples import files_in, write_folder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.network,
    pytest.mark.skipif(not shutil.which("npm"), reason="the compiler comes through npm"),
]

WORKSPACE = {
    "package.json": '{"private": true, "scripts": {"prepare": "touch ran"}}',
    "money/package.json": '{"name": "@shop/money", "main": "dist/index.js"}',
    "money/src/index.ts": """\
        export function pay() {}
        export const rate = () => 1
        export class Card {
          pay() {}
          push() {}
        }
        export interface Rings {
          ring(): void
        }
        export class Bell implements Rings {
          constructor() {
            rate()
          }
          ring() {}
        }
        export class Gong extends Bell {
          ring() {}
        }
        export class Phone {
          ring() {}
        }
        export const buzzer: Rings = {
          ring() {},
        }
        """,
    "shop/tsconfig.json": '{"extends": "absent", "compilerOptions": {"paths": {"~/*": ["*"]}}}',
    "shop/tax.ts": b"\xef\xbb\xbfexport function tax() {}\r\n",
    "shop/main.ts": """\
        import { Bell, Card, Rings, pay, pay as settle, rate } from '@shop/money'
        import { tax } from '~/tax'
        function direct() {
          return ['🛒🛒🛒🛒', pay()]
        }
        function aliased() {
          settle()
        }
        function byCard(card: Card) {
          card.pay()
        }
        function untyped(thing: any) {
          thing.pay()
        }
        function passes() {
          return [1].map(rate)
        }
        function inCallback() {
          return [1].map(() => rate())
        }
        /** Like {@link rate}. */
        function documented() {}
        function byInterface(thing: Rings) {
          thing.ring()
        }
        function byClass() {
          new Bell().ring()
        }
        function builtIn() {
          ;[tax()].push()
        }
        """,
}
MONEY = "money/src/index.ts"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("code") / "store", WORKSPACE)


@pytest.fixture(scope="module")
def parsed(folder):
    return parse_corpus(folder_corpus(folder))


def callers(parsed, qualname, path=MONEY):
    graph = call_graph(parsed)
    edges = graph.callers[graph.resolutions.symbols[f"{path}::{qualname}"]]
    return {caller.qualname: edge.label for caller, edge in edges.items()}


def test_a_function_is_told_from_a_method_of_its_name_across_packages_and_aliases(parsed):
    assert callers(parsed, "pay") == {
        "direct": "right",
        "aliased": "right",
        "byCard": "decoy",
        "untyped": "neutral",
        "<module>": "neutral",
    }


def test_passing_a_function_or_linking_to_it_is_neutral_and_a_constructor_is_its_class(parsed):
    assert callers(parsed, "rate") == {
        "Bell": "right",
        "inCallback": "right",
        "passes": "neutral",
        "documented": "neutral",
        "<module>": "neutral",
    }


@pytest.mark.parametrize(
    ("method", "by_class"),
    [
        ("Bell.ring", "right"),
        ("Gong.ring", "neutral"),
        ("buzzer.ring", "neutral"),
        ("Phone.ring", "decoy"),
    ],
)
def test_dispatch_is_neutral_for_whatever_it_could_reach(parsed, method, by_class):
    assert callers(parsed, method) == {"byInterface": "neutral", "byClass": by_class}


def test_a_built_in_method_of_the_same_name_is_a_decoy(parsed):
    assert callers(parsed, "Card.push") == {"builtIn": "decoy"}


def test_a_path_alias_leads_into_a_file_saved_on_windows(parsed):
    assert callers(parsed, "tax", "shop/tax.ts") == {"builtIn": "right", "<module>": "neutral"}


def test_signatures_and_constructors_are_never_targets(parsed):
    asked = {d.qualname for d in call_targets(parsed, SeededRandom("0")) if d.kind == "method"}
    assert asked == {"Card.pay", "Card.push", "Bell.ring", "Gong.ring", "Phone.ring", "buzzer.ring"}


def test_a_call_through_an_interface_is_no_definition_question(parsed):
    asked = {(q.stratum, q.scope, q.name) for q in questions_of(definition, parsed)}
    assert {row for row in asked if row[0] != "unique"} == {
        ("name", "direct", "pay"),
        ("receiver", "byCard", "pay"),
        ("receiver", "byClass", "ring"),
    }


def test_a_call_through_a_constant_or_a_key_is_no_definition_question(tmp_path):
    files = {
        "inner.ts": "export function pay() {}\nexport function ring() {}\nexport function tax() {}",
        "outer.ts": (
            "import * as inner from './inner'\n"
            "export const pay = inner.pay\n"
            "export const bell = { ring: inner.ring } as const\n"
            "export { tax } from './inner'\n"
        ),
        "main.ts": (
            "import { bell, pay, tax } from './outer'\n"
            "export function run() {\n  pay()\n  bell.ring()\n  tax()\n}\n"
        ),
    }
    parsed = parse_corpus(folder_corpus(write_folder(tmp_path / "aliases", files)))
    assert [(q.stratum, q.name) for q in questions_of(definition, parsed)] == [("unique", "tax")]


def test_a_folder_is_built_in_its_own_language_and_left_untouched(folder):
    manifest = build_from_folder("callers", folder).manifest
    assert [corpus.language for corpus in manifest.corpora] == ["typescript"]
    assert manifest.builder["tsc"] == "5.9.3"
    assert files_in(folder) == sorted(WORKSPACE)


def test_the_first_edition_is_still_resolved_by_scip_typescript(folder):
    first = parse_corpus(folder_corpus(folder, edition=1))
    graph = call_graph(first)
    edges = graph.callers[graph.resolutions.symbols["shop/tax.ts::tax"]]
    assert {caller.name: edge.why for caller, edge in edges.items()} == {
        "builtIn": "scip-typescript resolves the call",
        "<module>": "imported or exported",
    }


def test_a_task_that_the_language_lacks_names_those_that_it_has(folder):
    with pytest.raises(InputError, match=r"TypeScript, which has no returns task.*symbol, defin"):
        build_from_folder("returns", folder)


def test_a_compiler_that_hangs_is_stopped_at_the_time_limit(parsed, tmp_path, monkeypatch):
    monkeypatch.setattr(compiler, "NODE", hanging_program(tmp_path))
    monkeypatch.setattr(compiler, "TIME_LIMIT", 0.1)
    with pytest.raises(InputError, match=r"was stopped at its time limit of 0\.1 s"):
        compiler._run(parsed, "{}", tmp_path / "reply.json")
