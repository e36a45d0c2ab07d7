"""This module reads what a Rust file defines, and what else it binds to names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from groundtruth.languages.protocol import Reader
from groundtruth.languages.rust.sites import GRAMMAR, read_sites
from groundtruth.languages.source import Definition, Import, SourceFile, Variable
from groundtruth.languages.syntax import (
    Node,
    define,
    field_text,
    outline,
    text,
)

_KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "class",
    "enum_item": "class",
    "union_item": "class",
    "trait_item": "interface",
    "type_item": "type",
    "associated_type": "type",
}
_BINDINGS = f"""
    [{" ".join(f"({item})" for item in _KINDS)}] @definition
    [(const_item name: (_) @variable) (static_item name: (_) @variable)]
    [(field_declaration name: (_) @variable) (enum_variant name: (_) @variable)]
    [(mod_item name: (_) @variable) (macro_definition name: (_) @variable)]
    (use_as_clause) @alias
    (token_tree (identifier) . "as" @renaming . (identifier))
    (macro_definition) @macro
    (let_declaration pattern: (identifier) @variable)
    (token_tree
      ["fn" "struct" "enum" "union" "trait" "type" "const" "static"] . (identifier) @variable)
"""
_ONLY_IN_TESTS = r"cfg\((all\((.*, *)?)?test\b"
_TEST_ATTRIBUTE = re.compile(rf"{_ONLY_IN_TESTS}|(\w+::)*(\w+_test|rstest|test|test_case|bench)\b")
_TEST_NAMES = {"test", "tests", "benches"}


def read_file(path: str, data: bytes) -> SourceFile:
    file, root = GRAMMAR.open(path, data)
    file.module.is_test = _is_marked_as_test(root)
    captures = GRAMMAR.captures(_BINDINGS, root)
    for name in captures["variable"]:
        file.module.bind(text(name), Variable())
    for clause in captures["alias"]:
        origin, _, member = field_text(clause, "path").rpartition("::")
        if (alias := field_text(clause, "alias")) != "_":
            file.module.bind(alias, Import(origin, member))
    for sign in captures["renaming"]:
        file.renames.add((text(sign.prev_sibling), text(sign.next_sibling)))
    for macro in captures["macro"]:
        words = file.macros.setdefault(field_text(macro, "name"), set())
        words.update(re.findall(r"(?<![\w$])\w+", text(macro)))

    read: dict[Node, Definition] = {root: file.module}
    headers: dict[tuple[Definition, str, str, str], str] = {}
    for node in sorted(captures["definition"], key=lambda node: node.start_byte):
        if not (name := node.child_by_field_name("name")):
            continue
        parent, blocks = _surroundings(node, read)
        impl = blocks[-1] if blocks and blocks[-1].type == "impl_item" else None
        kind = _KINDS[node.type]
        is_member = bool(impl) or parent.kind == "interface"
        preamble = _preamble(node)
        kind = "method" if kind == "function" and is_member else kind
        d = read[node] = define(file, parent, kind, name, preamble[0] if preamble else node, node)
        d.within = ".".join(map(_bare_name, blocks))
        attributes = [found for item in filter(None, [impl, node]) for found in _attributes(item)]
        d.decorators = [re.split(r"[^\w:]", attribute)[0] for attribute in attributes]
        d.is_conditional = parent.is_conditional or any(
            found.startswith("cfg(") for item in [node, *blocks] for found in _attributes(item)
        )
        d.is_test = d.is_test or any(map(_is_marked_as_test, [node, *blocks]))
        d.has_body = node.type not in ("function_signature_item", "associated_type")
        implemented = impl and impl.child_by_field_name("trait")
        d.bases = [_bare_name(implemented)] if implemented else []
        trait = _spelling(implemented)
        d.is_virtual = bool(trait) or parent.kind == "interface"
        d.variant = f"<{trait}>" if trait else ""
        # `impl Id<A>` and `impl Id<B>` are two types under one name.
        header = _spelling(impl.child_by_field_name("type")) if impl else ""
        if headers.setdefault((parent, d.within, d.name, trait), header) != header:
            d.variant += f"<{header}>"
    return file


def is_test(path: PurePosixPath, files: Mapping[str, SourceFile]) -> bool:
    """Tell a test by its name, its `#![cfg(test)]`, or a `#[cfg(test)]` on a `mod` above it."""
    module = path.parent if path.stem == "mod" else path.with_suffix("")
    if _TEST_NAMES.intersection(module.parts) or files[str(path)].module.is_test:
        return True
    for step in [module, *module.parents][:-1]:
        declared = rf"#\[{_ONLY_IN_TESTS}.*\]\s*(#\[.*\]\s*)*(pub\S* )?mod {re.escape(step.name)};"
        owners = [f"{step.parent}.rs", *(step.parent / f"{s}.rs" for s in ("mod", "lib", "main"))]
        for owner in filter(None, (files.get(str(owner)) for owner in owners)):
            if re.search(declared, "\n".join(owner.lines)):
                return True
    return False


def is_implicit(definition: Definition, namesakes: Sequence[Definition]) -> bool:
    """Tell whether a method is of a trait from outside the corpus, which an operator may call."""
    traits = definition.bases if definition.kind == "method" else []
    return bool(traits) and not any(d.holder in traits and not d.bases for d in namesakes)


def normalise(path: str, data: bytes) -> object | None:
    return outline(GRAMMAR.open(path, data)[1])


def _surroundings(node: Node, read: Mapping[Node, Definition]) -> tuple[Definition, list[Node]]:
    """Return the definition around an item, and the `mod` and `impl` blocks from there inwards."""
    blocks: list[Node] = []
    while node not in read and node.parent:
        node = node.parent
        if node.type in ("mod_item", "impl_item"):
            blocks.insert(0, node)
    return read[node], blocks


def _bare_name(node: Node) -> str:
    """Return the name of a module, a type or an `impl`'s type, without path, `&` or parameters."""
    while inner := next(
        filter(None, map(node.child_by_field_name, ("name", "type", "trait", "element"))), None
    ):
        node = inner
    return _spelling(node)


def _spelling(node: Node | None) -> str:
    """Return a node's text on one line, without the `::` that ends the path in a symbol's id."""
    return re.sub(r"\B | \B", "", " ".join(text(node).split())).replace("::", ".")


def _preamble(item: Node) -> list[Node]:
    """Return an item's attributes and doc comments, which tree-sitter leaves outside its node."""
    found: list[Node] = []
    node = item
    while (node := node.prev_sibling) and (node.type == "attribute_item" or node.is_extra):
        if node.type == "attribute_item" or node.child_by_field_name("outer"):
            found.insert(0, node)
    return found


def _attributes(item: Node) -> Iterator[str]:
    """Yield the text of each attribute before an item, or at the top of its body."""
    body = item.child_by_field_name("body") or item
    inner = [child for child in body.children if child.type == "inner_attribute_item"]
    for node in [*_preamble(item), *inner]:
        yield from (text(child) for child in node.children if child.type == "attribute")


def _is_marked_as_test(item: Node) -> bool:
    return any(map(_TEST_ATTRIBUTE.match, _attributes(item)))


READER = Reader(
    packages=("tree-sitter", "tree-sitter-rust"),
    read_file=read_file,
    read_sites=read_sites,
    is_test=is_test,
    is_implicit=is_implicit,
)
FIRST_READER = replace(READER, read_sites=partial(read_sites, into_macros=False))
