"""From tree-sitter's nodes to definitions and sites: what the languages' modules share."""

import re
from collections.abc import Callable, Mapping

from groundtruth.dataset.tables import MODULE
from groundtruth.errors import needs_extra
from groundtruth.languages.source import Definition, Point, Role, Site, SourceFile

with needs_extra("build"):
    from tree_sitter import Language, Node, Parser

Mend = Callable[[str], str]
"""Rewrites sound code on which a grammar fails, and moves no byte."""

_NO_CODE = re.compile(r"\s*($|//|/\*|\*)")


def open_file(
    path: str, data: bytes, grammar: Language, mend: Mend | None = None
) -> tuple[SourceFile, Node]:
    """A file that has no definitions yet, and its tree."""
    source = data.decode("utf-8-sig", errors="replace")
    lines = source.removesuffix("\n").split("\n")
    file = SourceFile(lines, Definition(path, MODULE, "module", None, 1, 1, len(lines), len(lines)))
    node = root = parse(file, grammar, mend)
    if source.encode() != data.removeprefix(b"\xef\xbb\xbf"):
        file.problem = "it is not UTF-8"
    elif odd := re.search("\r(?!\n)|[\u2028\u2029]", source):
        line = source.count("\n", 0, odd.start()) + 1
        file.problem = f"line {line}: it holds a line break that tools count differently"
    elif root.has_error:
        while broken := [child for child in node.children if child.has_error]:
            node = broken[0]
        file.problem = f"line {start(node)[0]}: tree-sitter cannot parse it"
    return file, root


def parse(file: SourceFile, grammar: Language, mend: Mend | None = None) -> Node:
    source = "\n".join([*file.lines, ""])
    root = Parser(grammar).parse(source.encode()).root_node
    if mend and root.has_error:
        return Parser(grammar).parse(mend(source).encode()).root_node
    return root


def define(
    file: SourceFile, parent: Definition, kind: str, name: Node, first: Node, last: Node
) -> Definition:
    """Add a definition that runs from `first`, such as a decorator, to the end of `last`.

    Add them in the order of the file. Its def line is that of its name.
    """
    end_line = slack_line = min(end(last)[0], len(file.lines))
    while slack_line < len(file.lines) and _NO_CODE.match(file.lines[slack_line]):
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
        name_at=_place(file, name),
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
    """`owners` is the file's `line_owners`."""
    line, column = _place(file, name)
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


def start(node: Node) -> Point:
    return node.start_point[0] + 1, node.start_point[1]


def end(node: Node) -> Point:
    return node.end_point[0] + 1, node.end_point[1]


def _place(file: SourceFile, node: Node) -> tuple[int, int]:
    line, offset = start(node)
    written = file.lines[min(line, len(file.lines)) - 1]
    if written.isascii():
        return line, offset
    return line, len(written.encode()[:offset].decode().encode("utf-16-le")) // 2
