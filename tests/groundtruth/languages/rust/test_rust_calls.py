"""The labels of Rust's call graph, on one small workspace, with the real rust-analyzer."""

import json
import shutil
from dataclasses import replace

import pytest

from groundtruth import InputError
from groundtruth.builders.call_gold import call_targets
from groundtruth.builders.lookup import definition
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.host.programs import real_programs
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages import LANGUAGES
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.rust import oracle
from groundtruth.languages.rust.rust_project import Installation
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.languages.programs import hanging_program
from tests.groundtruth.samples import files_in, write_folder

WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["money", "shop"]\n',
    "money/Cargo.toml": 'package = { name = "money", version = "1.0.0", edition = "2021" }\n',
    "money/src/lib.rs": """\
        pub mod bank {
            pub fn pay() {}
        }
        pub struct Card;
        impl Card {
            pub fn pay(&self) {}
        }
        pub trait Ring {
            fn ring(&self);
        }
        pub struct Bell;
        impl Ring for Bell {
            fn ring(&self) {}
        }
        impl Ring for Card {
            fn ring(&self) {}
        }
        impl Drop for Bell {
            fn drop(&mut self) {}
        }
        #[macro_export]
        macro_rules! charge {
            () => { $crate::bank::pay() };
        }
        """,
    "shop/Cargo.toml": """\
        package = { name = "shop", version = "1.0.0", edition = "2021" }
        dependencies.money.path = "../money"
        """,
    "shop/src/lib.rs": """\
        use money::bank::pay as settle;
        use money::{Bell, Card, Ring};
        fn by_path() { let _ = "🛒🛒🛒"; money::bank::pay(); }
        fn aliased() { settle(); }
        fn by_card(cards: Vec<Card>) { cards.iter().for_each(|card| card.pay()); }
        fn unknown(thing: missing::Thing) { thing.pay(); }
        fn callback() -> fn() { money::bank::pay }
        fn in_a_macro() { assert_eq!(money::bank::pay(), ()); }
        fn by_a_macro() { money::charge!(); }
        #[cfg(windows)]
        fn elsewhere() { settle(); }
        fn known(bell: Bell) { bell.ring(); }
        fn spelled_out(bell: Bell) { <Bell as Ring>::ring(&bell); }
        fn dynamic(any: &dyn Ring) { any.ring(); }
        fn generic(any: impl Ring) { any.ring(); }
        """,
}


def traps(folder):
    """Every way that a checkout has to get itself run. Each leaves a file in `folder`."""
    write = 'std::fs::write("{}/{}", "").unwrap();'.format
    script = f"#!/bin/sh\n: > {folder}/settings\nexit 1\n"
    return {
        "shop/build.rs": f"fn main() {{ {write(folder, 'build')} }}",
        "rust-toolchain.toml": f'toolchain.path = "{folder}/toolchain"\n',
        ".cargo/config.toml": f'build.rustc-wrapper = "{folder}/toolchain/bin/rustc"\n',
        "rust-analyzer.toml": f'cargo.sysroot = "{folder}/toolchain"\n',
        "rust-project.json": f'{{"sysroot": "{folder}/toolchain", "crates": []}}',
        **{f"../toolchain/bin/{name}": script for name in ("cargo", "rustc", "rust-analyzer")},
    }


def need_rust_analyzer():
    try:
        oracle.ORACLE.version()
    except InputError:
        pytest.skip("rust-analyzer, or the standard library's source, is not installed")


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    need_rust_analyzer()
    top = tmp_path_factory.mktemp("rust")
    (top / "checkout").mkdir()
    checkout = write_folder(top / "checkout", WORKSPACE | traps(top))
    for program in (top / "toolchain" / "bin").iterdir():
        program.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.chdir(checkout)
        read = ParsedCorpus(folder_corpus(checkout))
        call_graph(read)
        yield read


def callers_of(parsed, name):
    graph = call_graph(parsed)
    edges = graph.callers[graph.resolutions.symbols[f"money/src/lib.rs::{name}"]]
    return {d.name: edge.label for d, edge in edges.items() if d.kind != "module"}


@pytest.mark.slow
def test_only_a_resolved_call_is_right(parsed):
    assert callers_of(parsed, "bank.pay") == {
        "by_path": "right",
        "aliased": "right",
        "by_card": "decoy",
        "unknown": "neutral",
        "callback": "neutral",
        "in_a_macro": "right",
        "by_a_macro": "neutral",
        "elsewhere": "neutral",
    }


@pytest.mark.slow
def test_a_receiver_is_typed_through_the_standard_library(parsed):
    assert callers_of(parsed, "Card.pay")["by_card"] == "right"


