"""This module reads what a TypeScript file defines, binds, calls and mentions.

A function is a definition if it is declared, or is the value of a variable or a class's field.
Any other, such as a callback or the value of a key, is part of the definition around it.
"""

import re
from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from groundtruth.errors import needs_extra
from groundtruth.languages.protocol import Reader
from groundtruth.languages.source import (
    Definition,
    Import,
    Role,
    Site,
    SourceFile,
    Variable,
    line_owners,
)
from groundtruth.languages.syntax import (
    Grammar,
    Node,
    ancestors,
    define,
    end,
    field_text,
    outline,
    scope_of,
    site,
    start,
    text,
)

with needs_extra("build"):
    import tree_sitter_typescript

_KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "enum_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "method_definition": "method",
    "method_signature": "method",
    "abstract_method_signature": "method",
    "variable_declarator": "function",
    "public_field_definition": "method",
}
_BINDINGS = f"""
    [{" ".join(f"({kind})" for kind in _KINDS)}] @definition
    [(import_specifier) (export_specifier) (namespace_import)] @import
    (import_clause (identifier) @import)
    [(required_parameter pattern: (_) @variable) (optional_parameter pattern: (_) @variable)]
    [(arrow_function parameter: (_) @variable) (for_in_statement left: (_) @variable)]
    [(property_signature name: (_) @variable) (pair key: (_) @variable)]
    [(function_expression name: (_) @variable) (class name: (_) @variable)]
    [(enum_body name: (_) @variable) (enum_assignment name: (_) @variable)]
    [(internal_module name: (_) @variable) (type_parameter name: (_) @variable)]
    (assignment_expression left: (member_expression) @set)
"""
_SITES = """
    [(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)]
    [(identifier) (property_identifier) (private_property_identifier) (type_identifier)] @word
    [(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @word
    (subscript_expression index: (string (string_fragment) @word))
    (comment) @comment
"""
_FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
_WRAPPERS = {
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "await_expression",  # tree-sitter reads `await f<T>()` as a call of `await f`.
}
_STATEMENTS = {"export_statement", "ambient_declaration"}
_IMPORTS = {"import_specifier", "export_specifier", "import_clause", "export_statement"}
_DOC_LINK = re.compile(r"(?:\{@link\w*|@see)\s+([\w$.#]+)")
_TEST = re.compile(r"(^|/)(tests?|spec|__tests__|__mocks__|e2e)/|[._-](test|spec)(-d)?\.\w+$")


def read_file(path: str, data: bytes) -> SourceFile:
    file, root = _grammar(path).open(path, data)
    scope = file.module
    for node, role in _grammar(path).in_order(_BINDINGS, root):
        scope = scope_of(node, scope)
        if role == "definition" and (definition := _read_definition(node, scope, file)):
            scope = definition
        elif role == "import":
            _read_import(node, file.module)
        elif role == "set":
            file.patched.add(field_text(node, "property"))
        else:
            _bind(node.child_by_field_name("name") or node, scope)
    return file


def read_sites(file: SourceFile, wanted: Container[str]) -> list[Site]:
    grammar = _grammar(file.module.path)
    parts = grammar.captures(_SITES, grammar.parse(file))
    roles: dict[Node, Role] = {
        word: "import" if word.parent and word.parent.type in _IMPORTS else "reference"
        for word in parts["word"]
        if text(word) in wanted
    }
    for callee in map(_unwrapped, parts["callee"]):
        name = callee.child_by_field_name("property") or callee
        if name.type.endswith("identifier"):
            roles[name] = "call"
    owners = line_owners(file)
    sites = [site(file, owners, node, role, _receiver(node)) for node, role in roles.items()]
    declared = {definition.name_at for definition in file.definitions}
    sites = [site for site in sites if (site.line, site.column) not in declared]
    sites += _doc_links(file, owners, parts["comment"], wanted)
    return sorted(sites, key=lambda site: (site.line, site.column, site.name))


def is_test(path: PurePosixPath, paths: Container[str]) -> bool:
    return bool(_TEST.search(str(path)))


def normalise(path: str, data: bytes) -> object | None:
    """Outline a file. Semicolons and the choice of quotation marks count as layout."""
    return outline(_grammar(path).open(path, data)[1], optional=(";", '"', "'"))


def _doc_links(
    file: SourceFile, owners: dict[int, Definition], comments: list[Node], wanted: Container[str]
) -> Iterator[Site]:
    """Yield a site for each link in a comment, which the compiler counts as a reference."""
    documented = {d.start_line - d.doc_lines: d for d in file.definitions if d.doc_lines}
    for comment in comments:
        top = start(comment)[0]
        for line, written in enumerate(text(comment).split("\n"), top):
            owner, span = documented.get(top, owners[line]), ((line, 0), (line, 0))
            for name in {n for link in _DOC_LINK.findall(written) for n in re.split("[.#]", link)}:
                if name in wanted:
                    yield Site(owner, "reference", name, None, line, -1, top in documented, span)


def _repaired(source: str) -> str:
    """Add a semicolon before a generic call signature, and rename any parameter called `any`."""
    lines, last = re.sub(r"\(any\)(?= *=>)", "(an_)", source).split("\n"), ""
    for number, line in enumerate(lines):
        if re.match(r"[ \t]+<", line) and re.search(r"([\w)\]}]|[^=]>|^>)$", last):
            lines[number] = f";{line[1:]}"
        if not re.match(r"\s*($|//|/?\*)", line):
            last = line.strip()
    return "\n".join(lines)


