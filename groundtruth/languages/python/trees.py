"""This module parses each file of a corpus with `ast`, and joins the nodes to its definitions."""

import ast
from collections.abc import Iterator

from groundtruth.languages.parsed import ParsedCorpus, shared
from groundtruth.languages.python.docstrings import Function, definitions, parse
from groundtruth.languages.source import Definition


class Trees:
    def __init__(self, parsed: ParsedCorpus) -> None:
        self.nodes: dict[Definition, ast.Module | ast.ClassDef | Function] = {}
        """The node of every module and definition that could be read."""
        self.unread: dict[str, set[str]] = {}
        """The words of each file that could not be read."""
        for path, file in parsed.files.items():
            if not file.problem and (
                tree := parse(parsed.corpus.files[path], parsed.corpus.edition)
            ):
                by_line = {definition.def_line: definition for definition in file.definitions}
                self.nodes[file.module] = tree
                self.nodes |= {by_line[node.lineno]: node for _, node in definitions(tree)}
            else:
                self.unread[path] = file.words()

    def within(self, scope: Definition) -> Iterator[ast.AST]:
        """Yield the nodes of a scope, down to the definitions that it holds but not inside them."""
        pending = list(ast.iter_child_nodes(self.nodes[scope]))
        while pending:
            yield (node := pending.pop())
            if not isinstance(node, ast.ClassDef | Function):
                pending += ast.iter_child_nodes(node)

    def is_unread(self, name: str) -> bool:
        """Tell whether a file that could not be read has this word."""
        return any(name in words for words in self.unread.values())


trees_of = shared(Trees)


def dotted(node: ast.AST) -> str | None:
    """Return an expression of the form `a.b.c` as text, or None for any other."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def names_in(node: ast.AST) -> set[str]:
    """Return the names and attributes that an expression mentions."""
    return {
        part.id if isinstance(part, ast.Name) else part.attr
        for part in ast.walk(node)
        if isinstance(part, ast.Name | ast.Attribute)
    }
