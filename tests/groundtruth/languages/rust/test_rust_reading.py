"""Rust's definitions, sites and crates, as read from the text alone."""

from pathlib import Path

from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.rust.cargo import crates
from groundtruth.languages.rust.reader import read_file, read_sites
from tests.groundtruth.samples import as_bytes, write_folder


def corpus_of(files):
    return Corpus("sample", "rust", Path("sample"), {p: as_bytes(files[p]) for p in sorted(files)})


def definitions(source):
    return read_file("a.rs", as_bytes(source)).definitions


def test_items_are_named_after_their_type_module_and_function():
    found = definitions("""\
        pub struct Till<T>(T);
        type Cents = u32;
        trait Ring { fn ring(&self); }
        impl<'a, T> crate::Till<T> { fn open() { fn unlock() {} } }
        mod back { enum Door {} }
        const LIMIT: u32 = 1;
        macro_rules! hidden { () => { fn made() {} } }
        """)
    assert [(d.qualname, d.kind) for d in found] == [
        ("Till", "class"),
        ("Cents", "type"),
        ("Ring", "interface"),
        ("Ring.ring", "method"),
        ("Till.open", "method"),
        ("Till.open.unlock", "function"),
        ("back.Door", "class"),
    ]


def test_two_traits_methods_on_one_type_have_two_ids_and_conditional_twins_one():
    found = definitions("""\
        impl Till { fn fmt(&self) {} }
        impl fmt::Debug for Till { fn fmt(&self) {} }
        impl Display for &Till { fn fmt(&self) {} }
        impl Id<u8> { fn new() {} }
        impl Id<u16> { fn new() {} }
        #[cfg(unix)] fn home() {}
        #[cfg(windows)] fn home() {}
        """)
    assert [d.symbol_id.removeprefix("a.rs::") for d in found] == [
        "Till.fmt",
        "Till.fmt<fmt.Debug>",
        "Till.fmt<Display>",
        "Id.new",
        "Id.new<Id<u16>>",
        "home",
        "home",
    ]


def test_a_span_starts_at_its_doc_comment_or_attribute_and_not_at_a_plain_comment():
    [d] = definitions("""\
        // A heading.
        /// Pays.
        #[inline]
        pub fn pay() {
        }

        """)
    assert (d.start_line, d.def_line, d.end_line, d.slack_line) == (2, 4, 5, 6)


def test_a_bom_and_crlf_change_no_definition_or_site():
    source = "/// Pays.\nfn pay() { rate(); }\n#[cfg(test)]\nmod t {\n    fn rate() {}\n}\n"

    def read(data):
        file = read_file("a.rs", data)
        spans = [(d.symbol_id, d.start_line, d.end_line, d.is_test) for d in file.definitions]
        return file.problem, spans, [(s.name, s.line, s.column) for s in read_sites(file, ())]

    expected = None, [("a.rs::pay", 1, 2, False), ("a.rs::t.rate", 5, 5, True)], [("rate", 2, 11)]
    assert read(source.encode()) == expected
    assert read(source.replace("\n", "\r\n").encode("utf-8-sig")) == expected


def test_test_code_is_told_by_its_attributes_as_well_as_its_folder():
    files = {
        "src/lib.rs": """\
            fn real() {}
            #[cfg(not(test))] fn shipped() {}
            #[cfg(feature = "test")] fn featured() {}
            #[tokio::test] async fn marked() {}
            #[cfg(all(unix, test))] mod inline { impl Till { fn helper() {} } }
            #[cfg(test)]
            pub(crate) mod fakes;
            mod stock;
            """,
        "src/fakes/clock.rs": "fn tick() {}",
        "src/stock.rs": "fn count() {}",
        "src/whole.rs": "#![cfg(test)]\nfn all_of_it() {}",
        "tests/sales.rs": "fn sell() {}",
    }
    parsed = ParsedCorpus(corpus_of(files))
    tests = {d.name for d in parsed.definitions if parsed.is_test(d)}
    assert tests == {"marked", "helper", "tick", "all_of_it", "sell"}


def test_a_name_with_arguments_is_a_call_in_a_macro_too():
    source = """\
        use crate::money::{pay as settle};
        #[serde(default = "money::pay")]
        struct Till;
        fn ring(till: Till) {
            crate::money::pay::<u8>();
            till // the first
                .pay();
            <Till as Card>::pay(till);
            list.map(pay);
            assert!(till.pay(), "pay");
        }
        """
    sites = read_sites(read_file("a.rs", as_bytes(source)), {"pay"})
    assert [(s.line, s.role, s.receiver) for s in sites if s.name == "pay"] == [
        (1, "import", None),
        (2, "macro", None),
        (5, "call", "crate::money"),
        (7, "call", "till"),
        (8, "call", "<Till as Card>"),
        (9, "reference", None),
        (10, "call", "till"),
    ]


def test_crates_are_found_as_cargo_finds_them(tmp_path):
    files = {
        "Cargo.toml": """\
            [workspace.package]
            edition = "2018"
            [workspace.dependencies]
            shop-core = { path = "core" }
            """,
        "core/Cargo.toml": """\
            package = { name = "shop-core", edition.workspace = true }
            features.fast = []
            dependencies.rayon = { version = "1", optional = true }
            dev-dependencies.app.path = "../app"
            """,
        "app/Cargo.toml": """\
            package = { name = "app", edition = "2021" }
            lib.path = "app.rs"
            dependencies.shop-core.workspace = true
            target.'cfg(unix)'.dependencies.base = { path = "../core", package = "shop-core" }
            """,
    }
    roots = ["core/src/lib.rs", "core/tests/it.rs", "app/app.rs", "app/src/bin/cli/main.rs"]
    files |= dict.fromkeys([*roots, "core/tests/common/mod.rs", "app/src/bin/cli/flags.rs"], "")
    found = {
        c.root: (c.edition, c.features, sorted(c.dependencies))
        for c in crates(write_folder(tmp_path, files))
    }
    assert found == {
        "core/src/lib.rs": ("2018", ["fast", "rayon"], []),
        "core/tests/it.rs": ("2018", ["fast", "rayon"], ["app", "shop_core"]),
        "app/app.rs": ("2021", [], ["base", "shop_core"]),
        "app/src/bin/cli/main.rs": ("2021", [], ["app", "base", "shop_core"]),
    }


def test_without_a_readable_manifest_each_lib_and_main_is_a_crate(tmp_path, capsys):
    files = {"Cargo.toml": "name = {{name}}", "a/lib.rs": "", "a/b.rs": "", "main.rs": ""}
    assert [c.root for c in crates(write_folder(tmp_path, files))] == ["a/lib.rs", "main.rs"]
    assert "Cargo.toml:1: not valid TOML" in capsys.readouterr().err
