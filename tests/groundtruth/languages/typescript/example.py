"""The program of test_every_language.py, in TypeScript."""

PATH, TEST_PATH = "src/shop/till.ts", "src/shop/till.test.ts"
SOURCE = """\
export function pay() {
  return "é"; }
export class Card {
  pay() {
    return 2; } }
export function by_cash() {
  return ["🛒", pay()]; }
export function by_card(card: Card) {
  return card.pay(); }
"""
OTHER_FILES = {TEST_PATH: "export function check() {}\n"}
IMPLICIT = "class Card {\n  get size() { return 1; }\n}\n"
TIDIED = SOURCE.replace('"é";', "'é' // Paid.\n").replace("pay()]", "pay(),\n]")
