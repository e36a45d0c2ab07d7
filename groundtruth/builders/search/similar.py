"""This module finds the definitions that resemble one: its copies, overrides and async twins."""

import re
from collections import defaultdict
from functools import cache, cached_property

from groundtruth.languages.likeness import likeness_of
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import TYPES, Definition

_ASYNC_MARK = re.compile(r"Async|Sync|(?<![a-z])a?sync_|_a?sync(?![a-z])")


class SimilarDefinitions:
    def __init__(self, parsed: ParsedCorpus) -> None:
        self._parsed = parsed
        self._likeness = likeness_of(parsed)
        self.rows: dict[str, list[Definition]] = defaultdict(list)
        """A symbol id may have several definitions: its overloads, accessors and redefinitions."""
        for definition in parsed.definitions:
            self.rows[definition.symbol_id].append(definition)
        self.first = {symbol_id: rows[0] for symbol_id, rows in self.rows.items()}
        self.code = cache(self._code)
        self.is_async = self._likeness.is_async

    def same_name(self, target: Definition) -> list[Definition]:
        return [d for d in self._parsed.by_name[target.name] if d is not target]

    def copies(self, target: Definition) -> list[Definition]:
        """Return the definitions with the target's name and code, docstrings and comments aside."""
        return [d for d in self.same_name(target) if self.code(d) == self.code(target)]

    def overrides(self, target: Definition) -> list[Definition]:
        """Return the methods with code, outside tests, that override it or that it overrides."""
        if target.kind != "method" or target.parent is None:
            return []
        return [
            d
            for d in self.same_name(target)
            if d.kind == "method"
            and self._likeness.either_overrides(target, d)
            and not self._parsed.is_test(d)
            and self.has_code(d)
        ]

    def members_elsewhere(self, target: Definition) -> list[Definition]:
        """Return the methods that other files may give a type, as an `impl` block does."""
        added = self._by_block.get(target.name, []) if target.kind in TYPES else []
        return [d for d in added if d.path != target.path]

    def twins(self, target: Definition) -> list[Definition]:
        """Return a sync target's async forms, or the reverse, such as `aread` for `read`."""
        return [
            d
            for key in _twin_keys(target, self.is_async(target))
            for d in self._by_twin_key.get(key, [])
            if self.is_async(d) != self.is_async(target)
        ]

    def which_twin(self, target: Definition) -> str:
        """Return the sentence by which a query tells the target from its twins."""
        return f"The {'async' if self.is_async(target) else 'sync'} version."

    def has_code(self, target: Definition) -> bool:
        """Say whether the target is more than a declaration, which only its name could find."""
        return any(map(self._likeness.has_code, self.rows[target.symbol_id]))

    @cached_property
    def _by_block(self) -> dict[str, list[Definition]]:
        index = defaultdict(list)
        for d in self.first.values():
            if d.within and d.holder:
                index[d.holder].append(d)
        return index

    @cached_property
    def _by_twin_key(self) -> dict[str, list[Definition]]:
        index = defaultdict(list)
        for d in self.first.values():
            if not self._parsed.is_test(d):
                for key in _twin_keys(d, self.is_async(d)):
                    index[key].append(d)
        return index

    def _code(self, definition: Definition) -> str:
        return "".join(map(self._likeness.code, self.rows[definition.symbol_id]))


def _twin_keys(definition: Definition, is_async: bool) -> list[str]:
    path = re.sub(r"(?<![a-z])a?sync(?![a-z])", "", definition.path)
    owner, _, name = _ASYNC_MARK.sub("", definition.qualname).rpartition(".")
    names = [name, re.sub(r"^(_*)a", r"\1", name)] if is_async else [name]
    return [f"{path}::{owner}.{name}" for name in dict.fromkeys(names)]
