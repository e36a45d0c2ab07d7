"""The constructs that indexers get wrong, in one Cargo workspace, with the real rust-analyzer."""

import pytest

from groundtruth.builders.structure import callers as callers_task
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.languages.parsed import ParsedCorpus
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.languages.edges import callers
from tests.groundtruth.languages.rust.test_rust_calls import need_rust_analyzer
from tests.groundtruth.samples import write_folder

pytestmark = pytest.mark.slow

WORKSPACE = {
    "Cargo.toml": """\
        [workspace]
        members = ["crates/*"]
        package.edition = "2024"
        dependencies.cash = { package = "acme-money", path = "crates/money" }
        [patch.crates-io]
        old-text = { path = "crates/old" }
        """,
    "crates/money/Cargo.toml": 'package = { name = "acme-money", edition.workspace = true }\n',
    "crates/money/src/util.rs": "pub fn tidy() {}\n",
    "crates/money/src/more.rs": """\
        impl<U> crate::Purse<U> {
            pub fn close(&self) { self.spend(); }
        }
        """,
    "crates/money/src/lib.rs": """\
        mod more;
        pub mod util;
        pub use util::tidy as neaten;
        pub fn width() -> u32 { 2 }
        pub fn parse<T>() -> u32 { 2 }
        pub fn quoted() {}
        pub fn pasted() {}
        pub struct Purse<T>(pub T);
        impl<T> Purse<T> {
            pub fn new(inner: T) -> Self { Purse(inner) }
            pub fn spend(&self) -> u32 { 1 }
            pub fn again(&self) -> u32 { Self::spend(self) }
            pub fn union(&self) -> u32 { 1 }
        }
        pub struct Time;
        impl Time {
            pub fn spend(&self) -> u32 { 1 }
        }
        unsafe extern "C" { pub safe fn outside(); }
        """,
    "crates/old/Cargo.toml": 'package = { name = "old-text" }\n',
    "crates/old/src/util.rs": "pub fn tidy() {}\n",
    "crates/old/src/lib.rs": """\
        pub mod util;
        mod inner {
            use util::tidy;
            fn from_2015() -> Result<(), ()> {
                tidy();
                try!(Ok(()));
                Ok(())
            }
        }
        """,
    "crates/shop/Cargo.toml": """\
        package = { name = "shop", edition.workspace = true }
        [dependencies]
        cash.workspace = true
        old-text = "1"
        """,
    "crates/shop/tests/whole.rs": "#[test]\nfn from_a_test() { assert!(shop::open() > 0); }\n",
    "crates/shop/src/lib.rs": """\
        use cash::*;
        use missing::width as lost;
        macro_rules! twice { ($e:expr) => { $e + $e }; }
        macro_rules! ignore { ($($t:tt)*) => {}; }
        macro_rules! items { ($($i:item)*) => { $($i)* }; }
        macro_rules! both { ($a:ident, $b:ident, $x:ident => $e:expr) => {
            { let $x = $a; $e } + { let $x = $b; $e }
        }; }
        pub fn open() -> u32 { 1 }
        fn renamed_crate() { cash::util::tidy(); }
        fn renamed_export() { neaten(); }
        fn patched() { old_text::util::tidy(); }
        fn formatted() -> String { format!("{}", width()) }
        fn printed() { println!("{w}", w = cash::width()); }
        fn asserted() { assert_eq!(width(), 2); }
        fn listed() -> Vec<u32> { vec![width(); 2] }
        fn nested() { assert!(vec![format!("{}", width())].len() == 1); }
        fn own_macro() -> u32 { twice!(width()) }
        fn in_closure() -> Option<u32> { Some(1).map(|_: u32| width()) }
        fn let_else() { let 2 = width() else { return }; }
        fn pointer() -> Option<u32> { None.or_else(|| Some(width).map(|f| f())) }
        fn discarded() { ignore!(width()); }
        fn outside_macro() { missing::log!("{}", width()); }
        fn unresolved() { lost(); }
        fn only_text() -> &'static str { "width()" }
        fn declared_inside() { items! { fn made() { width(); } } }
        fn turbofish() { assert!(parse::<Vec<Vec<u8>>>() > 0); }
        fn stringified() -> &'static str { stringify!(quoted()) }
        fn by_paste() { missing::paste! { [<pas ted>](); } }
        fn chained() -> u32 { Purse::new(1).spend() }
        fn boxed(purse: std::sync::Arc<Purse<u8>>) -> u32 { purse.spend() }
        fn method_in_macro(purse: Purse<u8>) { println!("{} {}", purse.spend(), purse.union()); }
        fn other_type(time: Time) { println!("{}", time.spend()); }
        fn repeated(a: Time, b: Purse<u8>) -> u32 { both!(a, b, x => x.spend()) }
        fn pattern(purse: Purse<u8>) -> bool { matches!(purse, Purse(1)) }
        """,
}
MONEY = "crates/money/src/lib.rs::"
EDGES = {
    "crates/money/src/util.rs::tidy": {
        "right": "renamed_crate renamed_export",
        "decoy": "inner.from_2015 patched",
    },
    "crates/old/src/util.rs::tidy": {"right": "inner.from_2015 patched", "decoy": "renamed_crate"},
    "crates/shop/src/lib.rs::open": {"right": "from_a_test"},
    MONEY + "width": {
        "right": "asserted formatted in_closure let_else listed nested own_macro printed",
        "neutral": "declared_inside discarded outside_macro pointer unresolved",
    },
    MONEY + "parse": {"right": "turbofish"},
    MONEY + "quoted": {"neutral": "stringified"},
    MONEY + "pasted": {},
    MONEY + "Purse.union": {"right": "method_in_macro"},
    MONEY + "Purse.spend": {
        "right": "Purse.again Purse.close boxed chained method_in_macro",
        "neutral": "repeated",
        "decoy": "other_type",
    },
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    need_rust_analyzer()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLUMBRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield ParsedCorpus(folder_corpus(write_folder(tmp_path_factory.mktemp("rust"), WORKSPACE)))


@pytest.mark.parametrize("symbol_id", EDGES)
def test_each_construct_gives_its_edges(parsed, symbol_id):
    assert callers(parsed, symbol_id) == EDGES[symbol_id]


def test_a_pattern_in_a_macro_is_no_call(parsed):
    assert callers(parsed, MONEY + "Purse")["right"] == "Purse.new"


def test_a_function_that_is_called_only_in_macros_is_asked_about(parsed):
    assert {"parse", "union"} <= {q.name for q in questions_of(callers_task, parsed)}


def test_a_method_is_never_the_alias_that_a_use_makes(tmp_path, cache):
    need_rust_analyzer()
    files = {
        "Cargo.toml": '[package]\nname = "solo"\nedition = "2021"\n',
        "src/lib.rs": """\
            use gone::parse as get;
            fn parse() {}
            fn aliased() { get(); }
            fn stranger(map: gone::Map) { map.get(); }
            """,
    }
    solo = ParsedCorpus(folder_corpus(write_folder(tmp_path / "solo", files)))
    assert callers(solo, "src/lib.rs::parse") == {"neutral": "aliased"}
