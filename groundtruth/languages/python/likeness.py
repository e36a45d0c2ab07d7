"""This module compares Python's definitions by their syntax trees."""

import ast
import re
from functools import cache, cached_property

from groundtruth.languages.likeness import Likeness
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.classes import Hierarchy, hierarchy_of
from groundtruth.languages.python.trees import names_in, trees_of
from groundtruth.languages.source import Definition

_STRING_STATEMENT = re.compile(
    r"""Expr\(value=Constant\(value=('(\\.|[^'\\])*'|"(\\.|[^"\\])*")(, kind='u')?\)\)(, )?"""
)
"""This matches a docstring, as `ast.dump` writes it."""


class PythonLikeness(Likeness):
    def __init__(self, parsed: ParsedCorpus) -> None:
        super().__init__(parsed)
        self._nodes = trees_of(parsed).nodes
        self._subtree = cache(lambda cls: {cls, *self._hierarchy.possible_descendants(cls)})

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return hierarchy_of(self.parsed)

    def code(self, definition: Definition) -> str:
        node = self._nodes.get(definition)
        return _STRING_STATEMENT.sub("", ast.dump(node) if node else definition.symbol_id)

    def has_code(self, definition: Definition) -> bool:
        node = self._nodes.get(definition)
        return node is not None and not all(map(_does_nothing, node.body))

    def is_async(self, definition: Definition) -> bool:
        """A class counts as async if any of its methods is."""
        node = self._nodes.get(definition)
        parts = node.body if isinstance(node, ast.ClassDef) else [node]
        return any(isinstance(part, ast.AsyncFunctionDef) for part in parts)

    def either_overrides(self, one: Definition, other: Definition) -> bool:
        first, second = one.parent, other.parent
        return first in self._subtree(second) or second in self._subtree(first)


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Raise(exc=ast.expr() as error):
            return "NotImplementedError" in names_in(error)
    return False


LIKENESS = PythonLikeness
