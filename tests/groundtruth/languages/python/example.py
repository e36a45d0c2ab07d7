"""The program of test_every_language.py, in Python."""

PATH, TEST_PATH = "src/shop/till.py", "tests/test_till.py"
SOURCE = """\
def pay():
    return "é"
class Card:
    def pay(self):
        return 2
def by_cash():
    return "🛒", pay()
def by_card(card: Card):
    return card.pay()
"""
OTHER_FILES = {TEST_PATH: "def check(): ...\n"}
IMPLICIT = "class Card:\n    def __len__(self): ...\n"
TIDIED = SOURCE.replace('"é"', "'é'  # Paid.").replace("def by", "\n\ndef by")
