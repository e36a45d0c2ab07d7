"""A query's text may be a whole bug report. This module makes it safe to give to a tool."""

import re

_OPERATORS = frozenset(["AND", "OR", "NOT", "NEAR", "TO"])
_ARGUMENT_BYTES = 100_000
"""Linux refuses an argument of 128 KiB."""


def text_values(text: str | None, most: int | None, *, in_command: bool) -> dict[str, str | None]:
    """Return the values of {text} and {words}, of at most `most` characters each."""
    if text is None:
        return {"text": None, "words": None}
    values = {"text": _cut(text, most), "words": _cut(words_of(text), most)}
    return {name: _as_argument(value) if in_command else value for name, value in values.items()}


def words_of(text: str) -> str:
    """Return the words alone, with nothing that a query language would read as syntax."""
    return " ".join(w.lower() if w in _OPERATORS else w for w in re.findall(r"\w+", text))


def _cut(text: str, most: int | None) -> str:
    # JavaScript counts an emoji as two characters.
    units = text.encode("utf-16-le", "replace")
    if most is None or len(units) <= 2 * most:
        return text
    most = len(units[: 2 * most].decode("utf-16-le", "ignore"))
    whole_words = re.match(r".*\S(?=\s)", text[: most + 1], re.DOTALL)
    return whole_words[0] if whole_words else text[:most]


def _as_argument(text: str) -> str:
    data = text.replace("\0", " ").encode(errors="replace")[:_ARGUMENT_BYTES]
    # After a space, no program takes it for an option or for a file of options.
    return re.sub(r"\A(?=[-@])", " ", data.decode(errors="ignore"))
