"""Keeping submitted text as text, in a page that is both Markdown and HTML."""

import re
from urllib.parse import quote

from markupsafe import Markup

from groundtruth.host.escaping import markdown_text


def as_text(value: object) -> Markup:
    """All that a template prints goes through this. Only what we made as Markup is left alone."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, int | float):
        return Markup(str(value))
    text = markdown_text(re.sub(r"\s+", " ", str(value)))
    return Markup(text.replace('"', "&#34;").replace("'", "&#39;"))


def prose(text: str) -> Markup:
    """Text in which backticks mark code, and nothing else has any effect."""
    return Markup(re.sub(r"&#96;(.+?)&#96;", r"<code>\1</code>", str(as_text(text))))


def tab_title(text: str) -> Markup:
    """For a page's front matter. Themes write that into <title> with its entities undone."""
    return Markup('"{}"'.format(re.sub(r"[^\w .+-]", "", text)))


def web_address(text: str | None) -> Markup | None:
    """For an href; None unless it is a page of the web."""
    if not (text and re.match(r"https?://", text)):
        return None
    return Markup.escape(quote(text, safe="/:#?=&%+@~"))
