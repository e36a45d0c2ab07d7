"""This module reads .gitignore files. It never runs git, whose settings can name programs."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from groundtruth.host.text import decode


class Rule(NamedTuple):
    """A rule is one line of a .gitignore."""

    base: str
    """The rule applies below this folder, which ends in `/`."""
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool

    def names(self, path: str, is_folder: bool) -> bool:
        # A name that is not UTF-8 is decoded as the patterns were, so that the two still match.
        below_base = os.fsencode(path.removeprefix(self.base)).decode(errors="replace")
        found = self.regex.search(below_base)
        # pathspec also matches what lies below a name, where git asks of each folder in turn.
        return bool(found and not found.lastgroup and (is_folder or not self.folders_only))


def rule(line: str, folder: Path) -> Rule | None:
    """Parse a line. A comment, a blank line or a pattern that git cannot read gives None."""
    line = re.sub(r"(?<!\\) +$", "", line)
    with suppress(ValueError, re.error):
        pattern = GitIgnoreSpecPattern(line.removesuffix("/"))
        if pattern.regex:
            base = os.path.join(folder, "")
            return Rule(base, pattern.regex, bool(pattern.include), line.endswith("/"))
    return None


def is_ignored(rules: list[Rule], path: Path, is_folder: bool) -> bool:
    """Apply the last rule that names a path. The caller must first check the folders above it."""
    text = str(path)
    return next((r.ignores for r in reversed(rules) if r.names(text, is_folder)), False)


def rules_in(folder: Path) -> list[Rule]:
    lines = []
    for file in (folder / ".git/info/exclude", folder / ".gitignore"):
        with suppress(OSError):
            if file.is_file():
                lines += re.split(r"\r*\n|\r", decode(file.read_bytes(), errors="replace"))
    return [found for line in lines if (found := rule(line, folder))]


def rules_above(folder: Path) -> list[Rule]:
    """Return the rules of the repository around a folder, or none if they ignore all of it."""
    way = [folder, *folder.parents]
    top = next((n for n, above in enumerate(way) if os.path.exists(above / ".git")), 0)
    rules: list[Rule] = []
    for inner in reversed(way[:top]):
        rules += rules_in(inner.parent)
        if is_ignored(rules, inner, True):
            return []
    return rules
