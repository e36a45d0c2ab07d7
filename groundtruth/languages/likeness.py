"""This module says what a definition's code amounts to, so that two can be compared."""

import re

from groundtruth.languages.graphs import reachable
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition

_COMMENT = re.compile(r"^\s*(?://.*|/\*(?s:.*?)\*/)", re.MULTILINE)
_NO_CODE = re.compile(
    r"""[^{]*\{(?:(?:unimplemented|todo)!\([^()]*\);?|thrownew\w*\([^()]*implemented[^()]*\);?)?\}[;,]?
      | [^{(=]*;""",
    re.VERBOSE,
)
"""This matches, without spaces, an empty or unwritten body, or a type that has only a name."""


class Likeness:
    """This class judges by the text, as suits a language of braces. A language may refine it."""

    def __init__(self, parsed: ParsedCorpus) -> None:
        self.parsed = parsed

    def code(self, definition: Definition) -> str:
        """Return a text that two definitions share if they differ only in docs and layout."""
        return "".join(_COMMENT.sub("", self.parsed.source(definition)).split())

    def has_code(self, definition: Definition) -> bool:
        """Say whether it is more than a declaration, which only its name could find."""
        lines = self.parsed.files[definition.path].lines
        text = _COMMENT.sub("", "\n".join(lines[definition.def_line - 1 : definition.end_line]))
        return definition.has_body and not _NO_CODE.fullmatch("".join(text.split()))

    def is_async(self, definition: Definition) -> bool:
        header = self.parsed.files[definition.path].lines[definition.def_line - 1]
        return bool(re.search(r"\basync\b", header.partition("{")[0]))

    def either_overrides(self, one: Definition, other: Definition) -> bool:
        """Say whether one of two methods of the same name may override the other."""
        return one.holder in self._supertypes(other) or other.holder in self._supertypes(one)

    def _supertypes(self, method: Definition) -> list[str]:
        """Return the names of the traits, bases and interfaces that a method may be declared in."""

        def above(name: str) -> list[str]:
            types = (d for d in self.parsed.by_name.get(name, []) if d.kind in TYPES)
            return [base for d in types for base in [*d.bases, *d.interfaces] if base]

        return reachable([*filter(None, method.bases), *above(method.holder)], above)


def likeness_of(parsed: ParsedCorpus) -> Likeness:
    own = parsed.language.optional_module("likeness")
    return own.LIKENESS(parsed) if own else Likeness(parsed)
