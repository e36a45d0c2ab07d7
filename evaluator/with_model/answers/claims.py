"""This module reads what a model claims in its reply to a grounding question."""

import re
from typing import Literal, NamedTuple

_MARKED = re.compile(r"^[\W_]*(?:final )?answer[*_`]*:", re.IGNORECASE | re.MULTILINE)
_CALL = re.compile(
    r"(?:(?:async )?def |class )?([^\W\d]\w*(?:\.\w+)*)[ \t]*(\(|\.?[ \t*]*(?:\n|$))"
)
_DENIAL = re.compile(r"(?:[\w.]+ )?does(?: not|n't) exist\b", re.IGNORECASE)
_ABSTENTION = re.compile(r"(unknown|i do(?: not|n't) know|(i am |i'm )?not sure)\b(?![.(]\w)", re.I)
_STRING = re.compile(r"""'[^'\n]*'|"[^"\n]*\"""")


class Claim(NamedTuple):
    name: str
    parameters: frozenset[str] | None
    """This is None if the reply gives no list of parameters."""


def claim_in(reply: str) -> Claim | Literal["denied", "abstained", "unreadable"]:
    """Read the claim after the last `ANSWER:` or, if there is none, in a reply of one line."""
    *before, said = _MARKED.split(re.sub(r"```\w*\n|`", "", reply))
    said = said.strip().lstrip('*" ')
    if not before and "\n" in said:
        return "unreadable"
    if _DENIAL.match(said):
        return "denied"
    if _ABSTENTION.match(said):
        return "abstained"
    if not (call := _CALL.match(said)):
        return "unreadable"
    name = call[1].removesuffix(".__init__")
    if call[2] != "(":
        # A lone word, such as "Yes", is not taken for a name.
        return Claim(name, None) if "." in name else "unreadable"
    parameters = _parameters(_STRING.sub("", said[call.end() :]))
    return "unreadable" if parameters is None else Claim(name, parameters)


def _parameters(text: str) -> frozenset[str] | None:
    """Read the names up to the closing bracket, without types, defaults and starred ones."""
    outer, depth = "", 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            names = (re.match(r"\s*([^\W\d]\w*)", part) for part in outer.split(","))
            return frozenset(name[1] for name in names if name) - {"self", "cls"}
        outer += character * (depth == 0)
    return None