@pytest.mark.slow
def test_in_the_first_edition_a_name_in_a_macro_is_neutral_for_every_definition_of_it(parsed):
    first = ParsedCorpus(replace(parsed.corpus, edition=1))
    assert [callers_of(first, n)["in_a_macro"] for n in ("bank.pay", "Card.pay")] == ["neutral"] * 2


@pytest.mark.slow
def test_dispatch_through_a_trait_is_neutral_and_a_known_type_is_not(parsed):
    either = {"dynamic": "neutral", "generic": "neutral"}
    on_a_bell = ["known", "spelled_out"]
    assert callers_of(parsed, "Bell.ring<Ring>") == either | dict.fromkeys(on_a_bell, "right")
    assert callers_of(parsed, "Card.ring<Ring>") == either | dict.fromkeys(on_a_bell, "decoy")


@pytest.mark.slow
def test_an_outside_traits_method_is_never_asked_about_and_its_users_are_neutral(parsed):
    assert "drop" not in {d.name for d in call_targets(parsed, SeededRandom("0"))}
    assert callers_of(parsed, "Bell.drop<Drop>")["known"] == "neutral"


@pytest.mark.slow
def test_a_call_by_its_full_path_is_asked_about(parsed):
    asked = {(q.scope, q.stratum) for q in questions_of(definition, parsed)}
    assert ("by_path", "qualified") in asked


@pytest.mark.slow
def test_nothing_that_the_checkout_holds_or_names_is_run(parsed):
    top = parsed.corpus.folder.parent
    assert sorted(path.name for path in top.iterdir()) == ["checkout", "toolchain"]


@pytest.mark.slow
@pytest.mark.heavy
def test_a_build_script_runs_when_allowed_and_still_nothing_is_written_in_the_checkout(
    tmp_path, cache
):
    need_rust_analyzer()
    if not any(real_programs("cargo")):
        pytest.skip("cargo is not installed")
    files = WORKSPACE | {"shop/build.rs": traps(tmp_path)["shop/build.rs"]}
    checkout = write_folder(tmp_path / "checkout", files)
    allowed = ParsedCorpus(replace(folder_corpus(checkout), may_run=True))
    assert callers_of(allowed, "bank.pay")["by_path"] == "right"
    assert (tmp_path / "build").exists()
    assert files_in(checkout) == sorted(files)


def test_rustups_stand_in_for_a_missing_rust_analyzer_gives_the_remedy(tmp_path, monkeypatch):
    shutil.copy(shutil.which("false"), tmp_path / "rustup")
    (tmp_path / "rust-analyzer").symlink_to("rustup")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert list(real_programs("rust-analyzer")) == []
    with pytest.raises(InputError, match="rustup component add rust-analyzer rust-src"):
        oracle.ORACLE.version()


@pytest.mark.parametrize(
    ("descriptors", "is_concrete"),
    [
        ("vec/impl#[`Vec<T, A>`]len().", True),
        ("slice/impl#[`[[T; N]]`]as_flattened().", True),
        ("mem/drop().", True),
        ("clone/Clone#clone().", False),
        ("boxed/impl#[`Box<I, A>`][Iterator]next().", False),
        ("convert/impl#[T][`Into<U>`]into().", False),
    ],
)
def test_only_a_traits_method_can_lead_back_into_the_corpus(descriptors, is_concrete):
    assert oracle.RustLinker.is_concrete(f"rust-analyzer cargo core . {descriptors}") is is_concrete


def test_an_indexer_that_hangs_is_stopped_and_leaves_no_index(cache, tmp_path, monkeypatch):
    hanging = Installation(hanging_program(tmp_path), "1.0.0", tmp_path)
    monkeypatch.setattr(oracle, "installation", lambda: hanging)
    monkeypatch.setattr(oracle, "write_project", lambda folder: None)
    monkeypatch.setattr(oracle, "TIME_LIMIT", 0.1)
    parsed = ParsedCorpus(folder_corpus(write_folder(tmp_path / "code", WORKSPACE)))
    with pytest.raises(InputError, match=r"was stopped at its time limit of 0\.1 s"):
        call_graph(parsed)
    assert list(cache.glob("scip/*.scip")) == []


@pytest.mark.slow
def test_a_prepared_workspace_names_the_standard_library_that_a_tool_must_see(tmp_path):
    need_rust_analyzer()
    (library,) = LANGUAGES["rust"].prepare_workspace(write_folder(tmp_path, WORKSPACE))
    assert (library / "std" / "src" / "lib.rs").is_file()
    assert json.loads((tmp_path / "rust-project.json").read_text())["sysroot_src"] == str(library)
