"""This module turns tree-sitter's nodes into definitions and sites, for every language's reader."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache

from groundtruth.errors import needs_extra
from groundtruth.languages.source import (
    Definition,
    Point,
    Role,
    Site,
    SourceFile,
    new_file,
    utf16_column,
)

with needs_extra("build"):
    from tree_sitter import Language, Node, Parser, Query, QueryCursor

_NO_CODE = re.compile(r"\s*($|//|/\*|\*)")


class Grammar:
    """A grammar parses files with tree-sitter, and runs queries on their trees."""

    def __init__(self, language: object, repair: Callable[[str], str] | None = None) -> None:
        """`repair` rewrites valid code on which the grammar fails, and must move no byte."""
        self._language = Language(language)
        self._repair = repair
        self._compiled = cache(lambda query: Query(self._language, query))

    def open(self, path: str, data: bytes) -> tuple[SourceFile, Node]:
        """Decode a UTF-8 file and parse it. The file has no definitions yet."""
        source = data.decode("utf-8-sig", errors="replace")
        file = new_file(path, source)
        root = self.parse(file)
        if source.encode() != data.removeprefix(BOM_UTF8):
            file.problem = "it is not UTF-8"
        elif odd := re.search("\r(?!\n)|[\u2028\u2029]", source):
            line = source.count("\n", 0, odd.start()) + 1
            file.problem = f"line {line}: it holds a line break that tools count differently"
        else:
            file.problem = first_error(root)
        return file, root

    def parse(self, file: SourceFile) -> Node:
        return self.parse_text("\n".join([*file.lines, ""]))

    def parse_text(self, source: str) -> Node:
        root = Parser(self._language).parse(source.encode(errors="replace")).root_node
        if self._repair and root.has_error:
            return Parser(self._language).parse(self._repair(source).encode()).root_node
        return root

    def captures(self, query: str, root: Node) -> defaultdict[str, list[Node]]:
        """Return the nodes that a query captures, by the name of the capture."""
        return defaultdict(list, QueryCursor(self._compiled(query)).captures(root))

    def in_order(self, query: str, root: Node) -> list[tuple[Node, str]]:
        """Return each captured node with the name of its capture, in the order of the file."""
        found = [(n, name) for name, nodes in self.captures(query, root).items() for n in nodes]
        return sorted(found, key=lambda pair: (pair[0].start_byte, pair[1]))


def first_error(node: Node) -> str | None:
    """Say where tree-sitter first failed within a node, if it did."""
    if not node.has_error:
        return None
    while broken := [child for child in node.children if child.has_error]:
        node = broken[0]
    return f"line {start(node)[0]}: tree-sitter cannot parse it"


def outline(root: Node, optional: Container[str] = ()) -> list[object] | None:
    """Flatten a tree to a list, without its comments, trailing commas and `optional` tokens.

    It is None if the tree has an error.
    """
    if root.has_error:
        return None
    found: list[object] = []
    pending = [root]
    while pending:
        node = pending.pop()
        parts = [c for c in node.children if not c.is_extra and c.type not in optional]
        if len(parts) > 1 and parts[-2].type == "," and text(parts[-1]) in ")]}>":
            del parts[-2]
        found.append((node.type, len(parts), "" if node.children else text(node)))
        pending += parts
    return found


def define(
    file: SourceFile,
    parent: Definition,
    kind: str,
    name: Node,
    first: Node,
    last: Node,
    no_code: re.Pattern[str] = _NO_CODE,
) -> Definition:
    """Add a definition that runs from `first`, such as a decorator, to the end of `last`.

    Add them in the order of the file. Its def line is that of its name. `no_code` matches a blank
    line or a comment.
    """
    end_line = slack_line = min(end(last)[0], len(file.lines))
    while slack_line < len(file.lines) and no_code.match(file.lines[slack_line]):
        slack_line += 1
    definition = Definition(
        path=parent.path,
        name=text(name),
        kind=kind,
        parent=parent,
        start_line=start(first)[0],
        def_line=start(name)[0],
        end_line=end_line,
        slack_line=slack_line,
        name_at=place(file, name),
        end_at=end(last),
        is_test=parent.is_test,
    )
    parent.bind(definition.name, definition)
    file.definitions.append(definition)
    return definition


def site(
    file: SourceFile,
    owners: Mapping[int, Definition],
    name: Node,
    role: Role,
    receiver: str | None = None,
) -> Site:
    """Make the site of a name. `owners` is the file's `line_owners`."""
    line, column = place(file, name)
    owner = owners[line]
    # A hit on this line names the owner, though the site may stand before it or after its end.
    is_beside = owner.kind != "module" and not (
        owner.name_at < (line, column) and start(name) < owner.end_at
    )
    return Site(
        owner=owner,
        role="reference" if is_beside and role == "call" else role,
        name=text(name),
        receiver=receiver,
        line=line,
        column=column,
        in_header=is_beside,
        span=(start(name), end(name)),
    )


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field_name: str) -> str:
    return text(node.child_by_field_name(field_name))


def ancestors(node: Node) -> Iterator[Node]:
    while outer := node.parent:
        yield (node := outer)


def scope_of(node: Node, latest: Definition) -> Definition:
    """Return the definition around a node, given the latest one that started before it."""
    while latest.parent and start(node) >= latest.end_at:
        latest = latest.parent
    return latest


def items(node: Node, field_name: str) -> list[Node]:
    """Return the members of one of a node's lists, such as its arguments, without comments."""
    holder = node.child_by_field_name(field_name)
    return [child for child in holder.named_children if not child.is_extra] if holder else []


def start(node: Node) -> Point:
    return node.start_point[0] + 1, node.start_point[1]


def end(node: Node) -> Point:
    return node.end_point[0] + 1, node.end_point[1]


def place(file: SourceFile, node: Node) -> tuple[int, int]:
    """Return the line and column at which a node starts, counted as a site's are."""
    line, offset = start(node)
    return line, utf16_column(file.lines[min(line, len(file.lines)) - 1], offset)
