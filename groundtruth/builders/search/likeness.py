"""The ways in which definitions resemble one another: copies, overrides, sync and async twins."""

import ast
import re
from collections import defaultdict
from functools import cache, cached_property

from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import Hierarchy, hierarchy_of
from groundtruth.languages.python.trees import Trees, names_in
from groundtruth.languages.source import Definition

_ASYNC_MARK = re.compile(r"Async|Sync|(?<![a-z])a?sync_|_a?sync(?![a-z])")
_STRING_STATEMENT = re.compile(
    r"""Expr\(value=Constant\(value=('(\\.|[^'\\])*'|"(\\.|[^"\\])*")(, kind='u')?\)\)(, )?"""
)
"""A docstring, as `ast.dump` writes it."""


class Likeness:
    def __init__(self, parsed: ParsedCorpus, trees: Trees) -> None:
        self._survey = parsed
        self._trees = trees
        self.rows: dict[str, list[Definition]] = defaultdict(list)
        """By symbol id: its overloads, accessors and redefinitions."""
        for definition in parsed.definitions:
            self.rows[definition.symbol_id].append(definition)
        self.first = {symbol_id: rows[0] for symbol_id, rows in self.rows.items()}
        self.code = cache(self._code)
        self._heirs = cache(lambda cls: {cls, *self.hierarchy.possible_descendants(cls)})

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return hierarchy_of(self._survey)

    def namesakes(self, target: Definition) -> list[Definition]:
        return [d for d in self._survey.by_name[target.name] if d is not target]

    def copies(self, target: Definition) -> list[Definition]:
        """Those with its name and, docstrings and comments aside, its code."""
        return [d for d in self.namesakes(target) if self.code(d) == self.code(target)]

    def overrides(self, target: Definition) -> list[Definition]:
        """The methods with code, outside tests, that it overrides or that override it."""
        if target.kind != "method" or target.parent is None:
            return []
        return [
            d
            for d in self.namesakes(target)
            if d.kind == "method"
            and (d.parent in self._heirs(target.parent) or target.parent in self._heirs(d.parent))
            and d.path not in self._survey.test_paths
            and self.has_code(d)
        ]

    def twins(self, target: Definition) -> list[Definition]:
        """Its async forms if it is sync, and the reverse: `read` and `aread`, `AsyncClient`."""
        return [
            d
            for key in _twin_keys(target, self.is_async(target))
            for d in self._by_twin_key.get(key, [])
            if self.is_async(d) != self.is_async(target)
        ]

    def is_async(self, definition: Definition) -> bool:
        """Of a class, whether any of its methods is."""
        node = self._trees.nodes.get(definition)
        parts = node.body if isinstance(node, ast.ClassDef) else [node]
        return any(isinstance(part, ast.AsyncFunctionDef) for part in parts)

    def has_code(self, target: Definition) -> bool:
        """Whether it is more than a declaration, of which only the name could be searched for."""
        nodes = [self._trees.nodes.get(row) for row in self.rows[target.symbol_id]]
        return any(not _is_filler(statement) for node in nodes if node for statement in node.body)

    @cached_property
    def _by_twin_key(self) -> dict[str, list[Definition]]:
        index = defaultdict(list)
        for d in self.first.values():
            if d.path not in self._survey.test_paths:
                for key in _twin_keys(d, self.is_async(d)):
                    index[key].append(d)
        return index

    def _code(self, definition: Definition) -> str:
        nodes = (self._trees.nodes.get(row) for row in self.rows[definition.symbol_id])
        dumps = (ast.dump(node) if node else definition.symbol_id for node in nodes)
        return _STRING_STATEMENT.sub("", "".join(dumps))


def _twin_keys(definition: Definition, is_async: bool) -> list[str]:
    path = re.sub(r"(?<![a-z])a?sync(?![a-z])", "", definition.path)
    owner, _, name = _ASYNC_MARK.sub("", definition.qualname).rpartition(".")
    names = [name, re.sub(r"^(_*)a", r"\1", name)] if is_async else [name]
    return [f"{path}::{owner}.{name}" for name in dict.fromkeys(names)]


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Raise(exc=ast.expr() as error):
            return "NotImplementedError" in names_in(error)
    return False
