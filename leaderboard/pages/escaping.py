"""These filters escape submitted text for a page that is both Markdown and HTML."""

import re
from urllib.parse import quote

from markupsafe import Markup

from groundtruth.host.escaping import as_entities


def as_text(value: object) -> Markup:
    """Escape any value that a template prints, unless it is already Markup."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, int | float):
        return Markup(str(value))
    text = as_entities(re.sub(r"\s+", " ", str(value)))
    return Markup(text.replace('"', "&#34;").replace("'", "&#39;"))


def prose(text: str) -> Markup:
    """Escape text, except that backticks mark code."""
    return Markup(re.sub(r"&#96;(.+?)&#96;", r"<code>\1</code>", str(as_text(text))))


def verbatim(text: str) -> Markup:
    """Escape text for a <pre>, and keep its lines and indents."""
    return Markup("&#10;".join(as_entities(line) for line in text.expandtabs().splitlines()))


def breakable(name: str) -> Markup:
    """Escape a measure's name, and let a narrow column break it after an underscore."""
    return as_text(name).replace("_", Markup("_<wbr>"))


def tab_title(text: str) -> Markup:
    """Strip a title for the front matter, which themes write into <title> without escaping."""
    return Markup('"{}"'.format(re.sub(r"[^\w .+-]", "", text)))


def web_address(text: str | None) -> Markup | None:
    """Escape an address for an href, or return None if it is not http or https."""
    if not (text and re.match(r"https?://", text)):
        return None
    return Markup.escape(quote(text, safe="/:#?=&%+@~"))
