"""This module rewrites the syntax of Python 3.12 to 3.14 so that an older parser can read it.

`class Box[T](Crate)` becomes `class Box   (Crate)`, and `f"{row["id"]}"` becomes
`"{}".format((row["id"]))`. No statement changes its lines. The result is only parsed, never run.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<skipped>\#.*|\\\r?\n) | (?P<prefix>[rbuft]{0,2})(?P<quote>'{3}|"{3}|'|")
      | \w+ | [=!<>]= | \S | \n""",
    re.IGNORECASE | re.VERBOSE,
)
_PART_OF_A_STRING = r"\\[^{]|\{\{|\{"
_ENDS_A_FIELD = ("=", "!", ":")

Change = tuple[int, int, str]
"""A change gives the start and end of a piece of the source, and the text to put in its place."""


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    depth: int
    """The number of brackets around it."""
    is_string: bool
    fields: list[tuple[int, int]]
    """The start and end of each expression of an f-string or a t-string."""


def lowered(source: str) -> str:
    """Return the source in the syntax of Python 3.11."""
    tokens = list(_tokens(source))
    changes = [*_handlers(tokens), *_strings(source, tokens)]
    for keyword, name, *parameters in _generics(tokens):
        start, end = name.end, parameters[-1].end if parameters else name.end
        blank = "".join(
            "\\\n" if sign == "\n" else " " * len(sign.encode()) for sign in source[start:end]
        )
        changes = [change for change in changes if not start <= change[0] < end]
        changes.append((start, end, blank))
        if keyword.text == "type":
            changes.append((keyword.start, name.end, name.text + " " * len("type ")))
    return _changed(source, changes)


def for_tree_sitter(source: str) -> str:
    """Hide the defaults of type parameters and `except A, B,:`, and move no byte."""
    tokens = list(_tokens(source))
    changes = list(_handlers(tokens))
    for keyword, _, *parameters in _generics(tokens):
        signs = (t for t in parameters if t.text == "=" and t.depth == keyword.depth + 1)
        changes += [(sign.start, sign.end, "|") for sign in signs]
    return _changed(source, changes)


def type_parameters(source: str) -> list[list[str]]:
    """Return the tokens of each list of type parameters, which `lowered` leaves out."""
    return [[token.text for token in generic] for generic in _generics(list(_tokens(source)))]


def _generics(tokens: list[_Token]) -> Iterator[list[_Token]]:
    """Yield the keyword, the name and the brackets of each `type` and each generic definition."""
    for at, (keyword, name, after) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
        if keyword.text not in ("def", "class", "type") or keyword.depth:
            continue
        end = at + 2
        if after.text == "[":
            end = 1 + next((n for n in range(at + 3, len(tokens)) if not tokens[n].depth), at + 1)
        if keyword.text != "type" and end > at + 2:
            yield tokens[at:end]
        elif keyword.text == "type" and name.text.isidentifier():
            starts_statement = not at or tokens[at - 1].text in ("\n", ";", ":")
            if starts_statement and [token.text for token in tokens[end : end + 1]] == ["="]:
                yield tokens[at:end]


def _handlers(tokens: list[_Token]) -> Iterator[Change]:
    """Turn `except A, B:` into `except A| B:`."""
    in_header = False
    for token, following in pairwise(tokens):
        if token.depth:
            continue
        if token.text in ("except", ":"):
            in_header = token.text == "except"
        elif in_header and token.text == ",":
            yield token.start, token.end, " " if following.text == ":" else "|"


def _strings(source: str, tokens: list[_Token]) -> Iterator[Change]:
    """Move the expressions of each string that does not parse into a call after its neighbours."""
    arguments: list[str] | None = None
    for at, token in enumerate(tokens):
        prefix = token.is_string and re.match("[rR]?[fFtT][rR]?", token.text)
        is_misspelt = any(re.match("![^rsa]", source[end : end + 2]) for _, end in token.fields)
        if prefix and not is_misspelt and not _parses(token.text):
            arguments = arguments or []
            arguments += [lowered(f"({source[start:end]})") for start, end in token.fields]
            yield token.start, token.start + prefix.end(), "r"
            yield from ((start, end, "") for start, end in token.fields)
        if arguments is not None and not any(t.is_string for t in tokens[at + 1 : at + 2]):
            yield token.end, token.end, f".format({', '.join(arguments)})"
            arguments = None


def _parses(string: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(string)
    except SyntaxError:
        return False
    return True


def _tokens(source: str, at: int = 0, depth: int = 0) -> Iterator[_Token]:
    """Yield the tokens from a place on, but for comments and line breaks that end no statement."""
    while found := _TOKEN.search(source, at):
        at, fields = found.end(), []
        if found["skipped"] or (depth and found[0] == "\n"):
            continue
        if found["quote"]:
            at, fields = _rest_of_string(source, at, found["prefix"].lower(), found["quote"])
        depth -= found[0] in (")", "]", "}")
        text = source[found.start() : at]
        yield _Token(found.start(), at, text, depth, bool(found["quote"]), fields)
        depth += found[0] in ("(", "[", "{")


def _rest_of_string(
    source: str, at: int, prefix: str, quote: str
) -> tuple[int, list[tuple[int, int]]]:
    """Return the end of a string, and the places of its expressions."""
    named_character = "" if "r" in prefix else r"\\N\{|"
    parts = re.compile(f"{named_character}{_PART_OF_A_STRING}|{quote}")
    fields = []
    while part := parts.search(source, at):
        at = part.end()
        if part[0] == quote:
            return at, fields
        if part[0] == "{" and ("f" in prefix or "t" in prefix):
            inside = _tokens(source, at, depth=1)
            ends = (
                t.start for t in inside if not t.depth or (t.depth == 1 and t.text in _ENDS_A_FIELD)
            )
            fields.append((at, at := next(ends, len(source))))
    return len(source), fields


def _changed(source: str, changes: list[Change]) -> str:
    pieces, done = [], 0
    for start, end, text in sorted(changes):
        pieces += [source[done:start], text]
        done = end
    return "".join([*pieces, source[done:]])
