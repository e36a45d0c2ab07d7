"""This module takes the first sentence of a docstring or of reference docs, as plain text."""

import re
from itertools import takewhile

_ENDS_PROSE = re.compile(r"\s*($|:\w[^:`]*:(\s|$)|@\w+ |>>>|\.\. |[-=~^]{3,}\s*$|[-*+] |\d+\. )")
_SECTION = re.compile(r"\s*(Arg(ument)?s|Parameters|Returns?|Raises|Yields|Usage|Examples?):")
_ROLE = re.compile(r"(?::[\w-]+)+:`([^`]+)`")
_LINK = re.compile(r"(?<!`)`([^`<]+?)\s*(?:<[^`>]+>)?`__?(?!\w)")
_ABBREVIATION = r"(?<!\be\.g)(?<!\bi\.e)(?<!\beg)(?<!\bie)(?<!\bvs)(?<!\bcf)(?<!\.\.)"
_FULL_STOP = re.compile(rf"{_ABBREVIATION}[.!?](?=\s+[^a-z\s]|$)")


def first_sentence(text: str) -> str:
    """Return the first sentence without markup, or nothing if the text opens with no sentence."""
    lines = takewhile(
        lambda line: not (_ENDS_PROSE.match(line) or _SECTION.match(line)),
        text.strip().splitlines(),
    )
    paragraph = _plain(" ".join(" ".join(lines).split()))
    if paragraph.count('"') % 2:
        paragraph = paragraph.removeprefix('"')  # Of a docstring that opens with four quotes.
    for stop in _FULL_STOP.finditer(paragraph):
        sentence = paragraph[: stop.end()]
        if sentence.count("(") <= sentence.count(")"):
            return sentence
    # What ends in a colon leans on the list or example that follows.
    if not paragraph or paragraph.endswith((":", ",")):
        return ""
    return paragraph if paragraph.endswith((".)", '."')) else f"{paragraph}."


def _plain(text: str) -> str:
    text = _LINK.sub(r"\1", _ROLE.sub(_role_title, text))
    text = re.sub(r"(?<![\w*`])(\*\*?)(\w[^*`]*?)\1(?![\w*])", r"\2", text)
    return re.sub(r"(?<=`)\\ ?|`", "", text)


def _role_title(role: re.Match[str]) -> str:
    """Return the words that Sphinx shows for a cross-reference."""
    target = role[1]
    if titled := re.fullmatch(r"(.+?)\s*<[^>]+>", target):
        return titled[1]
    if target.startswith("~"):
        return target[1:].rpartition(".")[2]
    if role[0].startswith(":rfc:"):
        return f"RFC {target.partition('#')[0]}"
    return target.lstrip(".!")
