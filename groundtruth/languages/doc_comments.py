"""This module finds and removes doc comments, given a language's patterns for them.

Only a comment that starts its line counts. That rule needs no parser, so a blanked corpus has the
same digest whichever parsers are installed.
"""

import html
import re
from collections.abc import Iterator

from groundtruth.languages.protocol import Docs

JAVADOC = r"/\*\*(?![*/])(?s:.*?)\*/"
"""This matches a comment in the style of Javadoc and JSDoc."""

_BREAK = re.compile(rb"\r\n?|\n")
_NOTES = re.compile(rb"(?:[ \t]*//.*\n)*")
"""Plain comments, such as a linter's, may stand between a doc comment and its subject."""
_MARKS = re.compile(r"^[ \t]*(?:/\*\*|//+|\*(?!/))?[ \t]?|\*+/\s*\Z", re.MULTILINE)
_OPENING_TAG = re.compile(r"\A\s*@(?:description|desc|summary|classdesc)\b")
_END_OF_PROSE = re.compile(r"(?:^|(?<=\s))@\w+(?![\w/.-])|^\s*(?:```|~~~|#+ |\||>)", re.MULTILINE)
_INLINE_TAG = re.compile(r"\{\s*@\w+\s+([^\s|}]+)[\s|]*([^}]*)\}")
_LINK = re.compile(
    r"""(?<![\w#!`])\[(?: ([^\[\]]+)\](?:\([^\s()]*(?:\(\))?\)|\[[^\[\]]*\])
                       | (`[^`]+`|[A-Z]+[a-z][\w:]*)\] )""",
    re.VERBOSE,
)
_HTML = re.compile(r"</?(?:a|b|br|code|em|i|p|span|strong|sup)(?: [^<>]*|/)?>")


def doc_comments(describing: str, others: str = "(?!)") -> Docs:
    """Make the docs of a language whose plain comments are `//` and `/* */`.

    `describing` matches a whole comment on what follows it, from its first mark to the end of its
    text. `others` matches the doc comments that are only blanked, such as those on a module.
    """
    indent = r"(?:^|(?<=\A\xef\xbb\xbf))(?P<indent>[ \t]*)"
    # A plain block comment is passed over whole, since it may hold what looks like a doc comment.
    comment = rf"(?:(?P<describing>{describing})|{others})[ \t]*|(?P<plain>/\*(?s:.*?)\*/)"
    pattern = re.compile(f"{indent}(?:{comment})".encode(), re.MULTILINE)

    def read(data: bytes) -> dict[int, str]:
        return dict(_descriptions(pattern, data))

    def blank(data: bytes, edition: int) -> bytes:
        return pattern.sub(_blanked, data)

    return Docs(read=read, blank=blank)


def _blanked(comment: re.Match[bytes]) -> bytes:
    if comment["plain"]:
        return comment[0]
    is_before_code = comment.string[comment.end() : comment.end() + 1].strip()
    return b"".join(_BREAK.findall(comment[0])) + (comment["indent"] if is_before_code else b"")


def _descriptions(pattern: re.Pattern[bytes], data: bytes) -> Iterator[tuple[int, str]]:
    """Yield the prose of each comment that has its lines to itself, with the next line of code."""
    line, counted = 1, 0
    for comment in pattern.finditer(data):
        if comment["describing"] and (ending := _BREAK.match(data, comment.end())):
            notes = _NOTES.match(data, ending.end()) or ending
            line, counted = line + data.count(b"\n", counted, notes.end()), notes.end()
            yield line, _prose(comment["describing"].decode(errors="replace"))


def _prose(comment: str) -> str:
    """Return what stands before a comment's tags, headings and examples, without links or HTML."""
    text = _OPENING_TAG.sub("", _MARKS.sub("", comment))
    text = _INLINE_TAG.sub(lambda tag: tag[2].strip() or tag[1].lstrip("#"), text)
    text = _LINK.sub(lambda link: link[1] or link[2], _END_OF_PROSE.split(text)[0])
    return re.sub(r"&\w+;", lambda entity: html.unescape(entity[0]), _HTML.sub("", text))