_TS = Grammar(tree_sitter_typescript.language_typescript(), _repaired)
_TSX = Grammar(tree_sitter_typescript.language_tsx(), _repaired)


def _grammar(path: str) -> Grammar:
    return _TSX if path.endswith(".tsx") else _TS


def _read_definition(node: Node, parent: Definition, file: SourceFile) -> Definition | None:
    name, holder, kind = node.child_by_field_name("name"), node.parent, _KINDS[node.type]
    if not (name and holder) or holder.type == "object_type":
        return None
    body = node
    if node.type in ("variable_declarator", "public_field_definition"):
        body = _unwrapped(node.child_by_field_name("value") or node)
        kind = "class" if body.type == "class" else kind
        if body.type not in (*_FUNCTIONS, "class") or name.type.endswith("pattern"):
            return None
    first, last = _extent(node)
    line, offset = start(first)
    # Hits are matched by line, so what starts within a line belongs to that line's owner.
    if file.lines[line - 1].encode()[:offset].strip():
        return None
    definition = define(file, parent, kind, name, first, last)
    if (doc := first.prev_named_sibling) and text(doc).startswith("/**"):
        top = start(doc)[0]
        if end(doc)[0] == line - 1 and file.lines[top - 1].lstrip().startswith("/**"):
            definition.doc_lines = line - top
    words = {child.type for child in node.children}
    definition.within = ".".join(reversed(list(_containers(node, parent))))
    definition.has_body = not node.type.endswith("_signature")
    definition.is_virtual = kind == "method" and "static" not in words
    definition.is_accessor = not words.isdisjoint(["get", "set"])
    if "decorator" in (first.type, *(child.type for child in [*first.children, *node.children])):
        definition.decorators.append(None)
    _read_heritage(body, definition)
    if parent.kind == "module" and any(outer.type in _FUNCTIONS for outer in ancestors(node)):
        parent.bind(definition.name, Variable())  # It is local to a callback, not the module's.
    return definition


def _extent(node: Node) -> tuple[Node, Node]:
    """Return a definition's first and last node, with `export`, `const` and its decorators."""
    first = last = node
    if node.type == "variable_declarator" and node.parent:
        declarators = [child for child in node.parent.children if child.type == node.type]
        first = node.parent if node == declarators[0] else node
        last = node.parent if node == declarators[-1] else node
    while first.parent and first.parent.type in _STATEMENTS:
        first = first.parent
    earlier = first
    while (earlier := earlier.prev_named_sibling) and earlier.type in ("decorator", "comment"):
        first = earlier if earlier.type == "decorator" else first
    return first, last


def _containers(node: Node, parent: Definition) -> Iterator[str]:
    """Yield the namespaces and named objects between a node and its parent, innermost first."""
    outer, inner = node.parent, node
    while outer and outer.parent and (not parent.parent or start(outer)[0] > parent.def_line):
        name = text(outer.child_by_field_name("name") or outer.child_by_field_name("key"))
        holds_it = _unwrapped(inner).type in ("object", "class") and name.isidentifier()
        if outer.type == "internal_module" or holds_it:
            yield name
        outer, inner = outer.parent, outer


def _read_heritage(node: Node, definition: Definition) -> None:
    heritage = next((child for child in node.children if child.type == "class_heritage"), node)
    for clause in heritage.children:
        if clause.type in ("extends_clause", "extends_type_clause", "implements_clause"):
            names = definition.bases if clause.type == "extends_clause" else definition.interfaces
            for base in clause.named_children:
                if base.type not in ("type_arguments", "comment"):
                    written = re.fullmatch(r"(?:[\w$]+\.)*([\w$]+)(<.*)?", text(base), re.DOTALL)
                    names.append(written and written[1])


def _read_import(node: Node, module: Definition) -> None:
    statement = next((n for n in ancestors(node) if n.type.endswith("_statement")), node)
    origin = field_text(statement, "source")[1:-1]
    if node.type == "namespace_import":
        name = text(node.named_children[-1])
        module.bind(name, Import(origin))
        module.attributes.add(name)
    elif node.type == "identifier":
        module.bind(text(node), Import(origin, "default"))
    else:
        member, alias = (field_text(node, field) for field in ("name", "alias"))
        if origin or alias:
            module.bind(alias or member, Import(origin, member))


def _bind(pattern: Node, scope: Definition) -> None:
    if pattern.type.endswith(("identifier", "identifier_pattern", "string_fragment")):
        scope.bind(text(pattern), Variable())
        if scope.name == "constructor" and scope.parent:  # Its parameters may declare fields.
            scope.parent.attributes.add(text(pattern))
    for part in pattern.named_children:
        if part != pattern.child_by_field_name("right"):
            _bind(part, scope)


def _unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and node.named_children:
        node = next(
            (child for child in node.named_children if not child.is_extra), node.children[0]
        )
    return node


def _receiver(name: Node) -> str | None:
    access = name.parent
    if access and access.child_by_field_name("property") == name:
        return field_text(access, "object")
    return None


READER = Reader(
    packages=("tree-sitter", "tree-sitter-typescript"),
    read_file=read_file,
    read_sites=read_sites,
    is_test=is_test,
)
