"""These functions keep outside text as plain text in a terminal, Markdown or a spreadsheet."""

import re


def printable(text: str) -> str:
    """Escape control characters, so that the text cannot move the cursor or start a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def markdown_text(text: str) -> str:
    # An underscore between letters is never emphasis, and measures' names are full of them.
    markup = r"[\\`*\[\]{}<>|&~!$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)"
    return re.sub(markup, lambda found: f"&#{ord(found[0])};", printable(text))


def spreadsheet_text(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
