"""The program of test_every_language.py, in Rust."""

PATH, TEST_PATH = "src/shop/till.rs", "tests/till.rs"
SOURCE = """\
pub fn pay() -> &'static str {
    "é" }
pub struct Card;
impl Card { pub fn pay(&self) -> u8 {
    2 } }
pub fn by_cash() -> (&'static str, &'static str) {
    ("🛒", pay()) }
pub fn by_card(card: Card) -> u8 {
    card.pay() }
"""
OTHER_FILES = {
    "Cargo.toml": 'package = { name = "shop", version = "1.0.0", edition = "2021" }\n',
    "src/lib.rs": "pub mod shop { pub mod till; }\n",
    TEST_PATH: "fn check() {}\n",
}
IMPLICIT = "impl Drop for Card {\n    fn drop(&mut self) {}\n}\n"
TIDIED = SOURCE.replace('"é"', '"é" // Paid.\n').replace("pay())", "pay(),\n)")
