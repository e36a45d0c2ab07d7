"""These functions keep outside text as plain text in a terminal, Markdown or a spreadsheet."""

import re

_WORD = re.compile(r"([^\s`|]+)")
_LINKED = re.compile(r"(?<![a-z0-9])@\w|@[\w.-]{1,255}\.[a-z]|#\d|\bgh-\d|://|www\.", re.IGNORECASE)


def printable(text: str) -> str:
    """Escape control characters, so that the text cannot move the cursor or start a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def markdown_text(text: str) -> str:
    """Escape text for Markdown that may be posted on GitHub or the Hub.

    They link `@name`, `#12` and addresses however those are escaped, but never in code.
    """
    parts = _WORD.split(printable(text))
    return "".join(f"`{part}`" if _LINKED.search(part) else as_entities(part) for part in parts)


def as_entities(text: str) -> str:
    """Write each character of markup as an entity, which is text in Markdown and HTML alike."""
    # An underscore between letters is never emphasis, and measures' names are full of them.
    markup = r"[\\`*\[\]{}<>|&~!$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)"
    return re.sub(markup, lambda found: f"&#{ord(found[0])};", printable(text))


def spreadsheet_text(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
