"""This module reads what a TypeScript or JavaScript file defines, binds, calls and mentions.

`is_first` marks a reading by the first edition of the rules.
"""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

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
    Node,
    ancestors,
    field_text,
    outline,
    place,
    scope_of,
    site,
    start,
    text,
)
from groundtruth.languages.typescript.definitions import KINDS, read_definition
from groundtruth.languages.typescript.grammars import grammar
from groundtruth.languages.typescript.modules import DEFAULT, default_key, read_renames
from groundtruth.languages.typescript.values import FUNCTIONS, unwrapped

_BINDINGS = f"""
    [{" ".join(f"({kind})" for kind in KINDS)}] @definition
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
_MORE_BINDINGS = f"""{_BINDINGS}
    [(pair) (export_statement "default" value: (_))] @definition
    (expression_statement (assignment_expression left: (member_expression)) @definition)
"""
_SITES = """
    [(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)]
    [(identifier) (property_identifier) (private_property_identifier) (type_identifier)] @word
    [(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @word
    (subscript_expression index: (string (string_fragment) @word))
    (comment) @comment
"""
_JSX = """
    [(jsx_opening_element name: (_) @tag) (jsx_self_closing_element name: (_) @tag)]
    [(jsx_closing_element name: (_) @markup) (jsx_attribute (property_identifier) @markup)]
"""
_IMPORTS = {"import_specifier", "export_specifier", "import_clause", "export_statement"}
_DOC_LINK = re.compile(r"(?:\{@link\w*|@see)\s+([\w$.#]+)")
_TEST = re.compile(r"(^|/)(tests?|spec|__tests__|__mocks__|e2e)/|[._-](test|spec)(-d)?\.\w+$")


def read_file(path: str, data: bytes, is_first: bool = False) -> SourceFile:
    parser = grammar(path, keeps_every_token=is_first)
    file, root = parser.open(path, data)
    scope = file.module
    for node, role in parser.in_order(_BINDINGS if is_first else _MORE_BINDINGS, root):
        scope = scope_of(node, scope)
        if role in ("set", "variable") and not is_first and _names(node, scope, file):
            continue
        if role == "definition" and (definition := read_definition(node, scope, file, is_first)):
            scope = definition
        elif role == "import":
            _read_import(node, file, is_first)
        elif role == "set":
            file.patched.add(field_text(node, "property"))
        elif role == "variable" or node.type in KINDS:
            _bind(node.child_by_field_name("name") or node, scope)
    if not is_first:
        read_renames(file, parser, root)
    return file


def read_sites(file: SourceFile, wanted: Container[str], is_first: bool = False) -> list[Site]:
    parser = grammar(file.module.path, keeps_every_token=is_first)
    parts = parser.captures(_SITES, root := parser.parse(file))
    roles: dict[Node, Role] = {
        word: "import" if word.parent and word.parent.type in _IMPORTS else "reference"
        for word in parts["word"]
        if text(word) in wanted
    }
    for callee in map(unwrapped, parts["callee"]):
        name = callee.child_by_field_name("property") or callee
        if name.type.endswith("identifier"):
            roles[name] = "call"
    if not is_first and file.module.path.endswith(("x", "js")):
        _read_jsx(parser.captures(_JSX, root), roles)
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
    _, root = grammar(path, keeps_every_token=True).open(path, data)
    return outline(root, optional=(";", '"', "'"))


def _names(node: Node, definition: Definition, file: SourceFile) -> bool:
    """Tell whether a node is a definition's own name, or repeats it for the function inside."""
    is_inner = node.parent is not None and node.parent.type in (*FUNCTIONS, "class")
    if is_inner and text(node) == definition.name:
        return True
    name = node.child_by_field_name("property") or next(iter(node.named_children), node)
    return definition.parent is not None and definition.name_at == place(file, name)


def _read_jsx(parts: Mapping[str, list[Node]], roles: dict[Node, Role]) -> None:
    """Make the use of a component a call. HTML's tags and the names of attributes are no sites."""
    for node in parts["markup"]:
        roles.pop(node.child_by_field_name("property") or node, None)
    for tag in parts["tag"]:
        name = tag.child_by_field_name("property") or tag
        if name == tag and re.match(r"[a-z]|.*[-:]", text(tag)):
            roles.pop(name, None)
        else:
            roles[name] = "call"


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


def _read_import(node: Node, file: SourceFile, is_first: bool) -> None:
    module = file.module
    statement = next((n for n in ancestors(node) if n.type.endswith("_statement")), node)
    origin = field_text(statement, "source")[1:-1]
    default = DEFAULT if is_first else default_key(origin)
    if node.type == "namespace_import":
        name = text(node.named_children[-1])
        module.bind(name, Import(origin))
        module.attributes.add(name)
    elif node.type == "identifier":
        module.bind(text(node), Import(origin, default))
    else:
        member, alias = (field_text(node, field) for field in ("name", "alias"))
        name, member = alias or member, default if member == DEFAULT else member
        if node.type == "export_specifier":
            file.exported_as.add(name)
        if name == DEFAULT and not is_first:
            file.renames.add((member, default_key(module.path)))
        elif origin or alias:
            module.bind(name, Import(origin, member))


def _bind(pattern: Node, scope: Definition) -> None:
    if pattern.type.endswith(("identifier", "identifier_pattern", "string_fragment")):
        scope.bind(text(pattern), Variable())
        if scope.name == "constructor" and scope.parent:  # Its parameters may declare fields.
            scope.parent.attributes.add(text(pattern))
    for part in pattern.named_children:
        if part != pattern.child_by_field_name("right"):
            _bind(part, scope)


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
FIRST_READER = replace(
    READER,
    read_file=partial(read_file, is_first=True),
    read_sites=partial(read_sites, is_first=True),
)
